import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { fitListing, listingBudget, listingOf } from '../../../lib/target/listing.ts';
import { readPlugin } from '../../../lib/target/plugin.ts';
import { validate } from '../../../lib/validate/validate.ts';
import { start } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { project, skillFile, under } from '../../support/project.ts';

const SEED = Number(process.env.LISTING_SEED ?? 2026);

const word = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom('Use', 'for', 'release', 'notes.', 'the', 'changelog,', 'résumé', '日本語') },
  fc.constantFrom(
    ...'when: #12 C# "quoted" it\'s `code` <tag> a|b [x] {y} *bold* R&D 50% @you --- - ? ! \\d 1.50 true'.split(' '),
  ),
);
const phrase = fc.array(word, { minLength: 1, maxLength: 6 }).map((words) => words.join(' '));
const value = fc
  .tuple(phrase, phrase)
  .chain(([a, b]) =>
    fc.constantFrom(
      ...[a, `${a} ${b}`, `${a} ${b}`, `"${a}"`, `'${a}'`, JSON.stringify(`${a}\n${b}`)].map((text) => ` ${text}`),
      ...['>', '>-', '|', '|-'].map((style) => ` ${style}\n  ${a}\n  ${b}`),
      ` ${a}\n  ${b}`,
      ` ${a}\n${b}`,
      `\n  ${a}`,
      `\n  - ${a}`,
      ` ${a}${' and more'.repeat(180)}`,
    ),
  );
const extra = fc.oneof(
  value.map((text) => `when_to_use:${text}`),
  fc.constantFrom(
    'argument-hint: [from] [to]',
    'argument-hint: [file]',
    'allowed-tools: Read, Bash(git log *)',
    'allowed-tools:\n  - Read',
    'allowed-tools: [Read, Grep]',
    'metadata:\n\tteam: docs',
    'metadata:\n  note: a: b',
    'disable-model-invocation: yes',
    'disable-model-invocation: false',
    'user-invocable: false',
    '# a comment',
    'description: An earlier text.',
  ),
);
const file = fc
  .record({
    opening: fc.oneof({ weight: 9, arbitrary: fc.constant('---') }, fc.constantFrom('\uFEFF---', '--- ', '\n---')),
    name: fc.constantFrom('', 'name: NAME\n', 'name: NAME-alias\n', 'name: Two Words\n'),
    description: value,
    extras: fc.array(extra, { maxLength: 2 }),
    ending: fc.constantFrom('\n', '\n', '\r\n'),
  })
  .map(({ opening, name, description, extras, ending }) =>
    [opening, `${name}description:${description}`, ...extras, '---', '# Heading', '']
      .join('\n')
      .replaceAll('\n', ending),
  );

/** Starts the real Claude Code on some plugins, and gives what it sent to the model and its `init` event. */
async function load(t, plugins, args = [], env = {}) {
  const files = Object.entries(plugins).map(([name, own]) =>
    under(name, { '.claude-plugin/plugin.json': { name }, ...own }),
  );
  const cwd = project(Object.assign({}, ...files));
  const model = await scriptedModel(t);
  const dirs = Object.keys(plugins).flatMap((name) => ['--plugin-dir', join(cwd, name)]);
  const flags = ['-p', 'Hello', '--output-format', 'stream-json', '--verbose', ...dirs, ...args];
  const { stdout } = await start('claude', flags, { cwd, model, env }).ended;
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const sent = model.agentRequests[0].text.split('\n').filter((line) => line.startsWith('- fresh:'));
  return { cwd, sent, init: events.find(({ subtype }) => subtype === 'init') };
}

test('the predicted listing of 600 generated skills is what Claude Code sends', async (t) => {
  const texts = fc
    .sample(file, { seed: SEED, numRuns: 600 })
    .map((text, index) => text.replaceAll('NAME', `s${index}`));
  const skills = Object.fromEntries(texts.map((text, index) => [`skills/s${index}/SKILL.md`, text]));
  const { cwd, sent } = await load(t, { fresh: skills }, [], { SLASH_COMMAND_TOOL_CHAR_BUDGET: '9000000' });
  const predicted = listingOf(readPlugin(join(cwd, 'fresh'), 'plugin')).map(({ line }) => line);
  const lineOf = (lines, index) => lines.find((line) => new RegExp(`^- fresh:s${index}\\b`).test(line)) ?? null;
  const outcomes = texts.map((text, index) => ({
    text,
    sent: lineOf(sent, index),
    predicted: lineOf(predicted, index),
  }));
  assert.deepEqual(
    outcomes.filter((each) => each.sent !== each.predicted),
    [],
  );
  assert.ok(sent.length > 250 && sent.length < 550, `${sent.length} listed: the sample must hold both outcomes.`);

  // Whatever the model is not told of is either hidden on purpose or reported.
  const { findings } = await validate([join(cwd, 'fresh')]);
  const broken = new Set(
    findings
      .filter(({ impact }) => impact === 'broken')
      .flatMap((each) => [each, ...(each.others ?? [])].map(({ file }) => file)),
  );
  const silent = outcomes.filter(
    ({ text, sent: line }, index) =>
      !line && !text.includes('invocation: yes') && !broken.has(join(cwd, `fresh/skills/s${index}/SKILL.md`)),
  );
  assert.deepEqual(silent, []);
});

for (const model of ['claude-haiku-4-5', 'sonnet']) {
  test(`the descriptions that ${model} loses to its budget are those predicted`, async (t) => {
    const names = Array.from({ length: 50 }, (_, index) => `s${10 + index}`);
    const skills = names.map((name) => [`skills/${name}/SKILL.md`, skillFile(name, { description: 'x'.repeat(700) })]);
    const { cwd, sent } = await load(t, { fresh: Object.fromEntries(skills) }, ['--model', model]);
    const { dropped } = fitListing(listingOf(readPlugin(join(cwd, 'fresh'), 'plugin')), listingBudget(model));
    assert.ok(dropped.length > 0 && dropped.length < 50);
    assert.deepEqual(
      dropped.map(({ name }) => `- ${name}`),
      sent.filter((line) => !line.includes('xxx')),
    );
    const [finding] = (await validate([join(cwd, 'fresh')], { model })).findings;
    assert.match(
      `${finding.code} ${finding.message}`,
      new RegExp(`^LISTING_OVER_BUDGET .* ${dropped.length} of 50 skills`),
    );
  });
}

test('the plugins that we say are refused are those that Claude Code refuses', async (t) => {
  const command = { type: 'command', command: 'true' };
  const groups = [
    [{ hooks: [command] }],
    { hooks: [command] },
    [{ matcher: null, hooks: [command] }],
    ...[{ timeout: 0 }, { async: 'yes' }, { type: 'script' }, { type: 'http' }, { note: 1 }].map((more) => [
      { hooks: [{ ...command, ...more }] },
    ]),
  ];
  const hookFiles = [
    ...['PermissionRequest', 'PostToolUse'].flatMap((event) => groups.map((each) => ({ hooks: { [event]: each } }))),
    ...[{}, { hooks: [] }, { PostToolUse: groups[0] }, { PreToolUse: groups[0] }],
  ];
  const manifests = [
    ...[
      { version: 1 },
      { description: 1 },
      { dependencies: 'x' },
      { name: 'two words' },
      { userConfig: { a: { type: 'string' } } },
    ],
    ...[
      { skills: './absent' },
      { skills: '.' },
      { commands: '.' },
      { agents: './agents' },
      { mcpServers: '.mcp.json' },
      { skills: [{}] },
    ],
  ];
  const plugins = Object.fromEntries([
    ...hookFiles.map((hooks, index) => [`h${index}`, { 'hooks/hooks.json': hooks }]),
    ...manifests.map((more, index) => [`m${index}`, { '.claude-plugin/plugin.json': { name: `m${index}`, ...more } }]),
  ]);
  const { cwd, init } = await load(t, plugins);
  const refused = Object.keys(plugins).filter((name) => !init.plugins.some(({ path }) => path === join(cwd, name)));
  const { findings } = await validate([cwd]);
  const places = findings.flatMap((each) => [each, ...(each.others ?? [])]);
  const predicted = Object.keys(plugins).filter((name) =>
    places.some(
      (each) => each.file.startsWith(join(cwd, name, '/')) && each.message.includes('refuses the whole plugin'),
    ),
  );
  assert.deepEqual(predicted, refused);
  assert.ok(refused.length > 10 && refused.length < 25);
});
