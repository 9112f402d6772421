import { join } from 'node:path';
import { envFor, evaluate } from './lab.ts';
import { scriptedModel } from './model.ts';
import { write } from './project.ts';

export const CODEX_KEY = 'dummy-key-for-a-scripted-codex';

/** The folder of the user's own Codex, for a project made by `project()`. */
export function codexHome(cwd) {
  return join(envFor(cwd).HOME, '.codex');
}

/** Gives the project's user a Codex whose provider is a scripted model on loopback. `more` goes at the top of its config.toml. */
export async function codexUser(t, cwd, script = {}, more = '') {
  const model = await scriptedModel(t, { ...script, host: 'codex' });
  const provider = `name = "gateway"\nbase_url = "${model.url}/v1"\nenv_key = "GATEWAY_KEY"\nrequest_max_retries = 0\nstream_max_retries = 0`;
  write(codexHome(cwd), {
    'config.toml': `model_provider = "gateway"\n${more}\n[model_providers.gateway]\n${provider}\n`,
  });
  const env = { GATEWAY_KEY: CODEX_KEY };
  const run = (args = [], variables = {}) =>
    evaluate(cwd, undefined, ['--host', 'codex', ...args], { ...env, ...variables });
  return Object.assign(model, { env, evaluate: run });
}
