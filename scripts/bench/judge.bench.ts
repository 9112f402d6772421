// What the judge's input costs on a long rubric with a large input, under the model of the prompt cache.
// Usage: npm run bench -- judge [--before DIR]   DIR is a checkout of another release, to measure beside this one.
import assert from 'node:assert/strict';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { readJudgeRequest } from '../../lib/grade/judge-prompt.ts';
import { type Respond, startScriptedModel } from '../../lib/llm/scripted-model.ts';
import { sum } from '../../lib/stats/summary.ts';
import type { Env } from '../../lib/system/process.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';
import { seeded } from '../simulate/worlds.ts';
import type { Benchmark } from './main.ts';
import { measure, met, printTable } from './measure.ts';
import { inputBills, type RecordedRequest, recorded } from './prompt-cache.ts';
import { ONE_SKILL, writeFiles } from './reference.ts';

const FIRST_BYTE_MS = 1500;
const OPENING = 'Hear ye, the minutes are summed up.';
const lines = (count: number, line: (n: number) => string): string[] =>
  Array.from({ length: count }, (_, index) => line(index + 1));

/** One case with 17 criteria and an input of 40 kB. */
const FILES = {
  ...Object.fromEntries(Object.entries(ONE_SKILL).filter(([path]) => !path.startsWith('evals/'))),
  'skills/announce/evals/minutes.txt': lines(800, (n) => `The council took up item ${n}, and agreed.`.padEnd(49)).join(
    '\n',
  ),
  'skills/announce/evals/evals.json': JSON.stringify({
    skill_name: 'announce',
    evals: [
      {
        id: 1,
        prompt: 'Please announce what minutes.txt says.',
        files: ['evals/minutes.txt'],
        assertions: lines(17, (n) => `The notice says what the council decided on item ${n}, and adds nothing to it.`),
      },
    ],
  }),
};

/** Each trial gives a reply of its own, of about 2 kB, that meets every criterion. */
function modelThatErrs(share: number): Respond {
  const random = seeded(1);
  let trials = 0;
  return async ({ schema, prompt }) => {
    const judged = schema && readJudgeRequest(prompt);
    if (!judged) return [OPENING, `Notice ${++trials}.`, ...lines(80, (n) => `Item ${n} was agreed on.`)].join('\n');
    const criteria = judged.criteria.map(({ id }) => {
      const result = random() < share ? 'FAIL' : 'PASS';
      return { id, explanation: 'Scripted.', basis: 'quote', quotes: [OPENING], result };
    });
    await sleep(FIRST_BYTE_MS);
    return { json: { criteria, notes: '' } };
  };
}

const SUBSCRIPTION = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token-for-a-scripted-model' };
const ROWS: [title: string, errs: number, env: Env][] = [
  ['API key', 0, {}],
  ['Subscription', 0, SUBSCRIPTION],
  ['API key, a judge that errs one time in ten', 0.1, {}],
];

async function judgeInput(program: string, root: string, errs: number, env: Env): Promise<[number, number]> {
  const requests: RecordedRequest[] = [];
  const model = await startScriptedModel(recorded(requests, modelThatErrs(errs)));
  const where = { cwd: writeFiles(join(root, 'crier'), FILES), env: { ...isolatedEnv(root, model.url), ...env } };
  const args = ['evaluate', '--json', '--runs', '3', '--ablation', 'with-without'];
  const { stdout, stderr } = await measure(program, args, where).finally(model.close);
  assert.ok(stdout && JSON.parse(stdout).complete, `${stdout.slice(0, 1500)}\n${stderr}`);
  const calls = requests.filter(({ body }) => JSON.stringify(body.messages).includes('<criteria-'));
  return [calls.length, sum(inputBills(calls).map(({ weighted }) => weighted))];
}

export const benchmark: Benchmark = async (folder, args) => {
  const { before } = parseArgs({ args, options: { before: { type: 'string' } } }).values;
  const show = ([calls, bytes]: [number, number]): string => `${(bytes / 1000).toFixed(0)} kB in ${calls} calls`;
  const rows: string[][] = [];
  for (const [index, [title, errs, env]] of ROWS.entries()) {
    const ours = await judgeInput(SKILL_LAB, join(folder, `${index}`), errs, env);
    const program = before && resolve(before, 'bin', 'skill-lab');
    const theirs = program && (await judgeInput(program, join(folder, `${index}-before`), errs, env));
    rows.push([title, show(ours), ...(theirs ? [show(theirs), met(ours[1] <= theirs[1])] : [])]);
  }
  printTable(["The judge's weighted input", 'This version', ...(before ? ['Before', 'No more'] : [])], rows);
};
