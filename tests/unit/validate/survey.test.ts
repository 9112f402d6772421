import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { loadSuites } from '../../../lib/suite/load.ts';
import { relativePath } from '../../../lib/system/paths.ts';
import { Targets } from '../../../lib/target/locate.ts';
import { validate } from '../../../lib/validate/validate.ts';
import { NEEDS_LINKS } from '../../support/platform.ts';
import { demoPlugin, project, skillFile, under } from '../../support/project.ts';

const SUITE = { evals: [{ id: 1, prompt: 'Tidy the desk.', assertions: ['Says that it is tidy'] }] };
const tested = (name, extra = '') => ({ 'SKILL.md': skillFile(name, { extra }), 'evals/evals.json': SUITE });
const marketplace = (...plugins) => ({
  '.claude-plugin/marketplace.json': { name: 'shop', owner: { name: 'Shop' }, plugins },
});

function linked(files, links) {
  const root = project(files);
  for (const [path, to] of Object.entries(links)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    symlinkSync(join(root, to), join(root, path));
  }
  return root;
}

const suitesIn = (root, paths = ['.']) =>
  loadSuites(
    paths.map((path) => join(root, path)),
    new Targets(),
  ).cases.map(({ file }) => relativePath(root, file));
const findingsIn = (root, { findings }) =>
  findings.flatMap((each) =>
    [each, ...(each.others ?? [])].map(({ file }) => `${each.code} ${relativePath(root, file)}`),
  );

for (const [real, links] of [
  ['skills/tidy', { '.claude/skills/tidy': 'skills/tidy', '.agents/skills/tidy': 'skills/tidy' }],
  ['.agents/skills/tidy', { '.claude/skills/tidy': '.agents/skills/tidy', 'skills/tidy': '.agents/skills/tidy' }],
  ['.github/skills/tidy', { '.claude/skills': '.github/skills', '.agents/skills': '.github/skills' }],
]) {
  test(`a skill in ${real} that is linked into other folders is one skill, with one case`, NEEDS_LINKS, async () => {
    const root = linked(under(real, tested('tidy', 'model: sonet')), links);
    const report = await validate([root]);
    assert.deepEqual(findingsIn(root, report), [`MODEL_UNKNOWN ${real}/SKILL.md`]);
    assert.deepEqual([report.checked.skills, report.checked.cases], [1, 1]);
    assert.deepEqual(suitesIn(root), [`${real}/evals/evals.json`]);
    assert.deepEqual(suitesIn(root, ['.claude', real]), [`${real}/evals/evals.json`]);
    assert.equal(suitesIn(root, ['.claude']).length, 1);
  });
}

test('each plugin that ships a linked skill tests it, and so does each skill that shares a suite', NEEDS_LINKS, () => {
  const plugins = { ...under('a', demoPlugin({}, { name: 'a' })), ...under('b', demoPlugin({}, { name: 'b' })) };
  const shipped = linked(
    { ...plugins, ...under('common/tidy', tested('tidy')) },
    { 'a/skills/tidy': 'common/tidy', 'b/skills/tidy': 'common/tidy' },
  );
  assert.deepEqual(suitesIn(shipped), ['a/skills/tidy/evals/evals.json', 'b/skills/tidy/evals/evals.json']);
  const shared = linked(
    { ...under('one', tested('one')), 'two/SKILL.md': skillFile('two') },
    { 'two/evals': 'one/evals' },
  );
  assert.deepEqual(suitesIn(shared), ['one/evals/evals.json', 'two/evals/evals.json']);
});

test("other tools' agents are not taken for a plugin's, and do not take a suite's target", async () => {
  const root = project({
    'skills/tidy/SKILL.md': skillFile('tidy'),
    'evals/evals.json': { skill_name: 'tidy', ...SUITE },
    'evals/agents/marker.md': 'Mark the answer.',
    'agents/planner.md': 'You plan.',
    'ports/plain/agents/system.md': 'You tidy.',
    'ports/opencode/agents/tidier.md': '---\ndescription: Tidies.\nmode: subagent\ntools:\n  bash: false\n---\nTidy.',
    'ports/copilot/agents/tidier.agent.md': skillFile('tidier', { extra: "tools: ['search', 'edit']" }),
    '.github/agents/tidier.md': skillFile('tidier', { extra: "tools: ['search']" }),
    '.github/skills/sweep/SKILL.md': skillFile('sweep'),
  });
  const report = await validate([root]);
  assert.deepEqual([report.findings, report.checked.skills, report.checked.agents], [[], 2, 0]);
  const [{ target, subject }] = loadSuites([root], new Targets()).cases;
  assert.deepEqual([target.root, subject], [root, { kind: 'skill', name: 'tidy' }]);
});

test('agents alone, without a manifest, are a plugin even where their frontmatter is faulty', async () => {
  const root = project({ 'agents/checker.md': `\n${skillFile('checker')}` });
  assert.deepEqual(findingsIn(root, await validate([root])), ['FRONTMATTER_MISSING agents/checker.md']);
});

test("the skills that a plugin's repository keeps for other hosts are checked too", async () => {
  const root = project(demoPlugin({ '.github/skills/a/SKILL.md': '', '.agents/skills/b/SKILL.md': 'Text' }));
  assert.deepEqual(findingsIn(root, await validate([root])), [
    'FRONTMATTER_MISSING .agents/skills/b/SKILL.md',
    'FRONTMATTER_MISSING .github/skills/a/SKILL.md',
  ]);
});

test("a git-subdir source is followed where that plugin is in the marketplace's own repository", async () => {
  const entry = (name, path) => ({
    name,
    source: { source: 'git-subdir', url: 'https://example.invalid/x.git', path },
  });
  const root = project({
    ...marketplace(
      { name: 'near', source: './near' },
      entry('demo', 'kits/demo'),
      entry('far', 'kits/other'),
      entry('out', '..'),
    ),
    ...under('near', demoPlugin({}, { name: 'near' })),
    ...under('kits/demo', demoPlugin({ 'skills/greet/SKILL.md': 'Text', 'skills/greet/evals/evals.json': SUITE })),
    ...under('kits/other', demoPlugin({ 'skills/greet/SKILL.md': 'Text' }, { name: 'other' })),
  });
  const report = await validate([root]);
  assert.equal(findingsIn(root, report)[0], 'FRONTMATTER_MISSING kits/demo/skills/greet/SKILL.md');
  assert.deepEqual([report.checked.plugins, report.checked.cases], [2, 1]);
});

test('a validation that checked nothing fails, under any profile', async () => {
  const root = project({
    ...under('shop', marketplace({ name: 'far', source: { source: 'github', repo: 'example/far' } })),
    ...under('kit', demoPlugin({ '.mcp.json': { mcpServers: {} } })),
    'stray/hooks.json': { hooks: {} },
  });
  const codes = async (path) => {
    const { passed, findings } = await validate([join(root, path)], { profile: 'claude-code' });
    return [passed, ...findings.map(({ code }) => code)];
  };
  assert.deepEqual(await codes('shop'), [false, 'NOTHING_CHECKED']);
  assert.deepEqual(await codes('stray/hooks.json'), [false, 'NOTHING_CHECKED']);
  for (const path of ['shop/.claude-plugin/marketplace.json', 'kit/.claude-plugin/plugin.json', 'kit/.mcp.json'])
    assert.deepEqual(await codes(path), [true], path);
});
