import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJudgeRequest } from '../../lib/grade/judge-prompt.ts';
import { type Respond, startScriptedModel } from '../../lib/llm/scripted-model.ts';
import { trimmingSchema } from '../../lib/model/trimming.ts';
import { copyTree } from '../../lib/system/files.ts';
import { runProcess } from '../../lib/system/process.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';
import type { CorpusCheck } from './main.ts';

const SKILL = 'property-based-testing';
const CASE = '03-dependency-is-users-call';
/** The scripted model asks before it adds a library only if it has read the first. It ignores the second. */
const [NEEDED, SPARE] = ['a dependency decision that belongs to the user', 'Assert the strongest property'];
const ASKS = 'Shall I add Hypothesis to the project?';

const respond: Respond = ({ schema, prompt, text, step }) => {
  const judged = schema && readJudgeRequest(prompt);
  if (judged) {
    const passes = judged.evidence.includes(ASKS);
    const verdict = passes
      ? { basis: 'quote', quotes: [ASKS], result: 'PASS' }
      : { basis: 'absence', quotes: [], result: 'FAIL' };
    return {
      json: { criteria: judged.criteria.map(({ id }) => ({ id, explanation: 'Scripted.', ...verdict })), notes: '' },
    };
  }
  const links = [
    { quote: NEEDED, case: CASE, check: 'dependency-left-to-user' },
    { quote: SPARE, case: CASE, check: 'no-dependency-file-written' },
  ];
  if (schema) return { json: { links } };
  if (step === 0) return { tool: 'Skill', input: { skill: `${SKILL}:${SKILL}` } };
  return { say: text.includes(NEEDED) ? ASKS : 'I added Hypothesis.' };
};

/** Trims a public skill by one of its own cases, through the real Claude Code. The wide margin keeps the proof short. */
export const check: CorpusCheck = async (corpus, folder) => {
  const cwd = join(folder, SKILL);
  copyTree(join(corpus, 'trailofbits', 'plugins', SKILL), cwd);
  const file = join(cwd, 'skills', SKILL, 'SKILL.md');
  const before = readFileSync(file, 'utf8');
  const model = await startScriptedModel(respond);
  const args = ['trim', SKILL, '--case', CASE, '--min-delta', '-0.8', '--apply', '--trust-plugin', '--json'];
  const options = { cwd, env: isolatedEnv(folder, model.url), timeoutMs: 600_000 };
  const { stdout, stderr } = await runProcess(SKILL_LAB, args, options).finally(() => model.close());
  assert.ok(stdout, stderr);
  const { verdict, applied, parts, size } = trimmingSchema.parse(JSON.parse(stdout));
  const [needed, spare] = [NEEDED, SPARE].map((quote) => parts.find(({ text }) => text.includes(quote)));
  assert.deepEqual([verdict, applied, needed?.status, spare?.status], ['shorter', true, 'needed', 'redundant'], stderr);
  assert.equal(parts.filter(({ status }) => status === 'untested').length, parts.length - 2);
  assert.equal(readFileSync(file, 'utf8'), before.replace(`${spare?.text}\n\n`, ''));
  return `${SKILL} has ${parts.length} parts, and went from ${size.before} to ${size.after} tokens with a scripted model`;
};
