import assert from 'node:assert/strict';
import { readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { TESTED_CLAUDE } from '../../../lib/hosts/claude/program.ts';
import { copyFile, removeTree, shareFile } from '../../../lib/system/files.ts';
import { holdProgram } from '../../../lib/system/hold-program.ts';
import { findProgram } from '../../../lib/system/process.ts';
import { pinnedClaude } from '../../../scripts/harness.ts';
import { evaluate } from '../../support/lab.ts';
import { claudeAfter, reporting } from '../../support/machine.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, rubric, temporaryFolder, write } from '../../support/project.ts';

/** Makes two trials in turn, and calls `update` during the first. */
async function trialsAcross(t, program, update) {
  const model = await scriptedModel(t, {
    agent() {
      if (model.agentRequests.length <= 1) update();
      return 'Ahoy there.';
    },
  });
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('Hello') }));
  const { cases } = await evaluate(cwd, model, ['--claude', program, '--runs=2', '-j1', '--disallow-tools', 'Bash']);
  return cases.a.arms.with.trials;
}

const scoresAcross = async (...args) => (await trialsAcross(...args)).map(({ score }) => score);
const BROKEN = '#!/bin/sh\nexit 1\n';

test('an update that moves the link in mid-run changes nothing', async (t) => {
  const link = join(temporaryFolder(), 'claude');
  symlinkSync(pinnedClaude(), link);
  const update = () => {
    rmSync(link);
    symlinkSync(claudeAfter('exit 1'), link);
  };
  assert.deepEqual(await scoresAcross(t, link, update), [1, 1]);
});

test("an update that replaces npm's package in mid-run changes nothing", async (t) => {
  const folder = join(temporaryFolder(), 'claude-code');
  const manifest = (version) => ({ 'package.json': { name: '@anthropic-ai/claude-code', version } });
  const program = join(write(folder, manifest(TESTED_CLAUDE)), 'bin/claude.exe');
  shareFile(pinnedClaude(), program);
  const update = () => {
    renameSync(folder, `${folder}-old`);
    removeTree(`${folder}-old`);
    write(folder, { ...manifest('9.9.9'), 'bin/claude.exe': BROKEN });
  };
  assert.deepEqual(await scoresAcross(t, program, update), [1, 1]);
});

test('writing over a program that no installer manages changes nothing', async (t) => {
  const program = join(temporaryFolder(), 'claude');
  copyFile(pinnedClaude(), program);
  assert.deepEqual(await scoresAcross(t, program, () => writeFileSync(program, BROKEN)), [1, 1]);
});

test('where a wrapper script comes to start another release, no trial of that one is scored', async (t) => {
  const program = claudeAfter('');
  const [before, after] = await trialsAcross(t, program, () => renameSync(claudeAfter(reporting('9.9.9')), program));
  assert.deepEqual([before.score, after.score], [1, null]);
  assert.match(after.failure.message, /^Claude Code changed from [\d.]+ to 9\.9\.9 during the run/);
});

test('a program that does not start from the temporary folder is run where it stands', async () => {
  const [program, folder] = [join(temporaryFolder(), 'false'), temporaryFolder()];
  copyFile(findProgram('false', process.env), program);
  assert.equal(await holdProgram(program, { folder, env: {}, mayBeOverwritten: false }), program);
  assert.deepEqual(readdirSync(folder), []);
});
