import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { runProcess } from '../../../lib/system/process.ts';
import { behindShim } from '../../../lib/system/shim.ts';
import { project } from '../../support/project.ts';

const root = project({
  'native.cmd': '@ECHO off\r\nSET dp0=%~dp0\r\n"%dp0%\\node_modules\\a\\bin\\a.exe"   %*\r\n',
  'node_modules/a/bin/a.exe': '',
  'script.cmd': 'SET "_prog=%dp0%\\node.exe"\r\n"%_prog%"  "%dp0%\\node_modules\\b\\cli.cjs" %*\r\n',
  'node_modules/b/cli.cjs': 'console.log(JSON.stringify(process.argv.slice(2)))',
  'own.cmd': '@"%APPDATA%\\a.exe" %*\r\n',
});

test("a program behind npm's shim is started itself, and any other batch file as it is", () => {
  assert.deepEqual(behindShim(join(root, 'native.cmd')), [join(root, 'node_modules/a/bin/a.exe')]);
  assert.deepEqual(behindShim(join(root, 'own.cmd')), [join(root, 'own.cmd')]);
});

test('line breaks, quotes and long arguments get past a shim', async () => {
  const args = ['one\ntwo', '{"type":"object"}', 'x'.repeat(10_000)];
  const { stdout } = await runProcess(join(root, 'script.cmd'), args, { env: {}, timeoutMs: 60_000 });
  assert.deepEqual(JSON.parse(stdout), args);
});
