// Kills a run with SIGKILL at seeded random moments, and resumes it.   Usage: npm run bench -- kills [count]
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { killAndResume, scoresOf } from './kills.ts';
import type { Benchmark } from './main.ts';
import { printTable } from './measure.ts';
import { referenceModel } from './reference.ts';

const FLAGS = ['-j', '2', '--runs', '1'];

export const benchmark: Benchmark = async (folder, [count = '50']) => {
  const model = await referenceModel();
  model.latencyMs = 50;
  try {
    const { card } = await killAndResume(join(folder, 'calm'), model.url, FLAGS, () => new Promise(() => {}));
    // A moment is a random while after a random number of trials, which spreads the kills whatever the machine's load.
    const { trials } = card.totals;
    const anyMoment = fc.noBias(fc.tuple(fc.nat(trials), fc.nat(Math.round(card.duration_ms / 3))));
    const moments = fc.sample(anyMoment, { seed: 6, numRuns: Number(count) });
    const kills = new Map<number | null, number>();
    for (const [index, [after, delayMs]] of moments.entries()) {
      const moment = async (stored: () => number): Promise<void> => {
        while (stored() < after) await sleep(25, undefined, { ref: false });
        await sleep(delayMs);
      };
      const survivor = await killAndResume(join(folder, String(index)), model.url, FLAGS, moment);
      assert.deepEqual(scoresOf(survivor.card), scoresOf(card));
      kills.set(survivor.storedAtKill, (kills.get(survivor.storedAtKill) ?? 0) + 1);
    }
    const rows = [...kills].sort(([a], [b]) => (a ?? Infinity) - (b ?? Infinity));
    printTable(
      [`Trials stored at the kill, of ${card.totals.trials}`, 'Kills'],
      rows.map(([stored, times]) => [String(stored ?? 'the run had ended'), String(times)]),
    );
    console.log(
      `\nAll ${count} ended with the undisturbed run's scores, repeated no finished trial, and left nothing behind.`,
    );
  } finally {
    await model.close();
  }
};
