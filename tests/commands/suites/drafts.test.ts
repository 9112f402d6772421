import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ignoreWarnings, initSuite, pathsOf } from '../../../lib/commands/init.ts';
import { planDrafts } from '../../../lib/commands/plan-drafts.ts';
import { ENOUGH_PROBES, heldOutLimits, splitProbes } from '../../../lib/plan/probe-splits.ts';
import { probesFor, unsplit } from '../../../lib/plan/tune-probes.ts';
import { copyFinder } from '../../../lib/suite/copied-words.ts';
import { readDrafts } from '../../../lib/suite/drafts.ts';
import { loadSuites } from '../../../lib/suite/load.ts';
import { checkShapes } from '../../../lib/suite/skill-lab-shape.ts';
import { Targets } from '../../../lib/target/locate.ts';
import { ROOT } from '../../../scripts/harness.ts';
import { ahoyCase } from '../../support/cases.ts';
import { fakeLab } from '../../support/fake-lab.ts';
import { lab as command, evaluate } from '../../support/in-process.ts';
import { script, steps } from '../../support/model.ts';
import { demoPlugin, project, read, skillFile, write } from '../../support/project.ts';
import { jsonBlocks } from '../../support/session.ts';

const GUIDE_TEXT = read(ROOT, 'skills/evaluate/drafting.md');
const GUIDE = Object.assign({}, ...jsonBlocks(GUIDE_TEXT));
const AWKWARD = {
  name: 'odd-text',
  prompt: '---\nnot: a header\n---\nСм. issue #212: "a" \\b',
  expect: ['Пишет: да # нет', 'Пишет: да # нет', '--- ?'],
  file: 'out.md',
};
const draftsFile = (drafts) => join(project({ 'drafts.json': drafts }), 'drafts.json');
const git = (cwd, ...args) => execFileSync('git', args, { cwd, env: { PATH: process.env.PATH, HOME: cwd } });

test('drafts are planned as they will run, wherever the skill stands, and their text stays as it is', async () => {
  const file = draftsFile({ cases: [...GUIDE.cases, AWKWARD] });
  for (const [files, dir] of [
    [demoPlugin(), 'skills/greet'],
    [{ 'greet/SKILL.md': skillFile('greet') }, 'greet'],
    [{ '.claude/skills/greet/SKILL.md': skillFile('greet') }, '.claude/skills/greet'],
  ]) {
    const lab = fakeLab(files);
    const options = { paths: [join(lab.cwd, dir)], runs: 1, allowTools: ['Write', 'Edit'] };
    const planned = await planDrafts(file, lab.options(options), lab.context());
    initSuite(options.paths[0], { drafts: readDrafts(file) });
    const real = await lab.dryRun({ ...options, tags: ['model-written'] });
    const cases = real.cases.filter(({ format }) => format === 'plugin-eval');

    assert.deepEqual([real.problems, real.warnings, real.findings, real.cases.length], [[], [], [], 3]);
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
    [{ cases: [{ ...good, checks: [] }] }, /`checks` or `expect`/],
    [{ cases: [{ ...good, checks: [{ name: 'runs', type: 'command', run: 'true' }] }] }, /type/],
    ...['../up', '/abs', '.git/config', 'dir/', '.'].map((path) => [
      { cases: [{ ...good, files: { [path]: '' } }] },
      /relative paths/,
    ]),
    [{ cases: [{ ...good, files: { a: '', 'a/b': '' } }] }, /below another file/],
    [{ probes: GUIDE.probes.slice(1) }, /each twin/],
    [{}, /at least one case or probe/],
  ])
    assert.throws(() => readDrafts(draftsFile(drafts)), message);
});

const RULES = 'Keep the latest of two rows. Never merge rows that disagree on any column but the date.';
const tidy = () => project(demoPlugin({ 'skills/tidy/SKILL.md': skillFile('tidy', { body: RULES }) }));
const init = (cwd, drafts) => command(['init', 'tidy', '--from', draftsFile(drafts)], { cwd });

test("the guide's case stages its file, and its checks tell the right work from the obvious one", async () => {
  const cwd = tidy();
  assert.equal((await init(cwd, { cases: GUIDE.cases.slice(0, 1) })).code, 0);
  const dedupe = (request) => {
    const dropped = 'demo:tidy' in request.skills ? '01-05' : '03-09';
    const rows = read(cwd, 'evals/tidy-doubled-rows/files/export.csv').split('\n');
    const content = rows.filter((row) => !row.includes(dropped)).join('\n');
    return steps({ tool: 'Write', input: { file_path: 'clean.csv', content } }, 'Done.')(request);
  };
  const { card } = await evaluate(cwd, script({ agent: dedupe }), ['--runs', '1', '--allow-tools', 'Write', 'Edit']);
  assert.deepEqual([card.cases[0].arms.with.score, card.cases[0].arms.without.score], [1, 0]);
  const [{ from }] = loadSuites([cwd], new Targets()).cases[0].workspace.fixtures;
  assert.equal(read(from, 'export.csv'), GUIDE.cases[0].files['export.csv']);
});

test('drafts that could not tell a skill from none are all refused at once, at their lines, and nothing is written', async () => {
  const regex = (pattern, more) => ({ checks: [{ name: 'it', type: 'regex', pattern, ...more }] });
  const faulty = [
    [{ prompt: 'Tidy this, and KEEP the *latest* of\ntwo rows', ...regex('x{9}') }, /repeats the skill's words/],
    [{ files: { 'NOTES.md': 'So: rows that disagree on any column but the' }, ...regex('x{9}') }, /NOTES.md in/],
    [regex('Oslo'), /an echo of the prompt/],
    [regex('Lima|'), /can never fail/],
    [regex('Lima', { match: 'not_contains' }), /leaves the forbidden thing out/],
    [{ files: { 'a.csv': '1,Lima' }, file: 'a.csv', ...regex('Lima') }, /the untouched fixtures/],
    [regex('the latest', { target: 'trace' }), /the skill's own text/],
    [regex('(Lima'), /Invalid regular expression/],
    [regex('Lima', { flag: 'i' }), /`flags`/],
  ];
  const cases = faulty.map(([draft], index) => ({ name: `draft-${index}`, prompt: 'Tidy: 1,Oslo', ...draft }));
  const file = draftsFile(`{"cases": [\n${cases.map((each) => JSON.stringify(each)).join(',\n')}\n]}`);
  const cwd = tidy();
  for (const args of [
    ['init', 'tidy', '--from', file],
    ['evaluate', 'skills/tidy', '--dry-run', '--drafts', file],
  ]) {
    const { code, stderr } = await command(args, { cwd });
    const said = stderr.replace(/\s+/g, ' ').split('drafts.json:');
    assert.equal(code, 3);
    for (const [index, [, message]] of faulty.entries())
      assert.match(said.filter((each) => Number.parseInt(each, 10) === index + 2).join(), message);
  }
  const made = await command(['create', 'skill', 'sweep', '--description', 'Sweeps.', '--from', file], { cwd });
  assert.deepEqual(
    [made.code, existsSync(join(cwd, 'skills/sweep')), existsSync(join(cwd, 'evals'))],
    [3, false, false],
  );
});

test("a skill's code, paths, questions and short phrases may be repeated, and its rules in any script may not", () => {
  const free = ['what does this function do?', 'Read docs/a/b/c/d/e/f/g/h.md first', 'Run the tests'];
  const code = 'if err is not nil then return nil and the err';
  const rules = ['Begin the greeting with "Ahoy".', '重複した行がある場合は最新の行だけを残してください。'];
  const copiedIn = copyFinder([...free, `\`\`\`\n${code}\n\`\`\``, ...rules.map((each) => `1. ${each}`)].join('\n\n'));
  for (const text of [...free, code]) assert.equal(copiedIn(text), undefined);
  for (const text of rules) assert.ok(copiedIn(`Hello. ${text} Thanks`), text);
});

test("probes in the guide's number let tune confirm a gain, and too few are refused", async () => {
  assert.ok(GUIDE_TEXT.includes(`Write ${ENOUGH_PROBES} that should trigger it\nand ${ENOUGH_PROBES} near misses`));
  const some = (count, should_trigger) =>
    Array.from({ length: count }, (_, index) => {
      const id = `ask-${should_trigger}-${index}`;
      return { id, prompt: id, should_trigger, rationale: 'Made up.' };
    });
  const cwd = tidy();
  for (const [probes, message] of [
    [GUIDE.probes, /has 1 probe/],
    [[...some(6, true), ...some(6, false)], /Only 3 held-out/],
    [some(ENOUGH_PROBES, true), /must\s+stay\s+quiet/],
  ])
    assert.match((await init(cwd, { probes })).stderr, message);
  const probes = [...GUIDE.probes, ...some(ENOUGH_PROBES - 1, true), ...some(ENOUGH_PROBES - 1, false)];
  assert.equal((await init(cwd, { probes })).code, 0);

  const { cases } = loadSuites([cwd], new Targets());
  const skill = cases[0].target.skills.find(({ name }) => name === 'tidy');
  const written = probesFor(cases, skill).flatMap((each) => unsplit(each, skill));
  assert.deepEqual([written.length, heldOutLimits(splitProbes(written, 'tidy'))], [probes.length, []]);
  assert.deepEqual(checkShapes(skill.dir)[0].problems, []);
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
  write(cwd, { '.gitignore': '!*.md\n*.csv\n', 'evals/greet-direct/files/é 1.csv': '' });
  assert.deepEqual(await places({}), [join(cwd, '.gitignore:2')]);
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

test('a printed command keeps the spaces of its path, and cases go where the manifest says', async () => {
  const manifest = { name: 'demo', experimental: { evals: 'a..b' } };
  const cwd = project({ 'my  demo/.claude-plugin/plugin.json': manifest });
  const created = await command(['create', 'skill', 'greet', '--description', 'Greets.', '--plugin', 'my  demo'], {
    cwd,
  });
  assert.match(created.stdout, /evaluate 'my {2}demo\/skills\/greet'/);
  assert.match((await command(['init', 'my  demo/skills/greet'], { cwd })).stdout, /evaluate 'my {2}demo' --tag greet/);
  assert.ok(existsSync(join(cwd, 'my  demo/a..b')));
});
