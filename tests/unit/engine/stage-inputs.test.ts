import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { caseFingerprint } from '../../../lib/cache/trial-key.ts';
import { conversation, makeCase, workspaceSpec } from '../../../lib/model/case.ts';
import { inputStager } from '../../../lib/workspace/stage-inputs.ts';
import { asStaged } from '../../../lib/workspace/stage-setup.ts';
import { NEEDS_SHELL } from '../../support/platform.ts';
import { project, temporaryFolder, write } from '../../support/project.ts';

const FILES = {
  'shared/a.txt': 'shared ',
  'shared/run.sh': '#!/bin/sh\n',
  'shared/answers.txt': 'withheld',
  'evals/a/data/b.txt': 'beside ',
  'evals/a/history.jsonl': '{}',
  'evals/a/bin/setup.sh': 'cd "$(dirname "$BASH_SOURCE")"; cat ../data/b.txt "$(dirname "$0")/../../../shared/a.txt"',
};

function caseIn(root) {
  const at = (path) => join(root, path);
  return makeCase({
    file: at('evals/a/prompt.md'),
    graders: [],
    action: conversation({ prompt: 'Go.', historyFile: at('evals/a/history.jsonl') }),
    workspace: workspaceSpec({
      fixtures: [
        { from: at('shared'), to: 'in', without: [at('shared/answers.txt')] },
        { to: 'c.txt', content: 'c' },
      ],
      readable: [at('evals/a/data')],
      setup: { file: at('evals/a/bin/setup.sh') },
    }),
  });
}

const bash = async (file) => execFileSync('bash', [file], { encoding: 'utf8' });

test('a staged case keeps its fingerprint whatever is edited, and cases share one copy', () => {
  const root = project(FILES);
  const fingerprint = caseFingerprint(caseIn(root));
  const stage = inputStager(temporaryFolder);
  const [first, second] = [stage(caseIn(root)), stage(caseIn(root))];
  write(root, { ...Object.fromEntries(Object.keys(FILES).map((path) => [path, 'edited'])), 'shared/new.txt': 'new' });
  assert.notEqual(caseFingerprint(caseIn(root)), fingerprint);
  assert.equal(caseFingerprint(first), fingerprint);
  assert.deepEqual(first.workspace.fixtures, second.workspace.fixtures);
});

test('a set-up script finds its neighbours, and runs as it was staged after an edit', NEEDS_SHELL, async () => {
  const root = project(FILES);
  const { setup } = inputStager(temporaryFolder)(caseIn(root)).workspace;
  assert.equal(await asStaged(setup, async (file) => file), join(root, 'evals/a/bin/setup.sh'));
  assert.equal(await asStaged(setup, bash), 'beside shared ');
  write(root, { 'evals/a/data/b.txt': 'edited' });
  assert.equal(await asStaged(setup, bash), 'beside shared ');
  rmSync(join(root, 'evals'), { recursive: true });
  assert.equal(await asStaged(setup, bash), 'beside shared ');
});

test('a set-up script that is edited while it runs fails its trial', async () => {
  const root = project(FILES);
  const { setup } = inputStager(temporaryFolder)(caseIn(root)).workspace;
  const edit = async () => write(root, { 'evals/a/bin/setup.sh': 'echo edited' });
  await assert.rejects(asStaged(setup, edit), /edited while it ran/);
});
