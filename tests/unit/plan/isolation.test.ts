import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { hiddenAndToolchains } from '../../../lib/plan/isolation.ts';
import { relativePath } from '../../../lib/system/paths.ts';
import { hiddenFrom } from '../../../lib/workspace/view.ts';
import { temporaryFolder, write } from '../../support/project.ts';

const PROGRAM = '#!/bin/sh\n';

/** Paths are from a folder that holds `home`. */
function reach(files, { plugin = 'home/repo/plugin', PATH = [], env = {}, passed = {}, links = {} }) {
  const top = write(temporaryFolder(), { [`${plugin}/evals/a.md`]: '', 'home/.claude/x': '', ...files });
  for (const [path, target] of Object.entries(links)) symlinkSync(join(top, target), join(top, path));
  const placed = (values) => Object.fromEntries(Object.entries(values).map(([name, path]) => [name, join(top, path)]));
  const { hidden, toolchains } = hiddenAndToolchains(
    { cases: [{ arms: [{ plugin: { root: join(top, plugin) }, others: [] }] }] },
    { suitePaths: [join(top, plugin, 'evals')], others: [join(top, 'home/.claude')], variables: placed(passed) },
    { ...placed({ HOME: 'home', ...env }), PATH: PATH.map((path) => join(top, path)).join(':') },
  );
  const short = (paths) => paths.map((path) => relativePath(top, path)).sort();
  return { open: short(toolchains), hiddenFrom: (cwd) => short(hiddenFrom(join(top, cwd), { hidden })) };
}

test('no PATH entry or variable opens the home, the repository, the target or a suite', () => {
  const files = {
    'home/tool': PROGRAM,
    'home/notes.txt': '',
    'home/repo/.git/HEAD': '',
    'home/repo/.env': '',
    'home/repo/plugin/bin/own': PROGRAM,
    'home/repo/plugin/lib/own.js': '',
    'home/repo/plugin/.venv/pyvenv.cfg': '',
    'home/repo/plugin/.venv/bin/pip': PROGRAM,
    'home/.claude/plugins/other/bin/theirs': PROGRAM,
  };
  const { open } = reach(files, {
    PATH: ['.', 'home', 'home/repo', 'home/repo/plugin/bin', 'home/.claude/plugins/other/bin'],
    env: { VIRTUAL_ENV: 'home/repo/plugin/.venv', JAVA_HOME: 'home' },
    passed: { A: 'home/repo', B: 'home/repo/plugin/evals/a.md', C: 'home/repo/.git' },
  });
  assert.deepEqual(open, ['home/repo/plugin/.venv', 'home/tool']);
});

test('a toolchain that holds the target is open around it', () => {
  const files = { 'home/node/bin/node': PROGRAM, 'home/node/lib/node_modules/npm/x': '', 'home/node/etc/npmrc': '' };
  const { open } = reach(files, { plugin: 'home/node/lib/node_modules/demo', PATH: ['home/node/bin'] });
  assert.deepEqual(open, ['home/node/bin', 'home/node/lib/node_modules/npm']);
});

test("Go's own folder is open whole, and of GOPATH only the programs", () => {
  const files = {
    'home/sdk/bin/go': PROGRAM,
    'home/sdk/pkg/tool/x': '',
    'home/go/bin/lint': PROGRAM,
    'home/go/src/x': '',
  };
  assert.deepEqual(reach(files, { PATH: ['home/sdk/bin', 'home/go/bin'] }).open, ['home/go/bin', 'home/sdk']);
});

test("a worktree's main repository is hidden, as are settings that the home links to", () => {
  const files = { 'tree/.git': 'gitdir: ../main/.git/worktrees/tree\n', 'main/.git/HEAD': '', 'disk/aws/key': '' };
  const found = reach(files, { plugin: 'tree/plugin', links: { 'home/.aws': 'disk/aws' } });
  assert.deepEqual(found.hiddenFrom('elsewhere'), ['disk/aws', 'home', 'main', 'tree']);
});

test("in the user's own project, the home around it and the target and history in it stay hidden", () => {
  const found = reach({ 'home/repo/.git/HEAD': '' }, {});
  assert.deepEqual(found.hiddenFrom('home/repo'), ['home', 'home/repo/.git', 'home/repo/plugin']);
  assert.deepEqual(found.hiddenFrom('home/repo/plugin'), ['home', 'home/repo/plugin/evals']);
});
