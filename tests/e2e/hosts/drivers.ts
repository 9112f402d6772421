// One way to run a suite on each host, with the model's replies given as the steps of a script.
import { join } from 'node:path';
import { exitCodeOf } from '../../../lib/cli/exit-code.ts';
import { runOptionsSchema } from '../../../lib/model/options.ts';
import { evaluate } from '../../../lib/runs/evaluate.ts';
import { Store } from '../../../lib/store/store.ts';
import { codexUser } from '../../support/codex.ts';
import { contextFor } from '../../support/context.ts';
import { envFor } from '../../support/lab.ts';
import { script, scriptedModel } from '../../support/model.ts';
import { scriptedHost } from '../../support/scripted-host.ts';

const SET_UPS = {
  async claude(t, cwd, agent) {
    const model = await scriptedModel(t, { agent });
    return { model, env: envFor(cwd, model) };
  },
  async codex(t, cwd, agent) {
    const model = await codexUser(t, cwd, { agent });
    return { model, env: envFor(cwd, undefined, model.env), options: { host: 'codex' } };
  },
  async fake(_t, cwd, agent) {
    const model = script({ agent });
    return { model, env: envFor(cwd), more: { hostFor: () => scriptedHost(model) } };
  },
};

export const HOSTS = Object.keys(SET_UPS);

/** Gives the model, whose `agent` can be replaced, with `evaluate(options, { signal, resume })`. */
export async function drive(host, t, cwd, agent, moreEnv = {}) {
  const { model, env, options, more } = await SET_UPS[host](t, cwd, agent);
  model.evaluate = async (given, { signal = new AbortController().signal, resume } = {}) => {
    const context = contextFor(cwd, new Store(join(cwd, '.skill-lab')), { ...env, ...moreEnv }, { signal, ...more });
    const all = runOptionsSchema.parse({ paths: [cwd], runs: 1, ablation: 'none', ...options, ...given });
    const { scorecard: card, run } = await evaluate(all, context, resume);
    return {
      card,
      run,
      code: exitCodeOf(card),
      cases: Object.fromEntries(card.cases.map((each) => [each.name, each])),
    };
  };
  return model;
}
