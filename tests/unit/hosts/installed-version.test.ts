import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { installedVersion } from '../../../lib/hosts/claude/program.ts';
import { project } from '../../support/project.ts';

test("Claude Code's version is read from where it is installed, and never guessed", {
  skip: process.platform === 'win32' && 'these are the layouts of macOS and Linux',
}, () => {
  const rows = [
    ['share/claude/versions/2.1.7', {}, '2.1.7'],
    ['Caskroom/claude-code/2.1.8/claude', {}, '2.1.8'],
    ['npm/bin/claude.exe', { 'npm/package.json': { name: '@anthropic-ai/claude-code', version: '2.1.9' } }, '2.1.9'],
    ['mine/wrapper', { 'mine/package.json': { name: 'mine', version: '1.0.0' } }, null],
  ];
  for (const [program, files, version] of rows) {
    const root = project({ [program]: '#!/bin/sh\n', ...files });
    symlinkSync(join(root, program), join(root, 'claude'));
    assert.equal(installedVersion(undefined, { PATH: root }), version, program);
  }
  assert.equal(installedVersion(undefined, { PATH: project() }), null);
});
