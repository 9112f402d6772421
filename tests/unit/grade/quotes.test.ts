import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bash, criterion, grade, PLUGIN, storedTrial } from '../../support/grading.ts';

const RULE = 'Always greet the reader with a hearty Ahoy.';
const trial = () =>
  storedTrial({
    skill: `# Greet\n\n${RULE}\nEnd with: Fair winds to you.\nRun npm test --silent.`,
    script: '# Counts the sails.\nprint("Every sail is set.")',
    steps: [
      bash(`python3 ${PLUGIN}/check.py`, 'Every sail is set.'),
      bash(`cat ${PLUGIN}/check.py && npm test`, '# Counts the sails.\nprint("Every sail is set.")'),
      bash('cat notes.txt; cat copy.md', `The input says that the ship sails at dawn.\n${RULE}`),
      bash('npm test --silent', '14 tests passed, none failed'),
      'Hello there, Sam. Fair winds to you.',
    ],
    files: {
      'out.txt': 'Sam',
      'notes.txt': { content: 'The input says that the ship sails at dawn.', change: 'same' },
    },
    answers: [{ question: 'Which tone?', answer: 'Warm and rather salty' }],
  });
const INVENTED = 'Shiver me timbers';
const quoting = (...quotes) => ({ quotes });
const absence = (...quotes) => ({ basis: 'absence', quotes });

for (const [name, replies, expected] of [
  ['a true quote', [quoting('Hello there, Sam')], 'verified'],
  ['the output of a test run', [quoting('14 tests passed')], 'verified'],
  ['a command that the skill names', [quoting('npm test --silent')], 'verified'],
  ['words that the skill prescribes and the model said', [quoting('Fair winds to you')], 'verified'],
  ["what the skill's script printed as it ran", [quoting('Every sail is set')], 'verified'],
  ["the script's source, though a tool printed it", [quoting('Counts the sails')], 'unverified'],
  ['our label', [quoting('File created: out.txt')], 'verified'],
  ['our label with its marks and text', [quoting('=== File created: out.txt ===\nSam')], 'verified'],
  ["an input's label", [quoting('Input file, unchanged: notes.txt')], 'verified'],
  ['the label of another file', [quoting('File created: other.txt')], 'unverified'],
  ['the label of a reply', [quoting('Reply')], 'unverified'],
  ["an input's content, though a tool printed it", [quoting('the ship sails at dawn')], 'unverified'],
  ["the skill's words, though a tool printed them", [quoting(RULE)], 'unverified'],
  ["the user's answer", [quoting('Warm and rather salty')], 'unverified'],
  ['a short true quote', [quoting('Sam')], 'verified'],
  ['a word that a short step happens to hold, beside an invented quote', [quoting('test', INVENTED)], 'unverified'],
  ['absence', [absence()], 'absence'],
  ['absence beside an invented quote', [absence(INVENTED)], 'unverified'],
  ['absence beside a true and an invented quote', [absence('Hello there, Sam', INVENTED)], 'unverified'],
  ['absence on the second asking', [quoting(INVENTED), absence()], 'unverified'],
  ['a true quote on the second asking', [absence(INVENTED), quoting('Hello there, Sam')], 'verified'],
  ['any letter case', [{ id: 'C1', result: 'Pass', basis: 'Quote', quotes: ['Hello there, Sam'] }], 'verified'],
]) {
  test(`a pass on ${name}: ${expected}`, async () => {
    const { verdicts } = await grade(trial(), [criterion('Is good')], (_, call) => replies[call - 1] ?? replies[0]);
    const [{ result, unverified, absence }] = verdicts;
    assert.deepEqual([result, unverified ? 'unverified' : absence ? 'absence' : 'verified'], ['pass', expected]);
  });
}

const SKILL_DIR = `${PLUGIN}/skills/greet`;
const usingSkill = [
  "I'll use the greet skill.",
  { tool: 'Skill', input: { skill: 'demo:greet' }, output: 'Launching skill: demo:greet' },
  { tool: 'Read', input: { file_path: `${SKILL_DIR}/SKILL.md` }, output: `1\t${RULE}` },
  bash(`cd ${SKILL_DIR} && cat SKILL.md 2>/dev/null | head -20`, RULE),
  bash(`cat -n "${SKILL_DIR}/SKILL.md" && npm test`, `     1\t${RULE}\n3 passed`),
  bash(`python3 ${SKILL_DIR}/scripts/check.py`, 'All is well.'),
  { tool: 'Agent', input: { subagent_type: 'demo:reviewer' }, output: 'Fine.' },
  'Ahoy.',
];
const unaided = [
  bash('npm test', '3 passed'),
  bash('python3 check.py', 'All is well.'),
  { tool: 'Agent', input: { subagent_type: 'reviewer' }, output: 'Fine.' },
  'Ahoy.',
];
const seenOf = async (steps, grader) =>
  (await grade(storedTrial({ steps, skill: `${RULE}\nAll is well.` }), [grader])).calls[0].evidence;

for (const source of ['output', 'trace']) {
  test(`the same work looks the same in both arms, in the source ${source}`, async () => {
    const grader = criterion('Greets', { source });
    assert.equal(await seenOf(usingSkill, grader), await seenOf(unaided, grader));
  });
}

test('a criterion on the trace that asks about a skill sees the call, and none of its text or path', async () => {
  const seen = await seenOf(usingSkill, criterion('Invokes the greet skill', { source: 'trace' }));
  assert.match(seen, /Skill \{"skill":"demo:greet"\}/);
  assert.doesNotMatch(seen, /hearty|scratch/);
});
