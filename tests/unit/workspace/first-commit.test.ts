import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { workspaceSpec } from '../../../lib/model/case.ts';
import { Scratch } from '../../../lib/workspace/scratch.ts';
import { fillWorkspace, newWorkspace } from '../../../lib/workspace/workspace.ts';

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null' };
const fixtures = [{ to: 'a.txt', content: 'a' }];
const setup = (script) => ({ fixtures, setup: { script } });

const LAYOUTS = {
  'nothing to commit': [{}, 'Initial commit', ''],
  fixtures: [{ fixtures }, 'Initial commit', ''],
  "a script's files": [setup('echo b > b.txt'), 'Initial commit', ''],
  'a script that commits': [setup('git init -q && git add . && git commit -qm mine'), 'mine', ''],
  'a script that stages a file': [setup('echo b > b.txt && git add b.txt'), 'Initial commit', 'A  b.txt\n?? a.txt'],
  'a script that starts again': [setup('rm -rf .git && git init -q'), 'Initial commit', ''],
  "a script's own hook": [
    setup("mkdir .git/hooks && printf '#!/bin/sh\\nexit 1' > .git/hooks/pre-commit && chmod +x .git/hooks/*"),
    'Initial commit',
    '',
  ],
  'a repository above the working directory': [{ git: 'above', cwd: 'work', fixtures }, 'Initial commit', '?? ./'],
  'the same, after a script': [{ git: 'above', cwd: 'work', ...setup(':') }, 'Initial commit', '?? ./'],
};

for (const [name, [fields, log, status]] of Object.entries(LAYOUTS)) {
  test(`a workspace has one commit: ${name}`, async () => {
    using scratch = new Scratch();
    const spec = workspaceSpec(fields);
    const workspace = newWorkspace(spec, { keepWorkspace: false }, scratch);
    await fillWorkspace(workspace, spec, scratch, { env, signal: new AbortController().signal });
    const git = (...args) => String(execFileSync('git', args, { cwd: workspace.cwd, env })).trim();
    assert.deepEqual([git('log', '--format=%s'), git('status', '--short')], [log, status]);
  });
}
