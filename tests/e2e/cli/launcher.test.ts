import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { installRoot } from '../../../lib/system/install.ts';
import { project, write } from '../../support/project.ts';

test('the launcher installs its libraries again when a version has changed, and only then', () => {
  const { version } = JSON.parse(readFileSync(join(installRoot, 'node_modules/esbuild/package.json'), 'utf8'));
  const root = project({
    'lib/main.entry.ts': "export const main = () => console.log('ran');",
    'node_modules/esbuild/package.json': { version, main: join(installRoot, 'node_modules/esbuild/lib/main.js') },
    'path/npm': '#!/bin/sh\n: > installed\n',
  });
  for (const path of ['bin', 'scripts/compile.cjs', 'scripts/installed.cjs']) {
    cpSync(join(installRoot, path), join(root, path), { recursive: true });
  }
  const installs = (esbuild) => {
    write(root, { 'package.json': { dependencies: { esbuild } } });
    const env = { PATH: join(root, 'path'), HOME: root };
    const { stdout, stderr } = spawnSync(process.execPath, [join(root, 'bin/skill-lab')], { env, encoding: 'utf8' });
    assert.equal(stdout, 'ran\n', stderr);
    return existsSync(join(root, 'installed'));
  };
  assert.deepEqual([installs(version), installs('1000.0.0')], [false, true]);
});
