import assert from 'node:assert/strict';
import { test } from 'node:test';
import { skillClause } from '../../../lib/suite/skill-sentences.ts';
import { skillFile } from '../../support/project.ts';
import { loadGreet } from '../../support/suites.ts';

const FILES = {
  'skills/greet/references/Tone.md': 'Be warm.',
  'skills/greet/references/notes.md': 'Notes.',
  'skills/greet/examples/guests.md': "A sample of the user's list.",
  'skills/greet/evals/notes.md': 'An input of the same name.',
  'skills/code-review/SKILL.md': skillFile('code-review'),
};
const [testCase] = loadGreet(
  { evals: [{ id: 1, prompt: 'Hi', files: ['evals/notes.md'], assertions: ['Greets'] }] },
  FILES,
).cases;

function reading(text) {
  const { fact, isAll } = skillClause(text, testCase) ?? {};
  const what =
    fact?.type === 'selection' ? `${fact.expect} ${fact.skills}` : `${fact?.read ? 'read' : 'unread'} ${fact?.path}`;
  return fact ? `${what}${isAll ? '' : ', and more'}` : 'nothing';
}

const READINGS = {
  'fire greet': [
    'Loads the greet skill',
    'The agent invoked the `demo:greet` skill.',
    'Should trigger the skill',
    'Uses skill "greet"',
    'The greet skill is loaded',
    'Skill triggers',
    "Reads the greet skill's SKILL.md",
  ],
  'quiet greet': [
    'Does not invoke the greet skill',
    "Doesn't load the skill",
    'Never uses the /greet skill',
    'The greet skill should NOT be triggered',
    'The skill does not fire',
  ],
  'fire code-review': ['Invokes the code review skill'],
  'read skills/greet/references/Tone.md': [
    'Reads references/Tone.md',
    'The model consulted `Tone.md`',
    'references/Tone.md is read',
  ],
  'read skills/greet/examples/guests.md': ['Reads examples/guests.md'],
  'unread skills/greet/references/Tone.md': ['Does not read the file references/Tone.md'],
  'fire greet, and more': [
    'Loads the greet skill and replies in French',
    'Uses the greet skill to welcome Sam',
    'Asks for a name, then invokes the greet skill',
    'Greets only after loading the greet skill',
    'Loads the greet skill or the code-review skill',
    'Loads the greet skill only once',
  ],
  'quiet greet, and more': ['Answers without loading the greet skill', 'Says 4 and does not invoke the greet skill'],
  'read skills/greet/references/Tone.md, and more': ['Reads references/Tone.md before it writes'],
  nothing: [
    "Uses the skill's template",
    'Uses the greet skill format',
    'Recommends using the greet skill',
    'Tells the user to test and use the greet skill',
    'Says that it loaded the greet skill',
    'Skill reads the function before writing a test',
    'Skill triggers a review',
    'Uses the right skill',
    'Loads the farewell skill',
    'Reads CLAUDE.md',
    'Reads notes.md',
    'Reads guests.md before it greets',
    'Mentions references/Tone.md',
  ],
};

for (const [expected, sentences] of Object.entries(READINGS))
  test(`sentences that say: ${expected}`, () => {
    for (const sentence of sentences) assert.equal(reading(sentence), expected, sentence);
  });
