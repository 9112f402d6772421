import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { renderFindings } from '../../../lib/report/findings.ts';
import { git } from '../../../lib/system/git.ts';
import { relativePath } from '../../../lib/system/paths.ts';
import { validate } from '../../../lib/validate/validate.ts';
import { demoPlugin, project, skillFile, under } from '../../support/project.ts';

const saying = (body, files = {}) => demoPlugin({ 'skills/greet/SKILL.md': skillFile('greet', { body }), ...files });
const agent = (extra, body = 'Work.') => skillFile('cook', { extra, body });
const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;
const asking = (prompt, more = {}) => ({
  'skills/greet/evals/evals.json': { evals: [{ id: 1, prompt, assertions: ['Answers'], ...more }] },
});
const suite = (content) => demoPlugin({ 'skills/greet/evals/evals.json': content });
const hookTest = (stdin) => ({
  'hooks/check.sh': '#!/bin/sh\n',
  'tests/a/hook-test.md': `---\nkind: hook\nhook: hooks/check.sh\n---\n\n## Stdin\n\n${stdin}\n\n## Assertions\n\n- exit 0\n`,
});
const timeout = (seconds) => ({
  'hooks/hooks.json': { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true', timeout: seconds }] }] } },
});
const shop = (...names) => ({
  '.claude-plugin/marketplace.json': {
    name: 'shop',
    owner: { name: 'Shop' },
    plugins: names.map((name) => ({ name, source: `./${name}` })),
  },
});
const catalogue = Object.fromEntries(
  Array.from({ length: 60 }, (_, n) => [
    `skills/s${n}/SKILL.md`,
    skillFile(`s${n}`, { description: 'Bakes. '.repeat(120) }),
  ]),
);
const ROOT = `\${CLAUDE_PLUGIN_ROOT}`;
const SKILL_DIR = `\${CLAUDE_SKILL_DIR}`;

// Each look-alike stands beside the fault that it resembles.
const ROWS = [
  ['a type, a slot and a rule', saying('`Loaf<K>`, bake --oven <OVEN>. Never leave TBD in a recipe. NOTBDAY'), []],
  ['a mark in a sample', saying(fenced('', 'TODO: fill in')), []],
  ['a note to the author', saying('Greet.\n\nTODO: write the steps'), ['FORBIDDEN_PLACEHOLDER']],
  ['a comment to the author', saying('Greet. <!-- FIXME -->'), ['FORBIDDEN_PLACEHOLDER']],
  [
    'a description left open',
    { 'SKILL.md': skillFile('a', { description: 'TBD' }), '.git/HEAD': '' },
    ['FORBIDDEN_PLACEHOLDER'],
  ],
  ['a path in a YAML sample', saying(fenced('yaml', `run: ${ROOT}/oven.py`)), []],
  ['a path in a command', saying(fenced('sh', `python3 ${ROOT}/oven.py`)), ['LINK_MISSING']],
  ['a link in a template', saying(fenced('md', '[Ovens](ovens.md)')), []],
  ["a site's page", saying('[Ovens](../guide/ovens)'), []],
  [
    'a file that git ignores, and that is made later',
    saying('[Mine](mine.md)', { '.git/HEAD': '', '.gitignore': 'mine.md' }),
    [],
  ],
  [
    'its own file in backticks',
    saying('Read `references/rye.md`.', { 'skills/greet/references/a.md': 'A' }),
    ['LINK_MISSING'],
  ],
  ["the user's file in backticks", saying('Run `scripts/deploy.sh`.'), []],
  ['a file to be written', saying('Create `references/rye.md`.', { 'skills/greet/references/a.md': 'A' }), []],
  ['files that are examples', saying('Examples:\n- `references/rye.md`', { 'skills/greet/references/a.md': 'A' }), []],
  ['a page called test.md', saying('Greet.', { 'skills/greet/test.md': '# The test directive' }), []],
  [
    "another host's tools",
    demoPlugin({ 'skills/a/SKILL.md': skillFile('a', { extra: 'allowed-tools: terminal' }) }),
    [],
  ],
  ['an argument that is meant', saying('Greet $1, and then run `wc $2`.'), []],
  ["a function's own parameter", saying(fenced('sh', 'say() {\n  echo "$1"\n}')), ['ARGUMENT_REPLACES_TEXT']],
  [
    "a script's argument, which may be the skill's",
    saying(fenced('sh', '#!/bin/sh\nsay() {\n  date\n}\nWHO="$1"')),
    [],
  ],
  ['a title for a name', { 'rye-bread/SKILL.md': skillFile('Rye Bread') }, ['NAME_INVALID']],
  [
    "queries in a skill's workspace",
    demoPlugin({
      'skills/wave/SKILL.md': skillFile('wave'),
      'wave-workspace/trigger-eval.json': [{ query: 'Wave to Sam', should_trigger: true }],
    }),
    [],
  ],
  ['an hour, in seconds', demoPlugin(timeout(3600)), []],
  ['four hours, in milliseconds', demoPlugin(timeout(15000)), ['HOOK_TIMEOUT_LONG']],
  ['a field that hooks get', demoPlugin(hookTest('{"tool_response": {}}')), []],
  ['a field that they do not', demoPlugin(hookTest('{"tool_result": {}}')), ['HOOK_FIELD_NOT_SENT']],
  ['a name with claude in it', demoPlugin({}, { name: 'claudekit' }), []],
  ['a reserved name', demoPlugin({}, { name: 'Claude_kit' }), ['PLUGIN_NAME_RESERVED']],
  ["guesses about a prompt's words", demoPlugin(asking('Review the code in ./shop-api for {FAULTS}.')), []],
  [
    'an input kept under another ending',
    demoPlugin({ ...asking('Mend it.', { files: ['oven.py'] }), 'skills/greet/evals/oven.py.fixture': 'A' }),
    [],
  ],
  ['an input that is nowhere', demoPlugin(asking('Mend it.', { files: ['oven.py'] })), ['INPUT_MISSING']],
  [
    'a scaffold one folder up',
    demoPlugin({
      'evals/greet/evals.json': { evals: [{ prompt: 'Greet.', assertions: ['Greets'], scaffold: 'bakery' }] },
      'evals/scaffolds/bakery/a.txt': 'A',
    }),
    [],
  ],
  [
    'a data file beside a suite',
    demoPlugin({
      ...asking('Greet.'),
      'skills/greet/evals/ground_truth/run_1.json': { prompt: 'Greet.', expected: { loaves: 2 }, oven: 3 },
    }),
    [],
  ],
  [
    'the skill next door',
    {
      'skills/bake/SKILL.md': skillFile('bake'),
      'skills/fry/SKILL.md': skillFile('fry'),
      'skills/bake/evals/routing.json': [
        { prompt: 'Fry an egg.', expected_skill: 'fry' },
        { prompt: 'Sing.', expected_skill: 'none' },
      ],
    },
    [],
  ],
  ['settings of CI', demoPlugin({ 'ci/eval-settings.yaml': 'task: lint\nshould_fail: false\n' }), []],
  ['an empty suite', demoPlugin({ 'skills/greet/evals/evals.json': [] }), []],
  ["a case of the author's runner", demoPlugin({ 'evals/run.sh': '', 'evals/cases/rye/prompt.md': 'Bake.' }), []],
  ['a case with no grader', demoPlugin({ 'evals/rye/prompt.md': 'Bake.' }), ['GRADER_MISSING']],
  [
    "a neighbour's skill, preloaded",
    {
      ...shop('a', 'b'),
      ...under('a', demoPlugin()),
      ...under('b', { '.claude-plugin/plugin.json': { name: 'b' }, 'agents/cook.md': agent('skills: [greet]') }),
    },
    [],
  ],
  ["nobody's skill, preloaded", demoPlugin({ 'agents/cook.md': agent('skills: [knead]') }), ['SKILL_NOT_PRELOADED']],
  [
    'a main agent that asks',
    demoPlugin({ 'agents/cook.md': agent('tools: AskUserQuestion'), 'README.md': 'claude --agent demo:cook' }),
    [],
  ],
  ['a subagent that asks', demoPlugin({ 'agents/cook.md': agent('tools: AskUserQuestion') }), ['TOOL_UNKNOWN']],
  [
    'a guide to agents',
    { ...under('skills/a', { 'SKILL.md': skillFile('a') }), 'agents/GUIDE.md': `# Guide\n\n${fenced('', agent(''))}` },
    [],
  ],
  ['a catalogue', catalogue, []],
  ['the same as one plugin', demoPlugin(catalogue), ['LISTING_OVER_BUDGET']],
  [
    "another host's manifest",
    { 'skills/a/SKILL.md': skillFile('a'), 'plugin.json': { name: 'bakery', skills: './skills' } },
    [],
  ],
  ['a plugin of rule files', { '.claude-plugin/plugin.json': { name: 'demo' }, 'rules/a.md': 'A' }, []],
  [
    'a documentation site',
    {
      'skills/a/SKILL.md': skillFile('a'),
      'docs/skills/a.md': '---\ntitle: A\ndescription: About a.\n---\nText',
      'docs/agents/cook.md': agent(''),
      'docs/agents/index.md': '# Agents',
    },
    [],
  ],
  ['files that may be absent', saying('If the notes exist, load them:\n\n- [A](a.md)\n- [B](b.md)'), []],
  ['a file after those', saying('If the notes exist, load them:\n\n- [A](a.md)\n\nSee [B](b.md).'), ['LINK_MISSING']],
  [
    'a path around a loose skill',
    { 'skills/a/SKILL.md': skillFile('a', { body: `Edit ${SKILL_DIR}/../../settings.json` }) },
    [],
  ],
  ['a path around the skill of a plugin', saying(`Read ${SKILL_DIR}/../../rules.md`), ['LINK_MISSING']],
  ["another host's tools", { 'a/SKILL.md': skillFile('a', { extra: 'tools: [fs_read, shell]' }) }, []],
  ['our tools under its key', { 'a/SKILL.md': skillFile('a', { extra: 'tools: [Read]' }) }, ['KEY_MISSPELT']],
  [
    'an archive and a snapshot',
    saying('Greet.', {
      'skills/archive/a/SKILL.md': skillFile('a'),
      'skills/greet-workspace/skill-snapshot/SKILL.md': skillFile('greet'),
    }),
    [],
  ],
  ['a group of skills', saying('Greet.', { 'skills/bread/a/SKILL.md': skillFile('a') }), ['SKILL_NOT_LOADED']],
  [
    'one mistake in each path of a list',
    saying('Greet.', {
      'skills/a/SKILL.md': skillFile('a'),
      '.claude-plugin/plugin.json': { name: 'demo', skills: ['./skills/a/SKILL.md', './skills/greet/SKILL.md'] },
    }),
    ['MANIFEST_PATH_MISSING'],
  ],
  [
    'one way of naming, in two folders',
    { 'one/a/SKILL.md': skillFile('acme-a'), 'two/b/SKILL.md': skillFile('acme-b') },
    ['NAME_DIR_MISMATCH'],
  ],
  [
    'one mistake in each case of a suite',
    suite({ evals: ['A', 'B'].map((prompt) => ({ prompt, assertions: [false] })) }),
    ['VALUE_INVALID'],
  ],
  [
    'what a run leaves out',
    suite({
      made_by: 'a script',
      evals: [
        { prompt: '/greet Sam', should_trigger: true },
        { input: '', assertions: ['Asks for a name'] },
        { prompt: 'Greet Sam', assertions: ['Uses the greet skill to welcome Sam', 'Is warm'] },
      ],
    }),
    [],
  ],
  ['a prompt that is left empty', suite({ evals: [{ prompt: '', assertions: ['Is warm'] }] }), ['VALUE_INVALID']],
  ['checks under an unknown key', suite({ evals: [{ prompt: 'Hi', hopes: ['Is warm'] }] }), ['KEYS_UNMAPPED']],
  ['no checks at all', suite({ evals: [{ prompt: 'Hi' }] }), ['CHECKS_MISSING']],
  ['tests of a script', suite({ tests: [{ cmd: 'sh greet.sh', outcome: 'exits 0' }] }), []],
  ['cases with a misspelt prompt', suite({ tests: [{ promt: 'Hi', assertions: ['Is warm'] }] }), ['CASES_MISSING']],
];

for (const [name, files, expected] of ROWS) {
  test(`${name}: ${expected.join() || 'no finding'}`, async () => {
    const { findings } = await validate([project(files)]);
    assert.deepEqual(
      findings.map(({ code }) => code),
      expected,
    );
  });
}

test('every skill in sight is checked, but for samples', async () => {
  for (const folder of ['skills/.extra/a', '.cursor/skills/a', 'extras/a', 'skills/_old/a']) {
    const root = project(demoPlugin({ [`${folder}/SKILL.md`]: 'Text', 'templates/b/SKILL.md': 'Text' }));
    const { passed, checked, findings } = await validate([root]);
    const files = findings.map(({ file }) => relativePath(root, file));
    assert.deepEqual([passed, checked.skills, files], [false, 2, [`${folder}/SKILL.md`]]);
  }
});

test('findings of one rule are one, which keeps every place', async () => {
  const linking = (name) => [`skills/${name}/SKILL.md`, skillFile(name, { body: `[A](../../guides/${name}.md)` })];
  const root = project(saying('[B](b.md)', Object.fromEntries(['one', 'two', 'zed'].map(linking))));
  const { findings, warning_count } = await validate([root]);
  const places = findings.map((each) =>
    [each, ...(each.others ?? [])].map(({ file }) => relativePath(root, file).split('/')[1]),
  );
  assert.deepEqual([warning_count, places], [1, [['greet', 'one', 'two', 'zed']]]);
});

test('each thing that is broken is a finding, and a warning hides no error', async () => {
  const model = (name) => [`agents/${name}.md`, skillFile(name, { extra: `model: ${name}` })];
  const { findings } = await validate([project(demoPlugin(Object.fromEntries(['gpt', 'haikuu', 'sonet'].map(model))))]);
  assert.deepEqual(
    findings.map(({ severity, others }) => [severity, others?.length]),
    [
      ['warning', undefined],
      ['error', undefined],
      ['error', undefined],
    ],
  );
});

test("an error's other places are shown with their own messages", async () => {
  const files = Object.fromEntries(['one', 'two'].map((name) => [`skills/${name}/SKILL.md`, skillFile(`my-${name}`)]));
  const { findings } = await validate([project(demoPlugin(files))]);
  const text = renderFindings(findings, { width: 200, colour: false }, false);
  assert.match(text, /also \S.*two\/SKILL\.md:\d+\n +The name "my-two" differs/);
});

test('a file that git would ignore is installed once it is added by force', async () => {
  const root = project(saying('[Rules](dist/rules.md)', { 'skills/greet/dist/rules.md': 'A', '.gitignore': 'dist/' }));
  const codes = async () => (await validate([root])).findings.map(({ code }) => code);
  await git(root, ['init']);
  assert.deepEqual(await codes(), ['FILE_NOT_INSTALLED']);
  await git(root, ['add', '--force', 'skills']);
  assert.deepEqual(await codes(), []);
});

test('skill-lab-validate keeps its rules', async () => {
  const body = "Run `awk '{print $1}'` in <DIR>.";
  const { findings } = await validate(
    [join(project({ 'a/SKILL.md': skillFile('B', { body, extra: 'user-invokable: true' }) }), 'a')],
    {
      isCompat: true,
    },
  );
  assert.deepEqual(
    findings.map(({ code }) => code),
    ['NAME_INVALID', 'NAME_DIR_MISMATCH', 'FORBIDDEN_PLACEHOLDER', 'KEY_MISSPELT'],
  );
  assert.doesNotMatch(findings[1].message, /skill-lab\.yaml/);
});
