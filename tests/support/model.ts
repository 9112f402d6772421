import { after } from 'node:test';
import { readJudgeRequest } from '../../lib/grade/judge-prompt.ts';
import { startResponsesModel } from '../../lib/hosts/codex/scripted-model.ts';
import { startScriptedModel } from '../../lib/llm/scripted-model.ts';

const fileModels = [];
after(() => Promise.all(fileModels.map((server) => server.close())));

/** A judge's reply that gives each criterion `resultFor(its text, the request)`, quoting a line that is in the evidence. */
export function verdicts(judged, resultFor = () => 'PASS') {
  const line = judged.evidence.split('\n').find((each) => each.trim() && !each.startsWith('=== '));
  const quotes = line ? [line.slice(0, 200)] : [];
  const criteria = judged.criteria.map(({ id, text }) => ({
    id,
    explanation: 'Scripted.',
    basis: line ? 'quote' : 'absence',
    quotes,
    result: resultFor(text, judged),
  }));
  return { json: { criteria, notes: '' } };
}

/** Gives the replies in order, one for each step of a conversation, and the last one from then on. */
export function steps(...replies) {
  return (request) => {
    const reply = replies[Math.min(request.step, replies.length - 1)];
    return typeof reply === 'function' ? reply(request) : reply;
  };
}

/**
 * A scripted model that keeps its requests. `agent(request)` answers trials, and `judge(judged, request)` the judge.
 * Both can be replaced between runs. This is all that the fake host needs.
 */
export function script({ agent = () => 'Ahoy there.', judge = (judged) => verdicts(judged) } = {}) {
  const model = { agent, judge, agentRequests: [], judgeRequests: [] };
  model.respond = (request) => {
    const judged = request.schema && readJudgeRequest(request.prompt);
    (judged ? model.judgeRequests : model.agentRequests).push({ ...request, judged });
    return judged ? model.judge(judged, request) : model.agent(request);
  };
  return model;
}

/** The same on loopback, for a real host. It closes when the test `t` ends, or, given `{ after }`, when the file does. */
export async function scriptedModel(t, { host = 'claude', ...replies } = {}) {
  const model = script(replies);
  const server = await (host === 'codex' ? startResponsesModel : startScriptedModel)(model.respond);
  // Called within a `before` hook, node:test's own `after` would close it as soon as that hook ends.
  if (t.after === after) fileModels.push(server);
  else t.after(() => server.close());
  return Object.assign(model, { url: server.url });
}

/** A judge's reply in which each criterion passes, unless `entryFor(its text)` says otherwise. */
export const answer = (judged, entryFor) => ({
  json: {
    criteria: judged.criteria.map(({ id, text }) => ({
      id,
      reasoning: 'Scripted.',
      basis: 'quote',
      result: 'PASS',
      ...entryFor(text),
    })),
    notes: '',
  },
});
