import assert from 'node:assert/strict';
import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { validationSchema } from '../../../lib/model/finding.ts';
import { validate } from '../../../lib/validate/validate.ts';
import { ROOT } from '../../../scripts/harness.ts';
import { lab } from '../../support/in-process.ts';
import { demoPlugin, project, read, skillFile, under } from '../../support/project.ts';

const SKILL = 'skills/greet/SKILL.md';
const skill = (options) => ({ [SKILL]: skillFile('greet', options) });
const agent = (extra) => ({ 'agents/checker.md': skillFile('checker', { extra }) });
const hook = (command, matcher = 'Bash', event = 'PreToolUse') => ({
  'hooks/hooks.json': { hooks: { [event]: [{ matcher, hooks: [{ type: 'command', command }] }] } },
});
const brief = ({ findings }) => findings.map(({ code, impact, line }) => `${code} ${impact} ${line}`);

// Each row: what it is, the files laid over a sound plugin, the findings, and words that the first must hold.
for (const [name, files, expected, words] of [
  ["Claude Code's own keys", skill({ extra: 'argument-hint: [a] [b]\nversion: 2' }), []],
  [
    'a BOM, CRLF and a block scalar',
    { [SKILL]: '\uFEFF---\r\nname: greet\r\ndescription: >\r\n  Hi.\r\n---\r\nBody' },
    [],
  ],
  ['1,024 characters that are more bytes', skill({ description: '😀語'.repeat(512) }), []],
  [
    'a long description on later lines',
    skill({ description: `a\n  ${'b'.repeat(1100)}` }),
    ['DESCRIPTION_LENGTH portability 3'],
  ],
  ['a misspelt key', skill({ extra: 'argument_hint: a' }), ['KEY_MISSPELT broken 4'], /Write `argument-hint`/],
  ['swapped letters', skill({ extra: 'modle: haiku' }), ['KEY_MISSPELT broken 4'], /Write `model`/],
  ['a key that only looks like one', skill({ extra: 'mode: quick\nmodels: [a, b]' }), []],
  ['a misspelt key at its default', skill({ extra: 'user-invokable: true' }), []],
  [
    'a misspelt value',
    skill({ extra: 'context: frok\neffort: hgh' }),
    ['VALUE_IGNORED portability 4', 'VALUE_IGNORED broken 5'],
  ],
  ['a comment after a sentence', skill({ description: 'Greets. # keep it short' }), []],
  ['a number sign', skill({ description: 'Greets\n  guest #1 only' }), ['DESCRIPTION_CUT broken 4'], /"#1 only"/],
  ['a number sign saved by the repair', skill({ description: 'Greets #1', extra: 'argument-hint: [a] [b]' }), []],
  [
    'no close, and a table below',
    { [SKILL]: '---\ndescription: Hi\n\n# Title\n\n| a |\n|---|\n' },
    ['FRONTMATTER_UNCLOSED broken 1'],
  ],
  [
    'no close, and a rule below',
    { [SKILL]: '---\ndescription: Hi\n\n# Title\n\nText.\n\n---\n' },
    ['FRONTMATTER_UNCLOSED broken 1'],
  ],
  [
    'a hint that is repaired only with LF',
    { [SKILL]: skillFile('greet', { extra: 'argument-hint: [a] b' }).replaceAll('\n', '\r\n') },
    ['FRONTMATTER_INVALID broken 4'],
  ],
  ['an alias that contains itself', skill({ extra: 'allowed-tools:\n  &a [*a]' }), ['FRONTMATTER_INVALID broken 2']],
  ['endless nesting', skill({ extra: `metadata:\n  ${'['.repeat(200_000)}` }), ['FRONTMATTER_INVALID broken 2']],
  ['a map that cannot become text', skill({ extra: 'when_to_use: {toString: 1}' }), []],
  ['a no-break space', skill({ extra: 'model:\u00a0haiku' }), ['FRONTMATTER_INVALID broken 4'], /no-break spaces/],
  ['a full-width colon', skill({ extra: 'model：haiku' }), ['FRONTMATTER_INVALID broken 4'], /full-width colon/],
  ['a leading tag', skill({ description: '!urgent greetings' }), ['DESCRIPTION_CUT broken 3']],
  ['dashes in a quoted value', skill({ description: '"a --- b"' }), ['FRONTMATTER_CUT broken 3']],
  ['a blank first line', { [SKILL]: `\n${skillFile('greet')}` }, ['FRONTMATTER_MISSING broken 1'], /on line 2/],
  [
    'no space after a colon',
    { [SKILL]: '---\nname: greet\ndescription:Hi\n---\nBody' },
    ['FRONTMATTER_INVALID broken 3'],
    /Put a space/,
  ],
  [
    'a hidden skill with no description',
    skill({ description: '', extra: 'disable-model-invocation: true' }),
    ['DESCRIPTION_MISSING portability 3'],
  ],
  [
    'a dead link among live ones',
    {
      ...skill({ body: '[a](a%20b.md#x) [u](https://a.b/c) [t](url) `[c](c.md)`\n```\n[d](d.md)\n```\n[e](e.md)' }),
      'skills/greet/a b.md': '',
    },
    ['LINK_MISSING portability 10'],
    /`e.md`/,
  ],
  ['a missing script', skill({ body: 'Run ${CLAUDE_SKILL_DIR}/run.sh.' }), ['LINK_MISSING portability 6']],
  ['a command with no frontmatter', { 'commands/go.md': 'Go.' }, []],
  [
    'two names that become the same hyphens',
    { 'skills/挨拶/SKILL.md': skillFile('a'), 'skills/返事/SKILL.md': skillFile('b') },
    ['NAME_COLLISION broken 1', 'NAME_DIR_MISMATCH portability 2'],
  ],
  ['notes beside the skills', { 'skills/README.md': 'Notes', 'skills/shared/style.md': 'Notes' }, []],
  [
    'a nested skill',
    { 'skills/group/deep/SKILL.md': skillFile('deep') },
    ['SKILL_NOT_LOADED broken 1'],
    /"\.\/skills\/group"/,
  ],
  [
    'a nested skill that the manifest names',
    demoPlugin({ 'skills/group/deep/SKILL.md': skillFile('deep') }, { skills: './skills/group' }),
    [],
  ],
  ["an agent with a skill's key", agent('allowed-tools: Read'), ['KEY_MISSPELT broken 4'], /every tool/],
  [
    "one of an agent's tools in lower case",
    agent('tools: Read, grep, mcp__a__b'),
    ['TOOL_UNKNOWN broken 4'],
    /Write Grep/,
  ],
  ["a gateway's model", agent('model: house-model'), ['MODEL_UNKNOWN portability 4']],
  ['a permission mode in a plugin', agent('permissionMode: plan'), ['KEY_IGNORED broken 4']],
  ['a README among the agents', { 'agents/README.md': '# Agents' }, ['AGENT_STRAY style 1']],
  ['sound matchers', hook('true', 'Task(Create|Stop)|mcp__a__.*'), []],
  ['a server as a matcher', hook('true', 'mcp__files'), ['HOOK_MATCHER_INVALID broken 5'], /mcp__files__\.\*/],
  ['an event that may be new', hook('true', '', 'BeforeSunrise'), ['HOOK_EVENT_UNKNOWN portability 3']],
  [
    'a script given to its interpreter',
    { ...hook('python3 -u "${CLAUDE_PLUGIN_ROOT}/a b.py" || true'), 'a b.py': 'pass\r\n' },
    [],
  ],
  ["a script of the user's project", hook('./gradlew check && "$CLAUDE_PROJECT_DIR"/lint.sh'), []],
  ['a missing script after a variable', hook('A=1 node "$CLAUDE_PLUGIN_ROOT"/x.js'), ['HOOK_SCRIPT_MISSING broken 9']],
  ['a relative script', { ...hook('bash hooks/x.sh'), 'hooks/x.sh': 'true\n' }, ['HOOK_SCRIPT_RELATIVE broken 9']],
  [
    'a shell script with CRLF',
    { ...hook('sh ${CLAUDE_PLUGIN_ROOT}/x.sh'), 'x.sh': 'true\r\n' },
    ['HOOK_SCRIPT_CRLF broken 9'],
  ],
  [
    'a manifest path that leaves the plugin',
    demoPlugin({}, { commands: './../elsewhere' }),
    ['MANIFEST_PATH_MISSING broken 4'],
  ],
  ['servers that do not parse', { '.mcp.json': '{\n"a": 1,\n}' }, ['SERVERS_INVALID broken 3']],
]) {
  test(`${name}: ${expected.join(', ') || 'no finding'}`, async () => {
    const report = await validate([project(demoPlugin(files))]);
    assert.deepEqual(brief(report), expected);
    if (words) assert.match(`${report.findings[0].message} ${report.findings[0].fix}`, words);
  });
}

test('a profile decides which findings are errors', async () => {
  const root = project({
    'Tidy/SKILL.md': skillFile('Tidy', { description: 'Use: often', extra: 'model: sonet\nmetadata:\n  n: 1' }),
  });
  const errors = async (profile) =>
    (await validate([root], { profile })).findings
      .filter(({ severity }) => severity === 'error')
      .map(({ code }) => code);
  assert.deepEqual(await errors('claude-code'), ['MODEL_UNKNOWN']);
  assert.deepEqual(await errors('default'), ['NAME_INVALID', 'MODEL_UNKNOWN']);
  assert.deepEqual(await errors('portable'), [
    'FRONTMATTER_NOT_YAML',
    'NAME_INVALID',
    'KEY_NOT_PORTABLE',
    'VALUE_NOT_PORTABLE',
    'MODEL_UNKNOWN',
  ]);
});

test("where a skill stands decides what it loses, and a repository's root may have any name", async () => {
  const root = project({
    '.claude/skills/plain/SKILL.md': '# Plain',
    '.claude/agents/nameless.md': '---\ndescription: Checks.\n---\nBody',
    'clone/.git/HEAD': '',
    'clone/SKILL.md': skillFile('tidy'),
    'collection/skills/top/SKILL.md': skillFile('top'),
    'collection/skills/group/deep/SKILL.md': skillFile('deep'),
    'tidy-workspace/skill-snapshot/SKILL.md': skillFile('tidy'),
  });
  const report = await validate([root]);
  assert.deepEqual(
    [brief(report), report.checked.skills],
    [['FRONTMATTER_MISSING portability 1', 'NAME_MISSING broken 1'], 4],
  );
});

test('a marketplace covers its plugins, and a path inside one covers only that', async () => {
  const plugins = [
    { name: 'a', source: './a' },
    { name: 'gone', source: './gone' },
    { name: 'a', source: { source: 'github' } },
  ];
  const root = project({
    '.claude-plugin/marketplace.json': { name: 'shop', owner: { name: 'Shop' }, plugins },
    ...under(
      'a',
      demoPlugin(
        { ...agent('model: opsu'), ...hook('${CLAUDE_PLUGIN_ROOT}/x.sh'), 'x.sh': '#!/bin/sh\n' },
        { name: 'a' },
      ),
    ),
    'loose.md': skillFile('loose', { extra: 'tools: read' }),
    'empty/notes.txt': '',
  });
  chmodSync(join(root, 'a/x.sh'), 0o644);
  symlinkSync('nowhere', join(root, 'a/skills/linked'));
  const found = async (path) =>
    (await validate([join(root, path)])).findings.map(({ code, file }) => `${code} ${relative(root, file)}`);
  const [script, link, model] = [
    'HOOK_SCRIPT_NOT_EXECUTABLE a/hooks/hooks.json',
    'SKILL_NOT_LOADED a/skills/linked',
    'MODEL_UNKNOWN a/agents/checker.md',
  ];
  const listed = ['SOURCE_MISSING', 'INVALID', 'INVALID'].map(
    (code) => `MARKETPLACE_${code} .claude-plugin/marketplace.json`,
  );
  assert.deepEqual(await found('.'), [...listed, script, link, model]);
  assert.deepEqual(await found('.claude-plugin/marketplace.json'), await found('.'));
  assert.deepEqual(await found('a/skills/greet'), []);
  assert.deepEqual(await found('a/agents/checker.md'), [model]);
  assert.deepEqual(await found('a/hooks'), [script]);
  assert.deepEqual(await found('loose.md'), ['TOOL_UNKNOWN loose.md']);
  assert.deepEqual(await found('empty'), ['MISSING_SKILL_MD empty/SKILL.md']);
});

test('this plugin and its example are valid', async () => {
  const { findings } = await validate([ROOT, join(ROOT, 'examples')]);
  assert.deepEqual(
    findings.filter(({ severity }) => severity === 'error'),
    [],
  );
});

test('text, JSON and SARIF say the same, and nothing is executed', async () => {
  const cwd = project(
    demoPlugin({
      ...hook('touch ran', 'bash\u001b[2J('),
      'skills/a b/SKILL.md': "---js\n{ name: require('fs').writeFileSync('ran', '') }\n---\n!`touch ran`",
      'tests/a/test.md': '---\nunclosed: true\n',
    }),
  );
  const json = await lab(['validate', '--json', '--sarif', 'out.sarif'], { cwd });
  const codes = ['HOOK_MATCHER_INVALID', 'FRONTMATTER_MISSING', 'FRONTMATTER_UNCLOSED'];
  assert.deepEqual([json.code, validationSchema.parse(json.json).findings.map(({ code }) => code)], [1, codes]);
  const [{ results, tool }] = JSON.parse(read(cwd, 'out.sarif')).runs;
  assert.deepEqual(
    results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id),
    codes,
  );
  assert.deepEqual(results[1].locations[0].physicalLocation, {
    artifactLocation: { uri: 'skills/a%20b/SKILL.md' },
    region: { startLine: 1 },
  });
  const { code, stdout } = await lab(['validate'], { cwd });
  assert.match(stdout, /^error: hooks\/hooks.json:5 HOOK_MATCHER_INVALID \(broken\)$/m);
  assert.match(stdout, /FAIL: 3 errors \(2 broken in Claude Code\), 0 warnings\.\n$/);
  assert.deepEqual([code, stdout.includes('\u001b'), existsSync(join(cwd, 'ran'))], [1, false, false]);
});
