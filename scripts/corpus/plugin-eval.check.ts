import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parse, stringify } from 'yaml';
import type { Problem } from '../../lib/model/problem.ts';
import { scorecardSchema } from '../../lib/model/scorecard.ts';
import { copyTree, writeJson } from '../../lib/system/files.ts';
import { runProcess } from '../../lib/system/process.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';
import type { CorpusCheck } from './main.ts';

const SKILL = 'property-based-testing';
const REPLY = 'A scripted reply.';
const SCRIPT = {
  agent: [
    {
      prompt: 'property-based tests',
      listed: SKILL,
      steps: [{ tool: 'Skill', input: { skill: `${SKILL}:${SKILL}` } }, { say: REPLY }],
    },
    { steps: [{ say: REPLY }] },
  ],
  judge: [{ evidence: REPLY, result: 'PASS' }],
};

/** Does what a message says, knowing nothing but its words. */
function applyFix({ message, fix }: Problem, file: string): void {
  const text = readFileSync(file, 'utf8');
  const [, key = '', section = ''] = /^Put `(\w+)` under `(\w+):`/.exec(fix) ?? [];
  const added = /^Add `(.+)`\.$/.exec(fix)?.[1];
  const opening = /begin it with the three lines `(.+)`, `(.+)` and `(.+)`/.exec(fix)?.slice(1);
  const missing = /^There is no file "(.+)" in the case's folder/.exec(message)?.[1];
  if (key) {
    const { [key]: value, ...rest } = parse(text);
    writeFileSync(file, stringify({ ...rest, [section]: { ...rest[section], [key]: value } }));
  } else if (added) writeFileSync(file, `${added}\n${text}`);
  else if (opening) writeFileSync(file, [...opening, text].join('\n'));
  // The corpus holds no scripts.
  else if (missing) writeFileSync(join(dirname(file), missing), '');
  else assert.fail(`${file}: ${message} ${fix}`);
}

/** Runs the trailofbits cases, and fixes the yolo-dag cases, which the built-in runner refuses too, by their messages alone. */
export const check: CorpusCheck = async (corpus, folder) => {
  const evaluate = async (name: string, ...args: string[]) => {
    const options = { cwd: join(folder, name), env: isolatedEnv(folder), timeoutMs: 600_000 };
    const { stdout, stderr } = await runProcess(SKILL_LAB, ['evaluate', ...args, '--json'], options);
    assert.ok(stdout, stderr);
    return JSON.parse(stdout);
  };
  for (const name of ['trailofbits', 'yolo-dag']) copyTree(join(corpus, name), join(folder, name));

  const script = join(folder, 'script.json');
  writeJson(script, SCRIPT);
  const card = scorecardSchema.parse(
    await evaluate('trailofbits', '--runs', '1', '--trust-plugin', '--model-script', script),
  );
  assert.deepEqual(
    card.cases.map(({ verdict, graders, arms, selection }) => [
      verdict,
      graders.length,
      arms.with.fired,
      arms.without?.measured,
      selection[0]?.expect,
    ]),
    [
      ['PASS', 3, 0, 1, 'quiet'],
      ['PASS', 3, 1, 1, 'fire'],
    ],
  );

  const faults: Problem[] = [];
  let plan = await evaluate('yolo-dag', '--dry-run');
  for (let round = 0; round < 2; round++) {
    for (const each of plan.problems as Problem[]) applyFix(each, resolve(folder, 'yolo-dag', each.file ?? ''));
    faults.push(...plan.problems);
    plan = await evaluate('yolo-dag', '--dry-run');
  }
  const named = new Set(faults.map(({ file }) => basename(dirname(file ?? '').replace(/\/graders$/, ''))));
  assert.ok(faults.every(({ line }) => line));
  assert.deepEqual([named.size, plan.cases.length, plan.problems], [9, 9, []]);
  return `both trailofbits cases ran in both arms against a scripted model; the 9 yolo-dag cases got ${faults.length} messages, and all load once those are followed to the letter`;
};
