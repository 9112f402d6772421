// Whether a search's likely cost is near what it then spends, once the store holds a trial of each case.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { type Respond, startScriptedModel } from '../../lib/llm/scripted-model.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';
import type { Benchmark } from './main.ts';
import { measure, met, printTable } from './measure.ts';
import { judgeReply, ONE_SKILL, REPLY, skill, writeFiles } from './reference.ts';

const RULE = 'Open the notice with "Hear ye".';
const TOPICS = 'fair election flood feast market wedding curfew tax harvest joust parade truce ball hunt'.split(' ');
const PROBES = [
  ...TOPICS.map((topic) => ({ query: `Please proclaim the ${topic}.`, should_trigger: true })),
  ...TOPICS.slice(0, 4).map((topic) => ({ query: `When is the ${topic}?`, should_trigger: false })),
];
/** The skill lacks its rule, and its description lacks a word of the probes. */
const FILES = {
  ...ONE_SKILL,
  ...skill('announce', 'Write a notice.'),
  'skills/announce/evals/trigger-evals.json': JSON.stringify(PROBES),
};
/** Each search has its own wordings, so that none reuses another's trials. */
const SEARCHES: [command: string, course: string, proposals: string[]][] = [
  ['improve', 'The first candidate works', [RULE]],
  ['improve', 'The second works', ['Be brief.', `${RULE} Be brief.`]],
  ['improve', 'None of three works', ['Be loud.', 'Be clear.', 'Be kind.']],
  ['tune', 'The first works', ['Use when asked to announce or proclaim.']],
  ['tune', 'The second works', ['Use to announce news.', 'Use to announce or proclaim news.']],
];

/** A trial follows the rule only if the skill states it, and chooses the skill only by a word of its description. */
function modelThatProposes(proposals: string[]): Respond {
  return (request) => {
    const { schema, prompt, skills, step, text } = request;
    const fields = JSON.stringify(schema ?? {});
    if (fields.includes('"edits"'))
      return { json: { edits: [{ file: 'SKILL.md', old: '', new: proposals.shift() }], explanation: 'Scripted.' } };
    if (schema)
      return fields.includes('"criteria"') ? judgeReply(request) : { json: { description: proposals.shift() } };
    const verb = /Please (\S+) the/.exec(prompt)?.[1];
    if (!verb || !skills['crier:announce']?.includes(verb)) return 'Lima.';
    if (step === 0) return { tool: 'Skill', input: { skill: 'crier:announce' } };
    return text.includes('Hear ye') ? REPLY : 'There is a notice.';
  };
}

export const benchmark: Benchmark = async (folder) => {
  const queue: string[] = [];
  const model = await startScriptedModel(modelThatProposes(queue));
  const where = { cwd: writeFiles(join(folder, 'crier'), FILES), env: isolatedEnv(join(folder, 'home'), model.url) };
  const run = async (...args: string[]) => {
    const { stdout, stderr } = await measure(SKILL_LAB, [...args, '--json'], where);
    assert.ok(stdout, stderr);
    return JSON.parse(stdout);
  };
  const rows: string[][] = [];
  try {
    await run('evaluate', '--runs', '1', '--ablation', 'none');
    for (const [command, course, proposals] of SEARCHES) {
      queue.splice(0, queue.length, ...proposals);
      const { likely_cost_usd: likely, cost_usd: most } = await run(command, 'announce', '--dry-run');
      const { verdict, cost_usd: real, stop } = await run(command, 'announce');
      assert.ok(verdict, stop?.message);
      const costs = [likely, real, most].map((usd) => `$${usd.toFixed(2)}`);
      const error = likely / real - 1;
      // Nobody can know beforehand that a search will find nothing, and so have no proof to pay for.
      const isNear = verdict === 'none' ? 'not expected' : met(Math.abs(error) <= 1 / 3);
      rows.push([command, course, verdict, ...costs, `${Math.round(100 * error)}%`, isNear]);
    }
  } finally {
    await model.close();
  }
  printTable(['Search', 'Course', 'Verdict', 'Likely', 'Real', 'Most', 'Error', 'Within a third'], rows);
};
