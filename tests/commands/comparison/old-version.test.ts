import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { demoPlugin, project, write } from '../../support/project.ts';
import { BROKEN, commit, git, OBEDIENT, tests } from '../../support/versions.ts';

const codes = ({ warnings }) => warnings.map(({ code }) => code);
const oldCommit = ({ provenance }) => provenance.targets.find(({ arm }) => arm === 'old').git_revision;

/** A branch that edits only the README, while main fixes the skill. */
function leftBehind() {
  const cwd = commit(project(demoPlugin({ ...BROKEN, ...tests('greet', 2) })));
  const fork = git(cwd, 'rev-parse', 'HEAD');
  commit(write(cwd, demoPlugin()));
  git(cwd, 'tag', 'v2');
  git(cwd, 'checkout', '-qb', 'docs', fork);
  return { cwd: commit(write(cwd, { 'README.md': 'Hello.' })), fork, tip: git(cwd, 'rev-parse', 'main') };
}

test('a branch that has moved on means the commit where ours left it, and a tag or a commit means itself', async () => {
  const { cwd, fork, tip } = leftBehind();
  const against = (ref) => evaluate(cwd, script(OBEDIENT), ['--against', ref]);
  const { code, card, text } = await against('main');
  assert.deepEqual([code, card.comparison.verdict, oldCommit(card)], [0, 'unchanged', fork]);
  assert.match(text, new RegExp(`main has moved on, so the old version is ${fork.slice(0, 8)}`));
  for (const ref of ['v2', tip, 'main~0']) {
    const exact = await against(ref);
    assert.deepEqual([oldCommit(exact.card), codes(exact.card)], [tip, []]);
  }
  git(cwd, 'merge', '-q', '--no-commit', '--no-ff', 'main');
  assert.equal(oldCommit((await against('main')).card), tip, 'an unfinished merge has caught up');
});

test('a shallow clone that lacks that commit says how to get it', async () => {
  const { cwd: origin } = leftBehind();
  git(origin, 'clone', '-q', '--depth=1', '--no-single-branch', `file://${origin}`, '../clone');
  const plan = () => lab(['evaluate', '--dry-run', '--against', 'origin/main'], { cwd: join(origin, '../clone') });
  const { code, text } = await plan();
  assert.equal(code, 3);
  assert.match(text, /This clone is shallow.*git fetch --unshallow/s);
  git(join(origin, '../clone'), 'fetch', '-q', '--unshallow');
  assert.equal((await plan()).code, 0);
});
