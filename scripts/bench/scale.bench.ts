// Memory and time of our own process with 10,000 stored trials, and with a 50 MB transcript, beside a tenth of each.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { startScriptedModel } from '../../lib/llm/scripted-model.ts';
import type { DryRun } from '../../lib/model/dry-run.ts';
import type { Scorecard } from '../../lib/model/scorecard.ts';
import type { Trial } from '../../lib/model/trial.ts';
import { trialIdsOf } from '../../lib/store/contents.ts';
import { Store } from '../../lib/store/store.ts';
import { statOf } from '../../lib/system/paths.ts';
import { isolatedEnv } from '../harness.ts';
import type { Benchmark } from './main.ts';
import { measureSkillLab, met, printTable } from './measure.ts';
import { manySkills, referenceModel, writeFiles } from './reference.ts';

type Sample = Awaited<ReturnType<typeof measureSkillLab>>;

const LIMIT_MB = 400;
/** Ten times the work may take this many times as long. */
const LINEAR = 12;

/** Twelve real trials are made, and copied under other repeat numbers, each with a stream and verdicts of its own. */
async function storedTrials(folder: string, count: number): Promise<Record<string, Sample>> {
  const model = await referenceModel();
  const where = { cwd: writeFiles(join(folder, 'crier'), manySkills(2)), env: isolatedEnv(folder, model.url) };
  try {
    const seed: Scorecard = JSON.parse((await measureSkillLab(['evaluate', '--json', '--runs', '1'], where)).stdout);
    const { pool } = new Store(join(where.cwd, '.skill-lab'));
    const originals = trialIdsOf(seed).flatMap((id): Trial[] => [pool.getTrial(id) ?? assert.fail(id)]);
    const runs = Math.ceil(count / originals.length);
    for (const { id, ...record } of originals) {
      const [text, verdicts] = [pool.getObject(record.stream ?? '').toString(), pool.verdictsOf(id)];
      for (let repeat = 1; repeat < runs; repeat++) {
        const stream = pool.putObject(`${text}{"type":"copy","repeat":${repeat}}\n`);
        const copy = pool.putTrial(id.split('/')[0] ?? '', { ...record, repeat, stream });
        for (const [key, verdict] of verdicts) pool.putVerdict(copy.id, key, verdict);
      }
    }
    const [before, flags] = [{ ...model.counts }, ['--runs', String(runs)]];
    const plan = await measureSkillLab(['evaluate', '--dry-run', '--json', ...flags], where);
    assert.equal((JSON.parse(plan.stdout) as DryRun).forecast.reused, runs * originals.length);
    await measureSkillLab(['evaluate', ...flags], where);
    // The second time there is a large earlier scorecard to read, too.
    const evaluate = await measureSkillLab(['evaluate', ...flags], where);
    assert.deepEqual([evaluate.code, model.counts], [0, before], evaluate.stderr);
    const [report, prune] = [
      await measureSkillLab(['report'], where),
      await measureSkillLab(['runs', '--prune'], where),
    ];
    assert.deepEqual([report.code, prune.code], [0, 0]);
    return { 'evaluate --dry-run': plan, evaluate, report, 'runs --prune': prune };
  } finally {
    await model.close();
  }
}

/** One real trial, whose tool calls fill the stream. It has one turn, since no context would hold them for a second. */
async function longTranscript(folder: string, megabytes: number): Promise<Record<string, Sample>> {
  const model = await startScriptedModel(() => {
    const calls = Array.from({ length: megabytes }, (_, index) => ({
      tool: 'Note',
      input: { text: `${index} `.padEnd(1e6, 'lorem ipsum ') },
    }));
    return { say: 'Noting.', calls };
  });
  const files = {
    ...Object.fromEntries(Object.entries(manySkills(1)).filter(([path]) => !path.startsWith('evals/'))),
    'evals/long/prompt.md': '---\nmax_turns: 1\n---\nTake notes.\n',
    'evals/long/graders/noted.md': '---\ntype: tool_used\ntool: Note\n---\n',
    'evals/long/graders/traced.md': '---\ntype: regex\npattern: lorem ipsum\ntarget: trace\n---\n',
  };
  const where = { cwd: writeFiles(join(folder, 'crier'), files), env: isolatedEnv(folder, model.url) };
  const args = ['evaluate', '--json', '--runs', '1', '--ablation', 'none'];
  try {
    const [made, regraded] = [await measureSkillLab(args, where), await measureSkillLab(args, where)];
    const card: Scorecard = JSON.parse(regraded.stdout);
    assert.deepEqual([card.totals.reused, card.complete], [1, true], card.cases[0]?.reason ?? '');
    const { pool } = new Store(join(where.cwd, '.skill-lab'));
    const stream = pool.getTrial(trialIdsOf(card)[0] ?? '')?.stream ?? '';
    assert.ok((statOf(pool.objectPath(stream))?.size ?? 0) >= megabytes * 1e6);
    return { 'made and graded': made, 'graded again': regraded };
  } finally {
    await model.close();
  }
}

export const benchmark: Benchmark = async (folder, parts) => {
  const kinds = [
    { part: 'trials', label: '10,000 trials', size: 10_000, run: storedTrials },
    { part: 'transcript', label: '50 MB transcript', size: 50, run: longTranscript },
  ].filter(({ part }) => parts.length === 0 || parts.includes(part));
  const rows: string[][] = [];
  for (const { part, label, size, run } of kinds) {
    const [tenth, whole] = [await run(join(folder, `${part}-tenth`), size / 10), await run(join(folder, part), size)];
    for (const [name, { peakMb, cpuMs }] of Object.entries(whole)) {
      const growth = cpuMs / (tenth[name]?.cpuMs ?? Number.NaN);
      const figures = [`${peakMb.toFixed(0)} MB`, `${(cpuMs / 1000).toFixed(1)} s`, `${growth.toFixed(1)}x`];
      rows.push([`${label}: ${name}`, ...figures, met(peakMb < LIMIT_MB && growth <= LINEAR)]);
    }
  }
  printTable(['Work', `Peak (under ${LIMIT_MB} MB)`, 'CPU', `Over a tenth (at most ${LINEAR}x)`, ''], rows);
};
