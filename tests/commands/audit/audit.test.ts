import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { lab } from '../../support/in-process.ts';
import { demoPlugin, project, read, skillFile, under, write } from '../../support/project.ts';

const SHORT = skillFile('greet', {
  description: 'Writes a greeting. Use when asked to greet someone.',
  body: 'Begin with "Ahoy", then the name.\n\n<!-- Check the spelling twice. -->',
});
const filler = (count) => Array.from({ length: count }, (_, index) => `Line ${index}.`).join('\n');
const statuses = ({ criteria }) => Object.fromEntries(criteria.map((each) => [each.criterion_id, each.status]));
const byId = (card) => Object.fromEntries(card.subjects.map((each) => [each.id, statuses(each)]));

function assertHas(actual, expected) {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, actual[key]])), expected);
}

/** Audits `greet`, and gives a function that folds judgements into that audit. */
async function auditGreet(cwd, ...flags) {
  const card = (await lab(['audit', 'greet', '--json', ...flags], { cwd })).json;
  const dir = `.skill-lab/audits/${card.audit_id}`;
  const fold = (judgements) => {
    const all = judgements.map((each) => ({ subject: 'demo:greet', reason: 'Scripted.', ...each }));
    write(cwd, { [`${dir}/skill-lab-judgements.json`]: { judgements: all } });
    return lab(['audit', '--fold', dir, '--json'], { cwd });
  };
  const open = card.subjects[0].criteria.filter(({ status }) => status === 'open');
  const allMet = open.map(({ criterion_id }) => ({ criterion_id, status: 'met', quotes: ['begin with “ahoy”'] }));
  return { card, dir, fold, allMet };
}

test('a short, good skill has no score until it is judged, and is a stub only in house style', async () => {
  const cwd = project(demoPlugin({ 'skills/greet/SKILL.md': SHORT }));
  const plain = await auditGreet(cwd);
  assertHas(plain.card, { complete: false, overall_score: null, actions: [] });
  const judged = await plain.fold(plain.allMet);
  assert.equal(judged.code, 0);
  assertHas(judged.json.subjects[0], { points: 8, out_of: 8, rating: 'complete' });
  assert.deepEqual(JSON.parse(read(cwd, plain.dir, 'scorecard.json')), judged.json);
  assert.equal(judged.json.subjects[0].criteria[1].evidence[0].line, 6);

  const house = await auditGreet(cwd, '--preset', 'house-style');
  assertHas((await house.fold(house.allMet)).json.subjects[0], { points: 6, out_of: 11, rating: 'stub' });
  assert.equal(existsSync(join(cwd, '.skill-lab/runs')), false);
});

test('code totals the judgements, and ranks the actions', async () => {
  const { fold, allMet } = await auditGreet(project(demoPlugin({ 'skills/greet/SKILL.md': SHORT })));
  await fold(allMet);
  const { json } = await fold([
    { criterion_id: 'tool-links', status: 'n/a' },
    { criterion_id: 'checkable', status: 'missing' },
    { criterion_id: 'description', status: 'partly', quotes: ['Writes a greeting'], fix: 'Name the tone.' },
  ]);
  assertHas(json.subjects[0], { points: 5.5, out_of: 7, rating: 'needs-work' });
  assert.equal(json.overall_score, 5.5 / 7);
  assert.deepEqual(
    json.actions.map(({ criterion_id, line, fix }) => [criterion_id, line, fix]),
    [
      ['description', 3, 'Name the tone.'],
      ['checkable', null, 'End each step with what it must have produced.'],
    ],
  );
});

test('a judgement counts only with real quotes, on a file that has not changed', async () => {
  const cwd = project(demoPlugin({ 'skills/greet/SKILL.md': SHORT, 'skills/greet/tone.md': 'Be warm.' }));
  const { fold } = await auditGreet(cwd);
  const result = await fold([
    { criterion_id: 'steps', status: 'met', quotes: ['Begin with', 'First, bow'] },
    { criterion_id: 'checkable', status: 'met', quotes: ['Check the spelling twice'] },
    { criterion_id: 'output', status: 'met' },
    { criterion_id: 'argument-hint', status: 'met', quotes: ['Ahoy'] },
    { criterion_id: 'description', status: 'missing', subject: 'demo:other' },
    { criterion_id: 'self-contained', status: 'met', quotes: ['Be warm'] },
  ]);
  assert.equal(result.code, 3);
  assertHas(byId(result.json)['demo:greet'], {
    steps: 'open',
    checkable: 'open',
    output: 'open',
    'argument-hint': 'n/a',
    description: 'open',
    'self-contained': 'met',
  });
  for (const cause of [
    /judgements.json:3 .*"First, bow" is not in/,
    /needs a quote/,
    /not a criterion to judge/,
    /no such subject/,
  ])
    assert.match(result.text, cause);

  assert.match((await fold([{ criterion_id: 'steps', status: 'fine' }])).text, /`judgements\[0\].status` is "fine"/);
  write(cwd, { 'skills/greet/tone.md': 'Be cold.' });
  assert.match(
    (await fold([{ criterion_id: 'steps', status: 'missing' }])).text,
    /tone.md has changed since the audit/,
  );
});

test('the mechanical checks of a skill', async () => {
  const skills = {
    vague: { description: 'Helps with the data.', body: 'Use $ARGUMENTS. Read /Users/alice/notes.md.' },
    twin: { description: 'Helps with the data.', extra: 'argument-hint: a file', body: '<!--\n1. Hidden\n-->' },
    russian: {
      description: 'Пишет отчёт, когда просят.',
      extra: 'argument-hint: [файл]',
      body: 'Открой /home/user/x.',
    },
    commented: { body: `${filler(30)}\n<!--\n${filler(100)}\n-->\n\`\`\`\n## Rules\nx\n\`\`\`` },
    fifty: { body: filler(45) },
    hundred: { body: `1. Run Playwright.\n## Anti-patterns\nNone.\n## Output\nA table.\n${filler(90)}` },
    long: { body: filler(496) },
    bootstrap: { extra: 'bootstrap-phase: later', body: 'Write `docs/qa/_sections/demo.md`.' },
  };
  const files = Object.entries(skills).map(([name, each]) => [`skills/${name}/SKILL.md`, skillFile(name, each)]);
  const windows = {
    'skills/windows/SKILL.md': `\uFEFF${skillFile('windows', skills.hundred).replaceAll('\n', '\r\n')}`,
  };
  const cwd = project(demoPlugin({ ...Object.fromEntries(files), ...windows }));
  const plain = byId((await lab(['audit', 'all', '--json'], { cwd })).json);
  assertHas(plain['demo:vague'], {
    description: 'partly',
    'argument-hint': 'missing',
    'private-references': 'missing',
    distinct: 'missing',
    length: undefined,
  });
  assertHas(plain['demo:twin'], { 'argument-hint': 'partly', steps: 'missing' });
  assertHas(plain['demo:russian'], { description: 'open', 'argument-hint': 'open', 'private-references': 'open' });
  assertHas(plain['demo:bootstrap'], { 'bootstrap-phase': undefined, 'rules-section': undefined });

  const card = (await lab(['audit', 'all', '--preset', 'house-style', '--json'], { cwd })).json;
  const house = byId(card);
  assertHas(house['demo:commented'], { length: 'missing', 'rules-section': 'missing', steps: 'missing' });
  assertHas(house['demo:hundred'], { length: 'met', 'rules-section': 'open', steps: 'open', output: 'open' });
  assert.deepEqual(house['demo:windows'], house['demo:hundred']);
  assert.deepEqual([house['demo:fifty'].length, house['demo:long'].length], ['partly', 'partly']);
  assertHas(house['demo:bootstrap'], { 'bootstrap-phase': 'partly', 'bootstrap-fragment': 'open' });
  const links = card.subjects
    .find(({ id }) => id === 'demo:hundred')
    .criteria.find((each) => each.criterion_id === 'tool-links');
  assert.deepEqual([links.observed, links.evidence[0].line], ['Not linked at first mention: Playwright.', 6]);
});

test('the mechanical checks of an agent', async () => {
  const principles = (count) => `## Principles\n${'- **Name.** Text.\n'.repeat(count)}`;
  const table = '\n| a | b |\n|---|---|\n| 1 | 2 |\n';
  const whole = `You own it.\n## Pre-Flight\n### Read\nCLAUDE.md, .claude/CLAUDE.md and the rules\n## Decision Checkpoints${table}## Collaboration${table}${principles(5)}${filler(140)}`;
  const thin = `Owns it.\n## Pre-flight\nRead .claude/CLAUDE.md\n## Collaboration\nAsk around.\n${principles(4)}`;
  const cwd = project({
    '.claude/agents/cto.md': skillFile('cto', { extra: 'model: opus', body: whole }),
    '.claude/agents/tester.md': skillFile('tester', { extra: 'model: opus', body: thin }),
    '.claude/skills/greet/SKILL.md': SHORT,
  });
  const house = byId(
    (await lab(['audit', 'all', '--kind', 'agent', '--preset', 'house-style', '--json'], { cwd })).json,
  );
  assert.deepEqual(Object.keys(house), ['cto', 'tester']);
  assert.equal(Object.keys(house.cto).length, 1 + 15);
  const ids = ['length', 'ownership', 'pre-flight', 'checkpoints', 'collaboration', 'principles', 'model'];
  assert.deepEqual(
    [house.cto, house.tester].map((each) => ids.map((id) => each[id]).join(' ')),
    ['met open met met met open met', 'missing missing partly missing partly partly missing'],
  );
  assert.deepEqual((await lab(['audit', 'tester', '--json'], { cwd })).json.actions, []);
});

test('a file that Claude Code would not load fails the gate, and comes first', async () => {
  const cwd = project(demoPlugin({ 'skills/late/SKILL.md': `\n${skillFile('late')}` }));
  const { code, json } = await lab(['audit', 'all', '--json'], { cwd });
  assert.equal(code, 2);
  assert.deepEqual(
    json.subjects.map(({ rating }) => rating),
    [null, 'broken'],
  );
  assertHas(json.actions[0], { subject: 'demo:late', criterion_id: 'loads' });

  write(cwd, { '.claude-plugin/plugin.json': '{"name": "demo",}' });
  assert.match((await lab(['audit', 'greet'], { cwd })).text, /greet: broken.*refuses the whole plugin/);
});

test('a name that is unknown or shared gets a clear message', async () => {
  const cwd = project({ ...under('a', demoPlugin()), ...under('b', demoPlugin({}, { name: 'other' })), 'empty/x': '' });
  for (const [word, message] of [
    ['gret', /no skill or agent "gret".*Did you mean "greet"/],
    ['greet', /Several have the name "greet".*a\/skills\/greet\/SKILL.md, b\//],
    ['empty/', /no skill or agent here/],
  ]) {
    const { code, text } = await lab(['audit', word], { cwd });
    assert.equal(code, 3);
    assert.match(text, message);
  }
  assert.match((await lab(['audit', 'other:greet'], { cwd })).stdout, /^skill other:greet\nb\/skills/);
});
