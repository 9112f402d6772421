import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { isAlive } from '../../../lib/system/orphans.ts';
import { shellQuote } from '../../../lib/system/paths.ts';
import { runProcess } from '../../../lib/system/process.ts';
import { isSecret } from '../../../lib/system/secrets.ts';
import { until } from '../../support/lab.ts';

const options = { env: { PATH: '/usr/bin:/bin' }, timeoutMs: 60_000 };
const DAEMON = `require('node:child_process').spawn('sleep', ['300'], { detached: true, stdio: 'inherit' }).pid`;

test('a descendant in a session of its own does not outlive a process that exits', async () => {
  const { code, stdout } = await runProcess(
    process.execPath,
    ['-e', `console.log(${DAEMON}); process.exit(0)`],
    options,
  );
  assert.equal(code, 0);
  await until(() => !isAlive(Number(stdout)), 20_000);
});

test('a process that ignores signals is ended at its time limit', async () => {
  const { cause, code } = await runProcess('sh', ['-c', 'trap "" INT TERM; sleep 300'], {
    ...options,
    timeoutMs: 1000,
  });
  assert.deepEqual([cause, code], ['timeout', 137]);
});

test('a program that does not exist is reported, not thrown', async () => {
  const { cause, code } = await runProcess('no-such-program', [], options);
  assert.deepEqual([cause, code], ['unstarted', null]);
});

test('a quoted word comes through a shell unchanged', async () => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(...'a \'"$`\\*~;&|\n(){}#!é') }), {
    seed: 1,
    numRuns: 200,
  });
  const { stdout } = await runProcess('sh', ['-c', `printf '%s\\0' ${words.map(shellQuote).join(' ')}`], options);
  assert.deepEqual(stdout.split('\0').slice(0, -1), words);
});

test('ordinary settings are not taken for secrets', () => {
  const cases = [
    ['API_TOKEN', 'abcd'],
    ['DB', 'postgres://u:p@localhost/db'],
    ['X', 'ghp_1234567890abcdef'],
    ['MODE', 'strict'],
    ['AUTH', 'true'],
    ['DIR', '/srv/data/2026/q1'],
  ];
  assert.deepEqual(
    cases.map(([name, value]) => isSecret(name, value)),
    [true, true, true, false, false, false],
  );
});
