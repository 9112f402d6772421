// What the pinned Codex makes of a project's skills. Its provider is a server on loopback that refuses every request.
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { linesOf } from '../../lib/system/lines.ts';
import { runProcess, startProcess } from '../../lib/system/process.ts';
import { isolatedEnv, pinnedCodex } from '../../scripts/harness.ts';
import { listen } from './machine.ts';
import { temporaryFolder, write } from './project.ts';

/** Descriptions, which Codex leaves out unless it is asked, are on. */
const configuration = (url) => `model_provider = "refusing"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
skills.bundled.enabled = false

[features]
apps = false
plugins = false
remote_plugin = false
api_key_model_discovery = false
daemon_auto_start = false
daemon_updates = false
unbounded_connection_retries = false
omit_skill_descriptions = false

[model_providers.refusing]
name = "refusing"
base_url = "${url}/v1"
env_key = "DUMMY_KEY"
request_max_retries = 0
stream_max_retries = 0
`;

async function setUp(t, cwd) {
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.method === 'POST') requests.push(await json(request));
    response.writeHead(400).end();
  });
  const env = isolatedEnv(temporaryFolder());
  const CODEX_HOME = write(join(env.HOME, '.codex'), { 'config.toml': configuration(await listen(t, server)) });
  return { requests, options: { cwd, env: { ...env, CODEX_HOME, DUMMY_KEY: 'dummy-key' }, timeoutMs: 120_000 } };
}

/** The `skills` that Codex loads in `cwd`, and its `errors` for the others. */
export async function loadedByCodex(t, cwd) {
  const child = startProcess(process.execPath, [pinnedCodex(), 'app-server'], (await setUp(t, cwd)).options);
  const send = (message) => child.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
  let found = null;
  for await (const line of linesOf(child.stdout)) {
    const { id, result } = JSON.parse(line);
    if (id === 1) {
      send({ method: 'initialized' });
      send({ id: 2, method: 'skills/list', params: { cwds: [cwd] } });
    }
    if (id === 2) {
      [found] = result.data;
      child.closeInput();
    }
  }
  const { stderr } = await child.exited;
  if (!found) throw new Error(`Codex listed no skills: ${stderr}`);
  return found;
}

/** The model that Codex asks for with a prompt, and the text of the messages that it sends. */
export async function sentByCodex(t, cwd, prompt) {
  const { requests, options } = await setUp(t, cwd);
  const args = [pinnedCodex(), 'exec', '--skip-git-repo-check', '-'];
  const { stderr } = await runProcess(process.execPath, args, { ...options, input: prompt });
  if (!requests[0]) throw new Error(`Codex sent no request: ${stderr}`);
  const { model, input } = requests[0];
  return { model, text: input.flatMap(({ content }) => content?.map(({ text }) => text) ?? []).join('\n') };
}
