// first-harness-trials.json holds records that release 111f8e8 wrote, with the real Claude Code and a scripted model.
// Only the files of `.git` have been left out.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { staleReason } from '../../../lib/hosts/claude/stale.ts';

const stored = JSON.parse(readFileSync(new URL('first-harness-trials.json', import.meta.url), 'utf8'));

function reasonFor(name, { rules = ['Bash'], action = {}, ...circumstances } = {}, fields = {}) {
  const { trial, objects } = stored[name];
  const read = (hash) => Buffer.from(objects[hash]);
  return staleReason(
    { ...trial, ...fields },
    { read, planned: { grants: { rules }, case: { action } }, hasVariables: true, ...circumstances },
  );
}

const STALE = {
  'git-add': /git's way/,
  'git-status': /git's way/,
  'git-config': /git's way/,
  'dot-folder': /refused ordinary work/,
  'home-write': /refused ordinary work/,
  'data-write': /refused ordinary work/,
  'fixed-path': /refused a stored trial a file/,
  bwrap: /sandbox failed/,
  'redacted-reply': /redacted/,
  'redacted-file': /redacted/,
  offer: /after it had finished/,
};

test('a trial that met something that is handled differently today is stale', () => {
  for (const [name, reason] of Object.entries(STALE)) assert.match(reasonFor(name) ?? '', reason, name);
});

test('a trial that met none of it stands', () => {
  // The worktree was asked of a repository with no commit, which git itself refuses.
  for (const name of ['plain', 'git-worktree', 'refused-write', 'question', 'question-tool'])
    assert.equal(reasonFor(name), null, name);
  assert.equal(reasonFor('redacted-reply', { hasVariables: false }), null);
  assert.equal(reasonFor('dot-folder', { rules: ['Bash(git *)'] }), null);
});

test("a trial of today's harness is not examined", () => {
  for (const name of Object.keys(STALE)) assert.equal(reasonFor(name, { read: assert.fail }, { harness: 2 }), null);
});

test('a closing question that an answer for any question would have met makes a trial stale', () => {
  const [name] = Object.keys(stored).filter((each) => reasonFor(each) === null);
  const asked = { answers: [], replies: ['Zuerst muss ich etwas wissen. Welche Währung?'] };
  assert.match(reasonFor(name, { action: { answers: { '*': 'Euro' } } }, asked), /not sent an answer/);
  assert.equal(reasonFor(name, { action: { answers: { colour: 'Red' } } }, asked), null);
});
