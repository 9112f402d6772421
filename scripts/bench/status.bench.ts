// Time of `status` on 200 skills, each with three cases that have three trials in each of two arms. One case runs on the
// real host, and its trials are stored again for every other, each with a transcript of its own.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { caseFingerprint } from '../../lib/cache/trial-key.ts';
import { startScriptedModel } from '../../lib/llm/scripted-model.ts';
import type { CaseResult } from '../../lib/model/case-result.ts';
import { runOptionsSchema } from '../../lib/model/options.ts';
import type { Status } from '../../lib/model/status.ts';
import { storedCases } from '../../lib/runs/describe.ts';
import { planEvaluation } from '../../lib/runs/evaluate.ts';
import { hostFor } from '../../lib/runs/hosts.ts';
import { Store } from '../../lib/store/store.ts';
import type { Env } from '../../lib/system/process.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';
import type { Benchmark } from './main.ts';
import { type Measured, measure, met, middle, printTable } from './measure.ts';
import { type Files, skill, writeFiles } from './reference.ts';

const [SKILLS, CASES_EACH, WHOLE_RUNS, LATER_RUNS, LIMIT_MS, SAMPLES] = [200, 3, 10, 40, 2000, 5];
const BODY = 'Open the notice with "Hear ye", and name the day.\n'.repeat(80);

/** Gives every case the latest run's trials, in some runs of all the skills and then in some of one each. */
async function fillStore(where: { cwd: string; env: Env }): Promise<void> {
  const store = new Store(join(where.cwd, '.skill-lab'));
  const { pool } = store;
  const [card, manifest] = [store.findRun('latest').scorecard(), store.findRun('latest').manifest()];
  const listener = { onPlan() {}, onEvent() {}, confirmTrust: async () => false };
  const context = { ...where, store, listener, signal: AbortSignal.abort(), hostFor: () => hostFor({}, where.env) };
  const plan = await planEvaluation(runOptionsSchema.parse({ paths: [where.cwd] }), context, false, () => '');
  const results = (await storedCases(plan, store)).cases.map(({ planned, arms }): CaseResult => {
    const { id, name, subject } = planned.case;
    const result = structuredClone(card.cases[0] ?? assert.fail());
    for (const { arm, key } of arms)
      for (const each of result.arms[arm.name as 'with'].trials) {
        const { id: _, ...trial } = pool.getTrial(each.id ?? '') ?? assert.fail();
        trial.started_at = new Date().toISOString();
        trial.stream = pool.putObject(`${pool.getObject(trial.stream ?? '')}\n${key} ${each.repeat}`);
        if (trial.dependencies) trial.dependencies.bodies = [`skills/${subject.name}/SKILL.md`];
        each.id = pool.putTrial(key, trial).id;
      }
    return { ...result, id, name, subject, fingerprint: caseFingerprint(planned.case) };
  });
  const later = Array.from({ length: LATER_RUNS }, (_, n) => results.slice(n * CASES_EACH, (n + 1) * CASES_EACH));
  for (const cases of [...Array<CaseResult[]>(WHOLE_RUNS).fill(results), ...later]) {
    const run = store.createRun('evaluate', 'crier');
    const own = { run_id: run.id, started_at: new Date().toISOString() };
    run.write('manifest.json', { ...manifest, ...own, case_ids: cases.map(({ id }) => id) });
    run.write('scorecard.json', { ...card, ...own, cases });
  }
}

export const benchmark: Benchmark = async (folder) => {
  const files: Files = { '.claude-plugin/plugin.json': '{"name": "crier"}' };
  for (let number = 0; number < SKILLS; number++) {
    const evals = Array.from({ length: CASES_EACH }, (_, id) => ({
      id,
      prompt: `Please announce event ${id} in town ${number}.`,
      assertions: [{ type: 'contains', value: 'Hear ye' }],
    }));
    const suite = { [`skills/crier-${number}/evals/evals.json`]: JSON.stringify({ evals }) };
    Object.assign(files, skill(`crier-${number}`, BODY), suite);
  }
  const model = await startScriptedModel(({ step, skills }) =>
    'crier:crier-0' in skills
      ? step === 0
        ? { tool: 'Skill', input: { skill: 'crier:crier-0' } }
        : 'Hear ye'
      : 'Hello',
  );
  const where = { cwd: writeFiles(join(folder, 'project'), files), env: isolatedEnv(folder, model.url) };
  await measure(SKILL_LAB, ['evaluate', '--skill', 'crier-0', '--case', '0'], where).finally(model.close);
  await fillStore(where);
  writeFiles(where.cwd, skill('crier-7'));

  const samples: Measured[] = [];
  for (let round = 0; round < SAMPLES; round++) samples.push(await measure(SKILL_LAB, ['status', '--json'], where));
  const { skills }: Status = JSON.parse(samples[0]?.stdout ?? '');
  const counts = ['current', 'stale'].map((state) => skills.filter((row) => row.state === state).length);
  assert.deepEqual(counts, [SKILLS - 1, 1]);
  const [wall, cpu] = [middle(samples, ({ wallMs }) => wallMs), middle(samples, ({ cpuMs }) => cpuMs)];
  printTable(
    ['status', `Wall, median of ${SAMPLES}`, 'CPU', `Under ${LIMIT_MS / 1000} s`],
    [[`${SKILLS} skills`, `${(wall / 1000).toFixed(2)} s`, `${(cpu / 1000).toFixed(2)} s`, met(wall < LIMIT_MS)]],
  );
};
