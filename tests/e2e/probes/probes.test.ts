import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { byListing, byPrompt, call, entry } from '../../support/probes.ts';
import { demoPlugin, project, skillFile, temporaryFolder, under } from '../../support/project.ts';

const causesOf = ({ routing }) =>
  Object.fromEntries(routing.misses.map(({ prompt, causes: [{ cause, chosen }] }) => [prompt, [cause, chosen]]));
const requestsFor = (model, prompt) => model.agentRequests.filter((request) => request.prompt === prompt).length;

test('a probe stops at its skill, no skill runs, and each miss is put down to what the model did', async (t) => {
  const marker = join(temporaryFolder(), 'ran');
  const question = { question: 'Whom?', header: 'Who', multiSelect: false, options: ['Ann', 'Bo'] };
  question.options = question.options.map((label) => ({ label, description: label }));
  const glob = { tool: 'Glob', input: { pattern: '*' } };
  const bundled = ({ skills }) => call(Object.keys(skills).find((name) => !name.includes(':')));
  const replies = {
    first: call('demo:greet'),
    bare: call('greet'),
    looks: [glob, call('demo:greet')],
    detour: [call('demo:part'), call('demo:greet')],
    sibling: call('demo:part'),
    bundled,
    alone: 'Hello, friend.',
    asks: { tool: 'AskUserQuestion', input: { questions: [question] } },
    'asks in words': 'Whom shall I greet?',
    busy: Array(9).fill(glob),
  };
  const root = project(
    demoPlugin({
      'skills/greet/SKILL.md': skillFile('greet', { body: `SECRET-BODY !\`touch '${marker}'\`` }),
      'skills/part/SKILL.md': skillFile('part', { body: 'SECRET-BODY' }),
      'evals/routing.json': { cases: [entry('greet', Object.keys(replies)), entry(null, ['quiet', 'loud'])] },
    }),
  );
  const model = await scriptedModel(t, { agent: byPrompt({ ...replies, loud: call('demo:part') }) });
  const { card, code } = await evaluate(root, model, ['--runs', '1', '--trust-plugin']);

  const {
    bundled: [cause, winner],
    ...causes
  } = causesOf(card);
  assert.equal(cause, 'bundled-won');
  assert.ok(winner in model.agentRequests[0].skills);
  assert.deepEqual(causes, {
    sibling: ['sibling-won', 'part'],
    alone: ['answered-alone', null],
    asks: ['asked-first', null],
    'asks in words': ['asked-first', null],
    busy: ['turn-cap', null],
    loud: ['false-match', 'part'],
  });
  assert.deepEqual(card.routing.late.map(({ prompt, position, after }) => [prompt, position, after]).sort(), [
    ['detour', 1, ['part']],
    ['looks', 1, []],
  ]);
  assert.deepEqual(
    ['first', 'bare', 'loud', 'looks', 'busy'].map((prompt) => requestsFor(model, prompt)),
    [1, 1, 1, 2, 5],
  );
  assert.ok(model.agentRequests.every(({ text }) => !text.includes('SECRET-BODY')));
  assert.equal(existsSync(marker), false);
  assert.deepEqual([card.routing.passed, card.routing.failed, card.routing.unmeasured, code], [5, 7, 0, 2]);
  assert.equal(card.routing.skills.find(({ skill }) => skill === 'greet').recall.rate, 0.4);

  const again = await lab(['evaluate', '--runs', '1', '--verbose'], { cwd: root, model });
  assert.match(again.text, /12 reused/);
  assert.match(again.text, /Expected greet: its sibling part won\. - greet-en-\d+: "sibling" \(1 of 1\)/);
});

test('a description that never reached the model is named as the cause', async (t) => {
  const skills = {
    broken: '\n---\nname: broken\ndescription: Use when asked to mend.\n---\nBody.\n',
    long: skillFile('long', { description: `${'Use it often. '.repeat(120)}Stretch.` }),
    commented: skillFile('commented', { description: 'Use for issue #12 and for remarks.' }),
    dashed: skillFile('dashed', { description: 'Use it --- and use it often.' }),
    secret: skillFile('secret', { extra: 'disable-model-invocation: true' }),
  };
  const root = project(
    demoPlugin({
      ...Object.fromEntries(Object.entries(skills).map(([name, text]) => [`skills/${name}/SKILL.md`, text])),
      'evals/routing.json': { cases: Object.keys(skills).map((name) => entry(name, [name])) },
    }),
  );
  // A model that guesses a hidden skill's name is refused by Claude Code, so the skill has not fired.
  const model = await scriptedModel(t, { agent: byPrompt({ secret: call('demo:secret') }) });
  const { card, stderr } = await evaluate(root, model, ['--runs', '1', '--keep-going']);
  assert.deepEqual(causesOf(card), {
    broken: ['not-listed', null],
    long: ['description-cut', null],
    commented: ['description-cut', null],
    dashed: ['description-cut', null],
    secret: ['hidden', null],
  });
  assert.match(stderr, /secret has `disable-model-invocation`/);
});

test('a crowd that pushes the description out of the listing is shown beside the rate alone', async (t) => {
  const description = 'Use it to greet.'.repeat(30);
  const filler = (index) => [
    `skills/a${index}/SKILL.md`,
    skillFile(`a${index}`, { description: 'Files. '.repeat(60) }),
  ];
  const root = project({
    ...under(
      'demo',
      demoPlugin({
        'skills/greet/SKILL.md': skillFile('greet', { description }),
        'evals/routing.json': { cases: [entry('greet', ['greet my aunt'])] },
      }),
    ),
    ...under('crowd', { '.claude-plugin/plugin.json': { name: 'crowd' } }),
    ...under('crowd', Object.fromEntries(Array.from({ length: 150 }, (_, index) => filler(index)))),
  });
  const model = await scriptedModel(t, { agent: byListing });
  const args = ['demo', '--runs', '1', '--model', 'haiku', '--alongside', 'crowd'];
  const { card } = await evaluate(root, model, args);
  assert.deepEqual([card.routing.crowding.alone.rate, card.routing.crowding.crowded.rate], [1, 0]);
  assert.deepEqual(causesOf(card), { 'greet my aunt': ['description-dropped', null] });
  assert.deepEqual(model.agentRequests.map(({ skills }) => skills['demo:greet']).sort(), ['', description]);
  const { text } = await lab(['evaluate', ...args], { cwd: root, model });
  assert.match(text, /right 100% of the time alone, and 0% beside the other plugins/);
});

test('the results are the same at -j 1 and -j 10', async (t) => {
  const cases = [
    entry('greet', { en: ['greet Ann', 'welcome Bo'], de: ['begrüße Ann', 'greet Bo, bitte'] }),
    entry(null, ['sum up']),
  ];
  const root = project(demoPlugin({ 'evals/routing.json': { cases } }));
  const model = await scriptedModel(t, { agent: byListing });
  const serial = await evaluate(root, model, ['--runs', '1', '-j', '1']);
  const parallel = await evaluate(root, model, ['--runs', '1', '-j', '10', '--fresh']);
  assert.equal(model.agentRequests.length, 10);
  assert.deepEqual(parallel.card.routing, serial.card.routing);
  assert.deepEqual([serial.card.routing.passed, serial.card.routing.twins.length], [3, 2]);
});

test('an outage is neither a miss nor a passed negative, and a slash command is no probe', async (t) => {
  const cases = [entry('greet', ['greet Ann', '/greet Bo']), entry(null, ['sum up'])];
  const root = project(demoPlugin({ 'evals/routing.json': { cases } }));
  const model = await scriptedModel(t, { agent: () => ({ error: { status: 401 } }) });
  const { card, code, cases: named } = await evaluate(root, model, ['--runs', '1']);
  const { passed, failed, unmeasured, overall, misses, confusion } = card.routing;
  assert.deepEqual([passed, failed, unmeasured, overall.rate, misses, confusion, code], [0, 0, 3, null, [], [], 4]);
  assert.match(named['greet-en-2'].reason, /begins with \/greet/);
  assert.ok(model.agentRequests.every(({ text }) => !text.includes('Ahoy')));
});
