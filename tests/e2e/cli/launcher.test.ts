import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { installRoot } from '../../../lib/system/install.ts';
import { until } from '../../support/lab.ts';
import { project, read, under, write } from '../../support/project.ts';

const { version } = JSON.parse(read(installRoot, 'node_modules/esbuild/package.json'));
const INSTALLING = 'Skill Lab is installing its libraries. This happens once for each version.\n';
const lockfile = (word) => ({ packages: { '': {}, 'node_modules/word': { version: word } } });
const libraries = (word) => ({
  'esbuild/package.json': { version, main: join(installRoot, 'node_modules/esbuild/lib/main.js') },
  'word/index.js': `module.exports = '${word}';`,
  'sentence/package.json': { version: '1.0.0' },
  'sentence/index.js': "module.exports = 'ran ' + require('word');",
  'word/package.json': { version: word },
});

/** A clone with our launcher, a tiny source, and an npm that copies `registry/`. It waits while `slow` exists. */
function clone(files = {}) {
  const root = project({
    'package.json': { dependencies: { esbuild: version, sentence: '1.0.0' } },
    'package-lock.json': lockfile('1'),
    'lib/main.entry.ts': "import text from 'sentence'; export const main = () => console.log(text);",
    'lib/report/html/browser/main.ts': '',
    ...under('registry', libraries('1')),
    'path/npm':
      '#!/bin/sh\nrm -rf node_modules; echo "$*" >> calls; while [ -e slow ]; do sleep 0.05; done; cp -R registry node_modules\n',
    ...files,
  });
  for (const path of ['bin', ...['compile', 'install', 'installed'].map((name) => `scripts/${name}.cjs`)])
    cpSync(join(installRoot, path), join(root, path), { recursive: true });
  const start = (env = {}, ...args) => {
    const child = spawn(process.execPath, [join(root, 'bin/skill-lab.cjs'), ...args], {
      cwd: root,
      env: { PATH: `${join(root, 'path')}:/usr/bin:/bin`, HOME: root, ...env },
      detached: true,
    });
    const output = { stdout: '', stderr: '' };
    child.stdout.on('data', (text) => (output.stdout += text));
    child.stderr.on('data', (text) => (output.stderr += text));
    return { child, output, ended: once(child, 'close').then(() => [output.stdout, output.stderr]) };
  };
  return {
    root,
    start,
    calls: () => (existsSync(join(root, 'calls')) ? read(root, 'calls').split('\n').length - 1 : 0),
  };
}

test('the launcher installs again after a pull that changes any version, and only then', async () => {
  const { root, start } = clone(under('node_modules', libraries('1')));
  assert.deepEqual(await start().ended, ['ran 1\n', '']);
  write(root, { 'package-lock.json': lockfile('2'), ...under('registry', libraries('2')) });
  assert.deepEqual(await start().ended, ['ran 2\n', INSTALLING]);
  write(root, { 'package.json': { dependencies: { esbuild: version, sentence: '2.0.0' } } });
  assert.deepEqual(await start().ended, ['ran 2\n', INSTALLING]);
});

test('after Ctrl-C in the first install it starts at once, and a second start waits for it and says so', async () => {
  const { root, start, calls } = clone({ slow: '' });
  const first = start();
  await until(() => calls() === 1);
  process.kill(-first.child.pid, 'SIGINT');
  await first.ended;

  const second = start();
  await until(() => calls() === 2);
  const third = start();
  await until(() => third.output.stderr !== '');
  rmSync(join(root, 'slow'));
  const [stdout, stderr] = await second.ended;
  assert.deepEqual([stdout, stderr.endsWith(`The last install was cut short. ${INSTALLING}`)], ['ran 1\n', true]);
  const waiting = 'Skill Lab is waiting for another process that is installing its libraries.\n';
  assert.deepEqual([await third.ended, calls()], [['ran 1\n', waiting], 2]);
});

test('a half-finished install is repaired, and a fault in our own source installs nothing', async () => {
  const damaged = "Some of Skill Lab's libraries are damaged, so it is installing them again.\n";
  for (const [damage, said] of [
    [{ 'word/package.json': {} }, INSTALLING],
    [{ 'sentence/package.json': '{"vers' }, INSTALLING],
    [{ 'word/index.js': "module.exports = '" }, damaged],
    [{ 'esbuild/package.json': { version }, 'esbuild/index.js': "require('@esbuild/missing')" }, damaged],
  ]) {
    const { start } = clone(under('node_modules', { ...libraries('1'), ...damage }));
    assert.deepEqual(await start().ended, ['ran 1\n', said]);
  }
  const { start, calls } = clone({ ...under('node_modules', libraries('1')), 'lib/main.entry.ts': 'export const' });
  assert.match((await start().ended)[1], /main\.entry\.ts:1/);
  assert.equal(calls(), 0);
});

test("in a session's sandbox it gives a command that works in a terminal", async () => {
  const { root, start, calls } = clone();
  const [, stderr] = await start({ SANDBOX_RUNTIME: '1' }, 'evaluate', "it's").ended;
  const [, command] = /sandbox\. Run this in a terminal:\n(.*)\n$/.exec(stderr);
  assert.equal(calls(), 0);
  const env = { PATH: `${join(root, 'path')}:${join(process.execPath, '..')}:/usr/bin:/bin`, HOME: root };
  assert.equal(execFileSync('sh', ['-c', command], { env, stdio: 'pipe' }).toString(), 'ran 1\n');
});
