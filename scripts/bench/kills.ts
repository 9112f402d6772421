import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Scorecard } from '../../lib/model/scorecard.ts';
import { Store } from '../../lib/store/store.ts';
import { listFolder, removeTree } from '../../lib/system/files.ts';
import { runProcess } from '../../lib/system/process.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';
import { ONE_SKILL, writeFiles } from './reference.ts';

export function scoresOf({ cases }: Scorecard): unknown {
  return cases.map(({ id, verdict, arms }) => [
    id,
    verdict,
    Object.values(arms).map((arm) => [arm?.score, arm?.measured]),
  ]);
}

function finishedTrials({ pool }: Store): string[] {
  const keys = listFolder(join(pool.root, 'trials')).map(({ name }) => name);
  return keys.flatMap((key) => pool.trialIdsIn(key)).filter((id) => pool.getTrial(id)?.failure === null);
}

export interface Survivor {
  card: Scorecard;
  /** How many trials were stored when the kill came; null if the run ended first. */
  storedAtKill: number | null;
}

/**
 * Evaluates the reference plugin, kills the run outright when `moment` resolves, and finishes it. Throws if a finished
 * trial was lost or repeated, or if anything is left in the temporary folder.
 */
export async function killAndResume(
  folder: string,
  modelUrl: string,
  flags: string[],
  moment: (stored: () => number) => Promise<unknown>,
): Promise<Survivor> {
  const cwd = writeFiles(join(folder, 'crier'), ONE_SKILL);
  const store = new Store(join(cwd, '.skill-lab'));
  // A longer path would be passed over.
  const tmp = mkdtempSync('/tmp/kill-');
  const env = { ...isolatedEnv(folder, modelUrl), TMPDIR: tmp };
  try {
    const child = spawn(SKILL_LAB, ['evaluate', ...flags], { cwd, env, stdio: 'ignore' });
    const ended = once(child, 'exit');
    await Promise.race([moment(() => finishedTrials(store).length), ended]);
    child.kill('SIGKILL');
    const [, signal] = await ended;
    const kept = finishedTrials(store);
    for (const start = Date.now(); readdirSync(tmp).length > 0; await sleep(50))
      assert.ok(Date.now() - start < 60_000, `The killed run left ${readdirSync(tmp).join(', ')} behind.`);

    // A run that was killed before its manifest was written has nothing to resume, and has spent nothing.
    const begun = store.runs().some((run) => existsSync(run.path('manifest.json')));
    const args = ['evaluate', '--json', ...(begun ? ['--resume'] : flags)];
    const { code, stdout, stderr } = await runProcess(SKILL_LAB, args, { cwd, env, timeoutMs: 600_000 });
    assert.equal(code, 0, stderr);
    const card: Scorecard = JSON.parse(stdout);
    const all = finishedTrials(store);
    assert.equal(all.length, card.totals.trials, 'A finished trial was repeated.');
    assert.ok(
      kept.every((id) => stdout.includes(id)),
      'A finished trial was not used.',
    );
    assert.deepEqual(card.warnings, []);
    return { card, storedAtKill: signal ? kept.length : null };
  } finally {
    removeTree(tmp);
  }
}
