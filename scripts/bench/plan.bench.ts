// Time of `evaluate --dry-run` on 1,500 cases of 50 skills, in each format.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { DryRun } from '../../lib/model/dry-run.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';
import type { Benchmark } from './main.ts';
import { type Measured, measure, met, middle, printTable } from './measure.ts';
import { type Files, skill, writeFiles } from './reference.ts';

const [SKILLS, CASES_EACH, LIMIT_MS, SAMPLES] = [50, 30, 3000, 3];
const CHECKS = ['Opens with the call', 'Names the event', 'Gives the day', 'Is under fifty words'];

const json = (value: unknown): string => JSON.stringify(value, null, 2);
const each = (prompts: string[], files: (prompt: string, index: number) => Files): Files =>
  Object.assign({}, ...prompts.map(files));

/** The suite of one skill. */
const FORMATS: Record<string, (name: string, prompts: string[]) => Files> = {
  'evals.json': (name, prompts) => ({
    [`skills/${name}/evals/files/notice.txt`]: 'The fair is on Monday.\n',
    [`skills/${name}/evals/evals.json`]: json({
      evals: prompts.map((prompt, id) => ({
        id,
        prompt,
        files: ['evals/files/notice.txt'],
        expected_output: 'A short notice.',
        assertions: [...CHECKS, { type: 'contains', value: 'Hear ye' }],
      })),
    }),
  }),
  'trigger sets': (name, prompts) => ({
    [`skills/${name}/evals/triggers.json`]: json(
      prompts.map((query, index) => ({ query, should_trigger: index % 2 === 0 })),
    ),
  }),
  'one case to a file': (name, prompts) =>
    each(prompts, (query, index) => ({
      [`evaluations/${name}/${index}.json`]: json({ skills: [name], query, expected_behavior: CHECKS }),
    })),
  Tessl: (name, prompts) =>
    each(prompts, (prompt, index) => ({
      [`skills/${name}/evals/${index}/task.md`]: prompt,
      [`skills/${name}/evals/${index}/criteria.json`]: json({
        type: 'weighted_checklist',
        checklist: CHECKS.map((description) => ({ name: 'Style', description, max_score: 25 })),
      }),
    })),
  waza: (name, prompts) => ({
    [`evals/${name}/eval.yaml`]: `skill: ${name}\ntasks:\n  - "tasks/*.yaml"\n`,
    ...each(prompts, (prompt, index) => ({
      [`evals/${name}/tasks/${index}.yaml`]: `id: t${index}\ninputs:\n  prompt: ${prompt}\nexpected:\n  output_contains:\n    - Hear ye\n`,
    })),
  }),
  'prompt.md': (name, prompts) =>
    each(prompts, (prompt, index) => ({
      [`evals/${name}-${index}/prompt.md`]: prompt,
      [`evals/${name}-${index}/graders/style.md`]: `---\ntype: llm\n---\n${CHECKS[0]}\n`,
    })),
  'test.md': (name, prompts) =>
    each(prompts, (prompt, index) => ({
      [`tests/skills/${name}/${index}/test.md`]: `## Prompt\n${prompt}\n## Criteria\n${CHECKS.map((text) => `- [ ] PASS: ${text}\n`).join('')}`,
    })),
};

/** Names of formats on the command line narrow it to those. */
export const benchmark: Benchmark = async (folder, args) => {
  const rows: string[][] = [];
  for (const [format, suiteOf] of Object.entries(FORMATS).filter(
    ([name]) => args.length === 0 || args.includes(name),
  )) {
    const files: Files = { '.claude-plugin/plugin.json': json({ name: 'crier', version: '1.0.0' }) };
    for (let number = 0; number < SKILLS; number++) {
      const prompts = Array.from(
        { length: CASES_EACH },
        (_, index) => `Please announce event ${index} in town ${number}.`,
      );
      Object.assign(files, skill(`crier-${number}`), suiteOf(`crier-${number}`, prompts));
    }
    const where = { cwd: writeFiles(join(folder, format), files), env: isolatedEnv(folder) };
    const samples: Measured[] = [];
    // The first start may compile the program.
    for (let round = 0; round <= SAMPLES; round++)
      samples.push(await measure(SKILL_LAB, ['evaluate', '--dry-run', '--json'], where));
    const plan: DryRun = JSON.parse(samples[0]?.stdout ?? '');
    assert.equal(plan.cases.filter(({ trials }) => trials > 0).length, SKILLS * CASES_EACH, format);
    const [wall, cpu] = [
      middle(samples.slice(1), ({ wallMs }) => wallMs),
      middle(samples.slice(1), ({ cpuMs }) => cpuMs),
    ];
    rows.push([format, `${(wall / 1000).toFixed(2)} s`, `${(cpu / 1000).toFixed(2)} s`, met(wall < LIMIT_MS)]);
  }
  printTable(
    [`Planning ${SKILLS * CASES_EACH} cases`, `Wall, median of ${SAMPLES}`, 'CPU', `Under ${LIMIT_MS / 1000} s`],
    rows,
  );
};
