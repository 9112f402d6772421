// Runs the test files whose paths hold any of the words given, or all of them.
import { spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { walkFiles } from '../lib/system/files.ts';
import { ROOT } from './harness.ts';

const words = process.argv.slice(2);
const files = walkFiles(join(ROOT, 'tests'))
  .map(({ relative }) => `tests/${relative}`)
  .filter((file) => file.endsWith('.test.ts') && (words.length === 0 || words.some((word) => file.includes(word))));
if (files.length === 0) throw new Error(`No test file matches ${words.join(' or ')}.`);

// Compiled once here, so that the tests do not all race to do it.
spawnSync(process.execPath, [join(ROOT, 'scripts', 'compile.cjs')], { stdio: ['ignore', 'ignore', 'inherit'] });
const flags = ['--import', 'tsx', '--test', '--test-reporter=spec', `--test-concurrency=${availableParallelism() + 1}`];
process.exit(spawnSync(process.execPath, [...flags, ...files], { cwd: ROOT, stdio: 'inherit' }).status ?? 1);
