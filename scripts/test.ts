// Runs all the tests but those of tests/e2e, which `--host` runs. Given words, it runs the files whose paths hold one.
import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree, walkFiles } from '../lib/system/files.ts';
import { runProcess } from '../lib/system/process.ts';
import { ROOT } from './harness.ts';

const NODE_FLAGS = ['--import', 'tsx', '--test-reporter=spec'];
/** Tests wait as well as work, so there is one more than there are cores. */
const PROCESSES = availableParallelism() + 1;

const words = process.argv.slice(2).filter((word) => word !== '--host');
const onHosts = (file: string): boolean => file.startsWith('tests/e2e/');
const isChosen = (file: string): boolean =>
  onHosts(file) === process.argv.includes('--host') &&
  (words.length === 0 || words.some((word) => file.includes(word)));
const files = walkFiles(join(ROOT, 'tests'))
  .map(({ relative }) => `tests/${relative}`)
  .filter((file) => file.endsWith('.test.ts') && isChosen(file));
if (files.length === 0) throw new Error(`No test file matches ${words.join(' or ')}.`);

/** Loading the source takes longer than most of these files do, so they share a few processes. */
async function runTogether(): Promise<boolean> {
  const claims = mkdtempSync(join(tmpdir(), 'lab-tests-'));
  const results = await Promise.all(
    files.slice(0, PROCESSES).map(() =>
      runProcess(process.execPath, [...NODE_FLAGS, 'scripts/test-together.ts', claims, ...files], {
        cwd: ROOT,
        env: process.env,
        timeoutMs: Infinity,
      }),
    ),
  );
  removeTree(claims);
  for (const { stdout, stderr } of results) process.stdout.write(stdout + stderr);
  return results.every(({ code }) => code === 0);
}

function runApart(): boolean {
  const flags = [...NODE_FLAGS, '--test', `--test-concurrency=${PROCESSES}`];
  return spawnSync(process.execPath, [...flags, ...files], { cwd: ROOT, stdio: 'inherit' }).status === 0;
}

// Compiled once here, so that the tests do not all race to do it.
spawnSync(process.execPath, [join(ROOT, 'scripts', 'compile.cjs')], { stdio: ['ignore', 'ignore', 'inherit'] });
const passed = files.some(onHosts) ? runApart() : await runTogether();
if (!passed) console.error('Some tests failed. Search the output above for "failing tests".');
process.exitCode = passed ? 0 : 1;
