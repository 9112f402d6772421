import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../../../scripts/harness.ts';
import { converse } from '../../support/history.ts';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, steps, verdicts } from '../../support/model.ts';
import { demoPlugin, project, read, write } from '../../support/project.ts';
import { actor, readTool } from '../../support/session.ts';

const RULE = 'Use the title that the guest list gives.';

test('a conversation is captured with no permission prompt, fails as a case, is improved, and passes', async (t) => {
  const cwd = project(demoPlugin({ 'guests.csv': 'name,title\nSam,Captain\n', 'skills/greet/ranks.md': 'Ranks.' }));
  const greeter = steps(
    ({ skills }) => (skills['demo:greet'] ? { tool: 'Skill', input: { skill: 'demo:greet' } } : 'Hello.'),
    (request) => readTool(join(request.cwd, 'guests.csv')),
    ({ text, toolResults }) => `Ahoy, ${text.includes(RULE) ? /Sam,(\w+)/.exec(toolResults[1])?.[1] : 'dear'} Sam.`,
    'Sorry. Ahoy, Captain Sam.',
  );
  const ask = (question) => {
    const options = ['Yes', 'No'].map((label) => ({ label, description: label }));
    return {
      tool: 'AskUserQuestion',
      input: { questions: [{ question, header: 'Run', multiSelect: false, options }] },
    };
  };
  const claude = actor(function* ({ run }) {
    const values = { name: 'uses-title', expect: 'Sam is called Captain', flags: '' };
    const listed = yield run(/ capture .*--dry-run/, values);
    assert.match(
      listed,
      /1\. Greet the first guest\n {2}2\. No, Sam is a captain\n\n[\s\S]*guests\.csv[\s\S]*Nothing was written/,
    );
    const written = yield run(/<flags>$/, { ...values, flags: '--to 1' });
    const [, rest] = /skill-lab evaluate (.*)$/.exec(written.trim());
    yield run(/evaluate.*--dry-run/, { case: rest });
    yield ask('Run the case?');
    return yield run(/--runs 1$/, { case: rest }, { timeout: 600000 });
  });
  const model = await scriptedModel(t, {
    agent(request) {
      if (request.schema)
        return { json: { edits: [{ file: 'SKILL.md', old: '"Ahoy".', new: `"Ahoy". ${RULE}` }], explanation: 'Why.' } };
      return request.text.includes('# Capture a conversation') ? claude.respond(request) : greeter(request);
    },
    judge: (judged) => verdicts(judged, () => (judged.evidence.includes('Ahoy, Captain Sam') ? 'PASS' : 'FAIL')),
  });
  const messages = ['Greet the first guest', 'No, Sam is a captain', '/plugin-curator:capture'];
  const { prompts, reply } = await converse(messages, {
    cwd,
    model,
    args: ['--plugin-dir', cwd, '--plugin-dir', ROOT],
  });
  claude.check();
  assert.deepEqual([prompts, claude.unused()], [[], []]);
  assert.match(reply, /^uses-title: .* FAIL /m);
  assert.match(reply, /No trial read skills\/greet\/ranks\.md\./);
  assert.doesNotMatch(reply, /passed in no trial/);

  // The case has its own copy of the file.
  write(cwd, { 'guests.csv': 'name,title\nSam,Cook\n' });
  const improved = await lab(['improve', 'greet', '--runs', '1', '--apply', '--json'], { cwd, model });
  assert.equal(improved.json.verdict, 'inconclusive', improved.text);
  assert.ok(read(cwd, 'skills/greet/SKILL.md').includes(RULE));
  const { code, card } = await evaluate(cwd, model, ['evals/uses-title', '--runs', '1']);
  assert.deepEqual([code, card.cases[0].verdict, card.warnings], [0, 'PASS', []]);
});
