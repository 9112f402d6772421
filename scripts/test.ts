// Runs the test files whose paths hold any of the words given. With no word it runs all but the long ones, which
// `--long` runs. `--quick` runs those that start no host.
import { spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { walkFiles } from '../lib/system/files.ts';
import { runProcess } from '../lib/system/process.ts';
import { ROOT } from './harness.ts';

const QUICK = /^tests\/(unit|engine)\//;
/** These take the real host through many runs in a row. */
const LONG =
  /^tests\/e2e\/(capture\/|ci\/|codex\/(measures|trials)|hosts\/|comparison\/|improve\/|reuse\/|docs\/examples)/;
const NODE_FLAGS = ['--import', 'tsx', '--test-reporter=spec'];

const words = process.argv.slice(2).filter((word) => word !== '--quick' && word !== '--long');
const isChosen = (file: string): boolean =>
  words.length > 0 ? words.some((word) => file.includes(word)) : LONG.test(file) === process.argv.includes('--long');
const files = walkFiles(join(ROOT, 'tests'))
  .map(({ relative }) => `tests/${relative}`)
  .filter((file) => file.endsWith('.test.ts') && isChosen(file));
const quick = files.filter((file) => QUICK.test(file));
const slow = process.argv.includes('--quick') ? [] : files.filter((file) => !QUICK.test(file));
if (quick.length + slow.length === 0) throw new Error(`No test file matches ${words.join(' or ')}.`);

/** Loading the source takes longer than most of these files do, so they share one process for each core. */
async function runQuick(): Promise<boolean> {
  const count = Math.min(availableParallelism(), quick.length);
  const shares = Array.from({ length: count }, (_, share) => quick.filter((_file, index) => index % count === share));
  const results = await Promise.all(
    shares.map((share) =>
      runProcess(process.execPath, [...NODE_FLAGS, 'scripts/test-together.ts', ...share], {
        cwd: ROOT,
        env: process.env,
        timeoutMs: Infinity,
      }),
    ),
  );
  for (const { stdout, stderr } of results) process.stdout.write(stdout + stderr);
  return results.every(({ code }) => code === 0);
}

function runSlow(): boolean {
  if (slow.length === 0) return true;
  // Compiled once here, so that the tests do not all race to do it.
  spawnSync(process.execPath, [join(ROOT, 'scripts', 'compile.cjs')], { stdio: ['ignore', 'ignore', 'inherit'] });
  const flags = [...NODE_FLAGS, '--test', `--test-concurrency=${availableParallelism() + 1}`];
  return spawnSync(process.execPath, [...flags, ...slow], { cwd: ROOT, stdio: 'inherit' }).status === 0;
}

const passed = [await runQuick(), runSlow()];
if (passed.includes(false)) console.error('Some tests failed. Search the output above for "failing tests".');
process.exit(passed.includes(false) ? 1 : 0);
