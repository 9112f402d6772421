import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ignoreWarnings, initSuite, pathsOf } from '../../../lib/commands/init.ts';
import { planDrafts } from '../../../lib/commands/plan-drafts.ts';
import { readDrafts } from '../../../lib/suite/drafts.ts';
import { ROOT } from '../../../scripts/harness.ts';
import { ahoyCase } from '../../support/cases.ts';
import { fakeLab } from '../../support/fake-lab.ts';
import { demoPlugin, project, read, skillFile, write } from '../../support/project.ts';
import { jsonBlocks } from '../../support/session.ts';

const GUIDE = Object.assign({}, ...jsonBlocks(read(ROOT, 'skills/evaluate/drafting.md')));
const AWKWARD = {
  name: 'odd-text',
  prompt: '---\nnot: a header\n---\nСм. issue #212: "a" \\b',
  expect: ['Пишет: да # нет', 'Пишет: да # нет', '--- ?'],
  file: 'out.md',
};
const draftsFile = (drafts) => join(project({ 'drafts.json': drafts }), 'drafts.json');
const git = (cwd, ...args) => execFileSync('git', args, { cwd, env: { PATH: process.env.PATH, HOME: cwd } });

test('drafts are planned as they will run, wherever the skill stands, and their text stays as it is', async () => {
  const file = draftsFile({ ...GUIDE, cases: [...GUIDE.cases, AWKWARD] });
  for (const [files, dir] of [
    [demoPlugin(), 'skills/greet'],
    [{ 'greet/SKILL.md': skillFile('greet') }, 'greet'],
    [{ '.claude/skills/greet/SKILL.md': skillFile('greet') }, '.claude/skills/greet'],
  ]) {
    const lab = fakeLab(files);
    const options = { paths: [join(lab.cwd, dir)], runs: 1, allowTools: ['Write'] };
    const planned = await planDrafts(file, lab.options(options), lab.context());
    initSuite(options.paths[0], { drafts: readDrafts(file) });
    const real = await lab.dryRun({ ...options, tags: ['model-written'] });
    const cases = real.cases.filter(({ format }) => format === 'plugin-eval');

    assert.deepEqual([real.problems, real.warnings, real.findings, real.cases.length], [[], [], [], 6]);
    assert.deepEqual(
      planned.cases,
      cases.map((each) => ({ ...each, id: each.name })),
    );
    const odd = cases.find(({ name }) => name === 'greet-odd-text');
    assert.deepEqual(
      [odd.prompt, ...odd.graders.slice(0, 3).map(({ text }) => text)],
      [AWKWARD.prompt, ...AWKWARD.expect],
    );
  }
});

test('faulty drafts are refused, with the cause', () => {
  const [good] = GUIDE.cases;
  for (const [drafts, message] of [
    [{ cases: [{ ...good, name: '1' }] }, /say what the case is about/],
    [{ cases: [{ ...good, name: '../up' }] }, /say what the case is about/],
    [{ cases: [good, good] }, /each name once/],
    [{ cases: [{ ...good, expect: [] }] }, /expect/],
    [{ probes: GUIDE.probes.slice(1) }, /each twin/],
    [{}, /at least one case or probe/],
  ])
    assert.throws(() => readDrafts(draftsFile(drafts)), message);
});

test("new tests are warned of if the repository's rules or the user's own ignore them", async () => {
  const cwd = project(demoPlugin());
  const home = project({ '.config/git/ignore': '# Mine\nevals/\n' });
  const { written } = pathsOf(initSuite(join(cwd, 'skills/greet')));
  const places = async (env) => (await ignoreWarnings(written, env)).map(({ file, line }) => `${file}:${line}`);
  assert.deepEqual(await places({ HOME: home }), []);
  git(cwd, 'init', '-q');
  assert.deepEqual(await places({ HOME: home }), [join(home, '.config/git/ignore:2')]);
  write(cwd, { '.gitignore': 'evals/*\n!evals/greet-*\n' });
  assert.deepEqual(await places({}), []);
});

test("a dry run names edits to the skill under test, and runs none of the repository's programs", async () => {
  const suite = Object.entries(ahoyCase('hi', '/demo:greet Sam')).map(([path, text]) => [`skills/greet/${path}`, text]);
  const others = { 'skills/wave/SKILL.md': skillFile('wave'), 'README.md': 'Old.', 'skills/greet/é 1.md': 'Old.' };
  const lab = fakeLab(demoPlugin({ ...Object.fromEntries(suite), ...others, '.gitattributes': '*.md filter=x' }));
  git(lab.cwd, 'init', '-q');
  git(lab.cwd, 'add', '-A');
  assert.equal((await lab.dryRun()).uncommitted, undefined);
  git(lab.cwd, '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'First');
  git(lab.cwd, 'config', 'filter.x.clean', 'touch filtered; cat');
  write(lab.cwd, {
    'skills/wave/SKILL.md': skillFile('wave', { body: 'New.' }),
    'README.md': 'New.',
    'skills/greet/é 1.md': 'New.',
    'skills/greet/evals/hi/prompt.md': '/demo:greet Kim',
  });
  assert.deepEqual((await lab.dryRun()).uncommitted, [join(lab.cwd, 'skills/greet/é 1.md')]);
  assert.equal(existsSync(join(lab.cwd, 'filtered')), false);
});
