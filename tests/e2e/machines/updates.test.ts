import assert from 'node:assert/strict';
import { copyFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pinnedClaude } from '../../../scripts/harness.ts';
import { evaluate } from '../../support/lab.ts';
import { claudeAfter, reporting } from '../../support/machine.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, rubric, temporaryFolder } from '../../support/project.ts';

/** Makes two trials in turn. During the first, `update` is given a path at which to put what will replace the program. */
async function trialsAcross(t, program, update) {
  const model = await scriptedModel(t, {
    agent() {
      update(`${program}.new`);
      renameSync(`${program}.new`, program);
      return 'Ahoy there.';
    },
  });
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('Hello') }));
  const { cases } = await evaluate(cwd, model, ['--claude', program, '--runs=2', '-j1', '--disallow-tools', 'Bash']);
  return cases.a.arms.with.trials;
}

test('an update that moves the link in mid-run changes nothing', async (t) => {
  const link = join(temporaryFolder(), 'claude');
  symlinkSync(pinnedClaude(), link);
  const trials = await trialsAcross(t, link, (path) => symlinkSync(claudeAfter('exit 1'), path));
  assert.deepEqual(
    trials.map(({ score }) => score),
    [1, 1],
  );
});

test('after an update that replaces the file, no trial of the new release is scored', async (t) => {
  const [before, after] = await trialsAcross(t, claudeAfter(''), (path) =>
    copyFileSync(claudeAfter(reporting('9.9.9')), path),
  );
  assert.deepEqual([before.score, after.score], [1, null]);
  assert.match(after.failure.message, /^Claude Code changed from [\d.]+ to 9\.9\.9 during the run/);
});
