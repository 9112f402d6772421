import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { awaitedQuestion } from '../../../lib/llm/plain-questions.ts';
import { Interview, keyFor } from '../../../lib/llm/questions.ts';

test('a reply that only asks is waiting for an answer', () => {
  for (const [reply, question] of [
    ['Which file do you mean?', 'Which file do you mean?'],
    ['Sure! Which file do you mean?', 'Which file do you mean?'],
    [
      'I have a few questions:\n\n1. **Who is it for?**\n2. How long?\n\nThen I will draft it.',
      'Who is it for? How long?',
    ],
    ['Before I start, which database is it?', 'Before I start, which database is it?'],
    ['Which format?\n- JSON\n- YAML', 'Which format?'],
    ['Who will read it? (For example, new users.)', 'Who will read it?'],
    ['Сначала один вопрос:\nДля кого этот текст?', 'Для кого этот текст?'],
    ['どのファイルですか？', 'どのファイルですか？'],
  ])
    assert.equal(awaitedQuestion(reply, []), question, reply);
});

test('finished work is not waiting, however it closes', () => {
  for (const reply of [
    '',
    'Anything else?',
    'The capital is Sydney. Anything else?',
    'Sydney. Which other capital would you like?',
    'Done! Want me to add tests?',
    'I renamed the function.\n\nShould I also update the docs?',
    'Why does it fail? The cache is stale.',
    'Here are five interview questions:\n1. Why us?\n2. Why now?',
    'Here are some questions for the candidate:\n1. Why us?\n2. Why now?',
    'Here is the subject line:\n\nReady for spring?',
    '```js\nconst a = b ?\n```',
    '> To be, or not to be?',
    `Before I list them, a note.\n${'A finding that matters. '.repeat(40)}\nWhich should I fix?`,
  ])
    assert.equal(awaitedQuestion(reply, []), null, reply);
});

test('statements stay finished work under any closing offer', () => {
  const work = fc.array(fc.constantFrom('The total is 4.', 'It fails on line 3.', '- Fixed the parser', '## Result'), {
    minLength: 1,
  });
  const offer = fc.constantFrom('Anything else?', 'Shall I go on?', 'Would you like a table?', 'Что-нибудь ещё?');
  const holds = (lines, gap, end) => awaitedQuestion([...lines, end].join(gap), []) === null;
  fc.assert(fc.property(work, fc.constantFrom('\n', '\n\n'), offer, holds), { seed: 8 });
});

test('the longest key that starts at a word wins', () => {
  const answers = { name: 'a', 'File name?': 'b', '*': 'c', ファイル: 'd' };
  const questions = ['What NAME?', 'Which file-name?', 'Rename it?', 'どのファイルですか？'];
  assert.deepEqual(
    questions.map((each) => keyFor(each, answers)),
    ['name', 'File name?', '*', 'ファイル'],
  );
  assert.equal(keyFor('Rename it?', { name: 'a' }), undefined);
});

test('a reply gets the answers that the case has, and a catch-all takes up one offer at most', () => {
  const reply = (answers, text) => new Interview(answers).answerReply(text);
  assert.equal(reply({ 'apply the fix': 'No' }, 'The bug is on line 3.\n\nShall I apply the fix?'), 'No');
  assert.equal(reply({ who: 'Ada', long: 'A page' }, '1. Who for?\n2. How long?'), 'Who for? Ada\nHow long? A page');
  assert.equal(reply({ '*': 'You choose.' }, 'Which one?'), 'You choose.');
  assert.equal(reply({ '*': 'You choose.' }, 'It is written. Anything else?'), null);
  const interview = new Interview({ '*': 'You choose.' });
  const offers = ['It is written. Want more?', 'Added. Want more still?'];
  assert.deepEqual(
    offers.map((offer) => interview.answerReply(offer)),
    ['You choose.', null],
  );
  assert.deepEqual(interview.turnEndings([...offers, 'A later turn.']), [offers.join('\n\n'), 'A later turn.']);
});
