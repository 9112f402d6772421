import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { demoPlugin, project, read, skillFile, write } from '../../support/project.ts';

const SKILL = 'skills/greet/SKILL.md';
const WIDE = ['--min-delta', '-0.6'];
const fileOf = (parts) => skillFile('greet', { body: parts.join('\n\n') });

/** Each case's checks are words that the reply must hold. A word in capitals is a hard check. */
function plugin(parts, cases, files = {}) {
  const suites = Object.entries(cases).map(([name, words]) => {
    const graders = words.map((word) => ({ name: word, type: 'regex', pattern: word, hard: /^[A-Z]+$/.test(word) }));
    return [
      `evals/${name}/case.yaml`,
      { schema_version: '1.0', name, execution: { prompt: `/demo:greet ${name}` }, skill_lab: { graders } },
    ];
  });
  return project(demoPlugin({ [SKILL]: fileOf(parts), ...Object.fromEntries(suites), ...files }));
}

/** `reply` is given a test of whether the trial was shown some text. A link is a quote, a case and a check. */
function modelOf(links, reply) {
  const json = { links: links.map(([quote, name, check]) => ({ quote, case: name, check })) };
  const model = script({
    agent: (request) => (request.schema ? { json } : reply((text) => request.text.includes(text), request)),
  });
  model.count = (isQuestion) => model.agentRequests.filter(({ schema }) => Boolean(schema) === isQuestion).length;
  return model;
}

const statuses = ({ parts }) => parts.map(({ status, reason }) => reason ?? status);

test('each part gets its status, one of two twins stays, and only --apply writes the result', async () => {
  const parts = [
    'Open with ahoy.',
    'Use the name.',
    'Wish them fair winds, as sailors do.',
    'Wish fair winds.',
    'Never sign it.',
    'Think of the sea.',
    'Keep secrets.',
    'It is !`date`.',
    'Rhyme.',
  ];
  const cwd = plugin(parts, { Ann: ['ahoy', 'name', 'winds'], Bo: ['signed', 'SAFE', 'rhymes'] });
  const links = [
    [parts[0], 'Ann', 'ahoy'],
    [parts[1], 'Ann', 'name'],
    [parts[2], 'Ann', 'winds'],
    [parts[3], 'Ann', 'winds'],
    [parts[4], 'Bo', 'signed'],
    [parts[5], 'Bo', 'invented'],
    [parts[6], 'Bo', 'SAFE'],
    [parts[7], 'Ann', 'name'],
    [parts[8], 'Bo', 'rhymes'],
  ];
  const model = modelOf(
    links,
    (sees) => `name SAFE ${sees(parts[0]) && 'ahoy'} ${sees('fair winds') && 'winds'} ${sees(parts[4]) || 'signed'}`,
  );
  const trim = (...args) => lab(['trim', ...args, '--trust-plugin'], { cwd, model });

  const { json, code, text } = await trim('greet', '--json');
  assert.equal(code, 0, text);
  assert.deepEqual(statuses(json), [
    'needed',
    'redundant',
    'redundant',
    'needed',
    'harmful',
    'no-check',
    'hard-check',
    'inline-shell',
    'checks-fail',
  ]);
  const { text: first, file, line, tokens, cases, evidence, start, end } = json.parts[0];
  assert.deepEqual([first, file, line, tokens, cases], [parts[0], 'SKILL.md', 6, 4, ['Ann']]);
  assert.deepEqual(
    [evidence.check, evidence.with, evidence.without],
    ['ahoy', { passed: 5, trials: 5 }, { passed: 0, trials: 2 }],
  );
  assert.equal(json.files[file].slice(start, end), first);
  assert.ok(json.verdict === 'shorter' && json.size.after < json.size.before && json.proof.largest_loss < 0.15);
  assert.match(json.notes[0], /Dropped 1 link/);
  assert.deepEqual([read(cwd, SKILL), model.count(true)], [fileOf(parts), 1]);

  const paid = model.count(false);
  const followed = await lab(['runs', '--follow'], { cwd });
  assert.match(followed.text, /Shorter\. Without 3 parts it saves about \d+ of \d+ tokens .* on claude-sonnet/);
  assert.match(followed.text, /No check covers 1 part \(5 tokens\)\. .* skill-lab trim --resume \S+ --apply/);
  write(cwd, { [SKILL]: fileOf([...parts, 'New.']) });
  assert.equal((await trim('--resume', '--apply', '--json')).json.not_applied_tag.kind, 'skill-changed');
  write(cwd, { [SKILL]: fileOf(parts) });
  assert.equal((await trim('--resume', '--apply')).code, 0);
  assert.deepEqual(
    [read(cwd, SKILL), model.count(false)],
    [fileOf(parts.filter((_, at) => ![1, 2, 4].includes(at))), paid],
  );
});

test('spare parts go in one round, which runs only the cases that cover them', async () => {
  const parts = Array.from({ length: 40 }, (_, index) => `Rule number ${index} holds.`);
  const cwd = plugin([...parts, 'Greet.'], { Ann: ['ahoy'], Bo: ['ahoy'] });
  const model = modelOf(
    parts.map((part) => [part, 'Ann', 'ahoy']),
    () => 'ahoy',
  );
  const { json } = await lab(['trim', 'greet', ...WIDE, '--json'], { cwd, model });
  assert.equal(json.parts.filter(({ removed }) => removed).length, 40);
  assert.equal(model.count(false), 2 * 3 + 1 + 2 * 2, 'the current version, the group, and the proof');
});

test('a part that another case needs is found though no link says so', async () => {
  const parts = ['Open with ahoy.', 'Use the name.'];
  const cwd = plugin(parts, { Ann: ['name'], Bo: ['ahoy'] });
  const model = modelOf(
    parts.map((part) => [part, 'Ann', 'name']),
    (sees) => `name ${sees(parts[0]) && 'ahoy'}`,
  );
  const { json } = await lab(['trim', 'greet', ...WIDE, '--json'], { cwd, model });
  assert.deepEqual(
    [json.verdict, statuses(json), json.parts[0].cases],
    ['shorter', ['needed', 'redundant'], ['Ann', 'Bo']],
  );
});

test('a file is trimmed only by the cases that open it', async () => {
  const files = {
    'skills/greet/sea.md': 'Sailors say ahoy.\n\nGulls cry.\n',
    'skills/greet/land.md': 'Farmers nod.\n',
  };
  const cwd = plugin(['See [sea](sea.md) or [land](land.md).'], { Ann: ['ahoy'] }, files);
  const links = ['Gulls cry.', 'Farmers nod.'].map((quote) => [quote, 'Ann', 'ahoy']);
  const model = modelOf(links, (_, { step, root }) =>
    step > 0 ? 'ahoy' : { tool: 'Read', input: { file_path: join(root, 'skills/greet/sea.md') } },
  );
  const { json } = await lab(['trim', 'greet', ...WIDE, '--apply', '--json'], { cwd, model });
  assert.deepEqual(statuses(json), ['no-check', 'not-read', 'no-check', 'redundant']);
  assert.equal(read(cwd, 'skills/greet/sea.md'), 'Sailors say ahoy.\n');
});

test('nothing is offered after a lucky first trial, or if the whole fails a hard check once or may have lost too much', async () => {
  const parts = ['Use the name.', 'Greet.'];
  const endings = [
    ['nothing-to-remove', 'needed', (n) => (n > 1 ? 'SAFE' : 'SAFE name'), /Nothing to remove/],
    ['worse', 'undecided', (n) => (n === 3 ? 'name' : 'SAFE name'), /it did worse on Ann/],
  ];
  for (const [reason, status, shorter, words] of endings) {
    const cwd = plugin(parts, { Ann: ['name', 'SAFE'] });
    let made = 0;
    const model = modelOf([[parts[0], 'Ann', 'name']], (sees) => (sees(parts[0]) ? 'SAFE name' : shorter(++made)));
    const { json } = await lab(['trim', 'greet', ...WIDE, '--apply', '--json'], { cwd, model });
    assert.deepEqual([json.verdict, json.reason, statuses(json)[0], json.diff], ['none', reason, status, null]);
    assert.deepEqual([json.size.after, read(cwd, SKILL)], [json.size.before, fileOf(parts)]);
    assert.match((await lab(['trim', '--resume'], { cwd })).text, words);
  }
  const cwd = plugin(parts, { Ann: ['name'] });
  const made = { true: 0, false: 0 };
  const model = modelOf([[parts[0], 'Ann', 'name']], (sees) =>
    ++made[sees(parts[0])] % (sees(parts[0]) ? 6 : 3) === 0 ? 'no' : 'name',
  );
  const { text } = await lab(['trim', 'greet', '--min-delta', '-0.3', '--apply', '-j', '1'], { cwd, model });
  assert.match(
    text,
    /No shorter version is offered\. No case was worse, but a loss of up to \d+ points is still possible/,
  );
});

test('at its budget it stops with parts undecided, and --resume pays for nothing twice', async () => {
  const parts = ['Open with ahoy.', 'Use the name.'];
  const run = async (...limit) => {
    const cwd = plugin(parts, { Ann: ['ahoy'] });
    const model = modelOf(
      parts.map((part) => [part, 'Ann', 'ahoy']),
      (sees) => `Hi ${sees(parts[0]) && 'ahoy'}`,
    );
    return { cwd, model, ...(await lab(['trim', 'greet', ...WIDE, ...limit, '--json'], { cwd, model })) };
  };
  const [whole, capped] = [await run(), await run('--max-cost-usd', '0.05', '-j', '1')];
  assert.deepEqual([capped.code, capped.json.verdict, statuses(capped.json)], [3, null, ['undecided', 'undecided']]);
  const { json, text } = await lab(['trim', '--resume', '--max-cost-usd', '9', '--json'], {
    cwd: capped.cwd,
    model: capped.model,
  });
  assert.deepEqual([json?.verdict, json?.min_delta, json?.diff], ['shorter', -0.6, whole.json.diff], text);
  assert.deepEqual([capped.model.count(true), capped.model.count(false)], [1, whole.model.count(false)]);

  const brief = await run('--rounds', '1');
  assert.deepEqual([brief.json.reason, statuses(brief.json)], ['nothing-to-remove', ['needed', 'undecided']]);
});

test('a dry run gives the sizes and the forecast for nothing, and malformed links are no result', async () => {
  const cwd = plugin(['Open with ahoy.', 'Use the name.'], { Ann: ['ahoy'] });
  const { json } = await lab(['trim', 'greet', '--dry-run', '--json'], { cwd });
  assert.deepEqual([json.parts.map(({ tokens }) => tokens), json.size.before], [[4, 4], 8]);
  assert.ok(json.likely_trials >= 60 && json.trials > json.likely_trials && json.likely_cost_usd > 0);
  assert.match(
    (await lab(['trim', 'greet', '--dry-run'], { cwd })).text,
    /SKILL\.md:6 4 Open with ahoy\. .* Plan: trim greet/,
  );
  assert.equal(existsSync(join(cwd, '.skill-lab')), false);

  const model = script({ agent: ({ schema }) => (schema ? { json: { links: 'all' } } : 'ahoy') });
  const { code, text } = await lab(['trim', 'greet'], { cwd, model });
  assert.equal(code, 3);
  assert.match(text, /Stopped early, with no result\. The links are malformed: `links` is missing/);
});

test('a list item goes only if checks cover each item nested in it, and --min-delta is a loss with either sign', async () => {
  const parts = ['Greet.', '1. Use the name.\n   - Keep titles.\n2. Be brief.\n   - One line.\n   - Never guess it.'];
  const cwd = plugin(parts, { Ann: ['ahoy'] });
  const model = modelOf(
    ['Use the name.', 'Keep titles.', 'Be brief.', 'One line.'].map((quote) => [quote, 'Ann', 'ahoy']),
    () => 'ahoy',
  );
  const { json } = await lab(['trim', 'greet', '--min-delta', '0.6', '--json'], { cwd, model });
  assert.deepEqual([json.verdict, json.min_delta], ['shorter', -0.6]);
  assert.deepEqual(statuses(json), ['no-check', 'redundant', 'no-check']);
  assert.doesNotMatch((await lab(['report'], { cwd })).text, /--min-delta/);
});
