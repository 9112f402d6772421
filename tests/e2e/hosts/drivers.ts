// One way to run a suite on each host, with the model's replies given as the steps of a script.
import { join } from 'node:path';
import { exitCodeOf } from '../../../lib/cli/exit-code.ts';
import { evaluate } from '../../../lib/commands/evaluate.ts';
import { fakeHost } from '../../../lib/hosts/fake/host.ts';
import { runOptionsSchema } from '../../../lib/model/options.ts';
import { Store } from '../../../lib/store/store.ts';
import { codexUser } from '../../support/codex.ts';
import { contextFor } from '../../support/context.ts';
import { envFor } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';

/** What the fake host makes of an API's error, which it never meets. */
function failureFor({ status, message }) {
  const kind = { 401: 'login', 429: /usage limit/.test(message) ? 'usage-limit' : 'rate-limit' }[status] ?? 'api';
  return {
    kind,
    message: `Error ${status}`,
    from_api: true,
    request_id: null,
    outage: kind === 'api' || kind === 'rate-limit',
  };
}

function fakeFor(model) {
  const stepsTaken = new Map();
  return fakeHost({
    async trial({ arm, workspace }, turn) {
      const prompt = [arm.prompt, ...arm.turns.slice(0, turn)].join('\n');
      const skills = Object.fromEntries(arm.plugin?.skills.map(({ name }) => [`demo:${name}`, '']) ?? []);
      const trial = { read: [], write: {} };
      for (;;) {
        const step = stepsTaken.get(workspace) ?? 0;
        stepsTaken.set(workspace, step + 1);
        const request = { prompt, step, skills, text: prompt, cwd: workspace.cwd, toolResults: [] };
        model.agentRequests.push(request);
        const reply = await model.agent(request);
        if (typeof reply === 'string') return { ...trial, say: reply };
        if (reply.error) return { failure: failureFor(reply.error) };
        if (reply.tool === 'Skill') trial.skill = reply.input.skill;
        if (reply.tool === 'Read') trial.read.push(reply.input.file_path);
        if (reply.tool === 'Write') trial.write[reply.input.file_path] = reply.input.content;
      }
    },
  });
}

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
    const model = { agent, agentRequests: [] };
    return { model, env: envFor(cwd), more: { hostFor: () => fakeFor(model) } };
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
