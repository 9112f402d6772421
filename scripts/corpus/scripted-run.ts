import assert from 'node:assert/strict';
import { join } from 'node:path';
import { type JudgeMessage, readJudgeRequest } from '../../lib/grade/judge-prompt.ts';
import { type Respond, startScriptedModel } from '../../lib/llm/scripted-model.ts';
import { type Scorecard, scorecardSchema } from '../../lib/model/scorecard.ts';
import { removeTree } from '../../lib/system/files.ts';
import { runProcess } from '../../lib/system/process.ts';
import { withHabits } from '../habits.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';

export interface Run {
  /** Where the throw-away home goes. */
  folder: string;
  cwd: string;
  flags: string[];
}

/** One `evaluate` through the real Claude Code, from an empty store. */
export async function evaluateWith(respond: Respond, { folder, cwd, flags }: Run): Promise<Scorecard> {
  removeTree(join(cwd, '.skill-lab'));
  const model = await startScriptedModel(respond);
  const options = { cwd, env: isolatedEnv(folder, model.url), timeoutMs: 1_800_000 };
  const args = ['evaluate', '--json', '--trust-plugin', ...flags];
  const { stdout, stderr } = await runProcess(SKILL_LAB, args, options).finally(() => model.close());
  assert.ok(stdout, stderr);
  return scorecardSchema.parse(JSON.parse(stdout));
}

/** Lets `respond` answer a judge's request only if the evidence holds every line of `answer`. Otherwise all criteria fail. */
export function judgingByEvidence(respond: Respond, answer: (judged: JudgeMessage) => string): Respond {
  return (request) => {
    const judged = request.schema && readJudgeRequest(request.prompt);
    const lines = judged ? answer(judged).split('\n') : [];
    const missing = lines.find((line) => !judged?.evidence.includes(line.trim()));
    if (!judged || missing === undefined) return respond(request);
    const verdict = { explanation: `The evidence lacks: ${missing}`, basis: 'absence', quotes: [], result: 'FAIL' };
    return { json: { criteria: judged.criteria.map(({ id }) => ({ id, ...verdict })), notes: '' } };
  };
}

/** The same, with real models' habits added to the model. None of them may move a score. */
export async function evaluateWithHabits(respond: Respond, run: Run): Promise<{ card: Scorecard; habits: string }> {
  const model = withHabits(respond);
  const card = await evaluateWith(model, run);
  const { answers, commits, failures } = model.tally;
  assert.deepEqual([[...new Set(failures)], card.complete], [[], true]);
  assert.ok(answers >= card.cases.length && commits > 0, `Only ${answers} answers and ${commits} commits had habits.`);
  return { card, habits: `the model had real models' habits (${answers} answers, ${commits} commits)` };
}
