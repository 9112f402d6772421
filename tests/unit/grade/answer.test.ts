import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { bash, criterion, grade, looksFor, storedTrial } from '../../support/grading.ts';
import { NEEDS_SHELL } from '../../support/platform.ts';
import { project } from '../../support/project.ts';

const LAST = { source: 'last_message' };
const search = (pattern, match = 'contains') => ({ type: 'regex', target: LAST, pattern, flags: '', match });
const whole = (grader) => ({ ...grader, wholeAnswer: true });
const command = (run) => ({ type: 'command', run, timeoutSeconds: 60 });
const signingOff = (answer) => storedTrial({ steps: ['Let me look.', bash('ls'), answer, bash('ls'), 'See above.'] });

test('a grader that names no source reads the whole answer', NEEDS_SHELL, async () => {
  const graders = [
    whole(search('"bug": 7')),
    whole(search('^\\{.*\\}$')),
    whole({ type: 'json_schema', target: LAST, schema: { required: ['bug'] } }),
    whole(search('bug', 'not_contains')),
    whole(search('bug', 1)),
    command('grep -q bug'),
    command('grep -q bug "$LAST_MESSAGE_FILE"'),
  ];
  const { results } = await grade(signingOff('{"bug": 7}'), graders);
  assert.deepEqual(results, ['pass', 'pass', 'pass', 'fail', 'pass', 'pass', 'fail']);
});

test('last_message is the last block alone, and says when an earlier message would have changed the result', async () => {
  const graders = [search('bug'), search('bug', 'not_contains'), search('nowhere'), criterion('Finds it', LAST)];
  const { verdicts } = await grade(signingOff('There is a bug on line 7.'), graders, looksFor('a bug on line 7'));
  assert.deepEqual(
    verdicts.map(({ result, explanation }) => [result, /earlier message/.test(explanation)]),
    [
      ['fail', true],
      ['pass', true],
      ['fail', false],
      ['fail', true],
    ],
  );
});

test("the answer begins at the case's last message, and a scripted answer does not begin another", async () => {
  const trial = storedTrial({
    steps: [
      'A long draft.',
      { user: 'No, make it shorter.' },
      'Short. Another currency?',
      { user: 'No' },
      'Understood.',
    ],
    answers: [{ question: 'Another currency?', answer: 'No' }],
  });
  const { results } = await grade(trial, [whole(search('Short')), whole(search('draft', 'not_contains'))]);
  assert.deepEqual(results, ['pass', 'pass']);
});

test('a trial that only commits is not empty', () => {
  assert.equal(storedTrial({ steps: [] }).isEmpty(), true);
  assert.equal(storedTrial({ steps: [], files: { '.git/refs/heads/main': 'abc' } }).isEmpty(), false);
});

test(
  "a command whose own script is missing is an error, and one that misses the trial's script fails",
  NEEDS_SHELL,
  async () => {
    const suite = project({ 'shared/ok.sh': '#!/bin/sh\nexit 0\n', 'shared/plain.sh': 'exit 0\n', 'a/case.yaml': '' });
    const trial = storedTrial({
      prompt: 'Write hello.sh.',
      file: join(suite, 'a/case.yaml'),
      files: { 'huge.txt': { unread: 'too large' } },
    });
    const expected = {
      '"$CASE_DIR/../shared/ok.sh"': 'pass',
      '"$CASE_DIR/../shared/gone.sh"': 'error',
      '"$CASE_DIR/../shared/plain.sh"': 'error',
      'cat "$CASE_DIR/../shared/gone.py"': 'error',
      'no-such-program': 'error',
      './check.sh': 'error',
      '! grep -q secret huge.txt': 'error',
      './hello.sh': 'fail',
      'cmp out.txt "$CASE_DIR/case.yaml"': 'fail',
    };
    const { results } = await grade(trial, Object.keys(expected).map(command));
    assert.deepEqual(results, Object.values(expected));
  },
);
