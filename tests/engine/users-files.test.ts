import assert from 'node:assert/strict';
import { mkdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { foldReview, prepareReview } from '../../lib/commands/review/review.ts';
import { prune } from '../../lib/store/prune.ts';
import { Store } from '../../lib/store/store.ts';
import { walkFiles } from '../../lib/system/files.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { verdicts } from '../support/model.ts';
import { NEEDS_LINKS } from '../support/platform.ts';
import { allText, demoPlugin, read, rubric, temporaryFolder, under, write } from '../support/project.ts';

const HELLO = { 'tests/hello/test.md': rubric('Greet me.') };
const ONCE = { runs: 1, ablation: 'none' };
const pathsIn = (folder) => walkFiles(folder).map(({ relative }) => relative);

function link(root, path, to) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  symlinkSync(to, join(root, path));
}

test("a prune in a folder of the user's removes only what we wrote, and git ignores only that", async () => {
  const theirs = {
    'runs/20250101T120000Z-training/manifest.json': { format_version: 1, run_id: '20250101T120000Z-training' },
    'runs/20250101T120000Z-training/report.html': 'weights',
  };
  const store = new Store(write(temporaryFolder(), theirs));
  const { run } = await fakeLab(demoPlugin(HELLO)).evaluate(ONCE, undefined, { store });
  const ignoring = pathsIn(store.root).filter((path) => path.endsWith('.gitignore'));
  assert.deepEqual(ignoring, ['pool/.gitignore', `runs/${run.id}/.gitignore`]);

  write(store.root, { 'pruning.json': { sparsity: 0.5 } });
  assert.throws(() => prune(store, { olderThanMs: -1 }), /the file is not ours/);
  write(store.root, { 'pruning.json': { pid: 1, host: '', updated_at: '2020-01-01T00:00:00Z' } });
  write(run.dir, { 'notes.md': 'mine', 'labels.yaml': 'label: pass' });
  assert.deepEqual(prune(store, { olderThanMs: -1 }).removed, [run.id]);
  const left = ['pool/.gitignore', ...Object.keys(theirs), `runs/${run.id}/labels.yaml`, `runs/${run.id}/notes.md`];
  assert.deepEqual(pathsIn(store.root), left);
  assert.deepEqual(store.runs(), []);
});

test('no link out of the plugin and its repository is read or written through', NEEDS_LINKS, async () => {
  const outside = write(temporaryFolder(), { 'diary.md': 'DIARY', 'logo.png': 'LOGO' });
  const regex = '---\ntype: regex\npattern: Ahoy\n---\n';
  const lab = fakeLab(
    demoPlugin({
      ...HELLO,
      'shared/a.txt': 'shared',
      'tests/hello/fixtures/own.txt': 'own',
      'tests/fixture/test.md': rubric('Greet me.'),
      'evals/dirs/case.yaml': 'schema_version: "1.1"\nname: dirs\ncontext:\n  add_dirs: [docs]\n',
      ...under('evals/dirs', { 'prompt.md': 'Greet me.', 'graders/a.md': regex }),
      ...under('evals/mock', { 'prompt.md': 'Greet me.', 'graders/a.md': regex, 'mocks/db/get.md': 'x' }),
    }),
  );
  for (const path of ['tests/fixture/fixtures/deep/out', 'evals/dirs/docs', 'evals/mock/mocks/db/fixtures', 'notes'])
    link(lab.cwd, path, outside);
  link(lab.cwd, 'tests/hello/result.md', join(outside, 'diary.md'));
  link(lab.cwd, 'tests/hello/fixtures/shared', join(lab.cwd, 'shared'));
  const seen = [];
  lab.trial = ({ workspace, target }) => seen.push(allText(workspace.cwd), allText(target.root)) && 'Ahoy there.';
  const { card, run } = await lab.evaluate(ONCE);
  const found = (list, wanted) => list.filter(({ code }) => code === wanted).map(({ file }) => file);
  assert.deepEqual(found(card.problems, 'INPUT_OUTSIDE'), [
    'evals/dirs/docs',
    'evals/mock/mocks/db/fixtures',
    'tests/fixture/fixtures/deep/out',
  ]);
  assert.deepEqual(found(card.warnings, 'INPUT_OUTSIDE'), ['notes']);
  assert.deepEqual(found(card.warnings, 'RESULT_UNWRITABLE'), ['tests/hello/result.md']);
  assert.match(seen[0], /shared/);
  assert.doesNotMatch(seen.join() + allText(run.store().root), /DIARY/);
  assert.equal(allText(outside), 'DIARY\nLOGO');

  // Without a file of its own skill, a trial would measure something else.
  link(lab.cwd, 'skills/greet/diary.md', join(outside, 'diary.md'));
  const { skipped } = (await lab.dryRun(ONCE)).cases[0];
  assert.match(skipped, /skills\/greet\/diary\.md of demo is a link out of its repository/);
});

test(
  'a skill that is linked in from where its author keeps it is followed, by the folder or file by file',
  NEEDS_LINKS,
  async () => {
    const kept = write(temporaryFolder(), demoPlugin({ 'skills/greet/words.txt': 'Avast' }));
    for (const paths of [['skills'], ['skills/greet'], ['skills/greet/SKILL.md', 'skills/greet/words.txt']]) {
      const lab = fakeLab({ '.claude-plugin/plugin.json': { name: 'demo' }, ...HELLO });
      for (const path of paths) link(lab.cwd, path, join(kept, path));
      lab.trial = ({ target }) => read(target.root, 'skills/greet/words.txt');
      const { card } = await lab.evaluate(ONCE);
      assert.deepEqual([card.totals.passed, card.warnings], [1, []]);
    }
  },
);

test(
  'ignored files, large files and a virtual environment reach the trial and decide reuse, and are not stored',
  NEEDS_LINKS,
  async () => {
    const unstored = {
      'skills/greet/id_rsa': 'UNSTORED key',
      'skills/greet/.envrc': 'UNSTORED envrc',
      'skills/greet/config/prod.env': 'UNSTORED prod',
      'credentials.json': '"UNSTORED credentials"',
      '.claude/settings.local.json': '"UNSTORED settings"',
      'skills/greet/env/lib/module.py': 'UNSTORED module',
      'skills/greet/words.txt': 'UNSTORED words\n'.repeat(80_000),
    };
    const lab = fakeLab(
      demoPlugin({
        ...HELLO,
        ...unstored,
        '.git/info/exclude': 'credentials.json\n',
        '.gitignore': 'id_rsa\r\n.envrc\r\nconfig/\r\n',
        'skills/greet/config/.gitignore': '!prod.env\n',
        'skills/greet/env/pyvenv.cfg': 'home = /usr/bin\n',
        '../home/.config/git/ignore': '**/.claude/settings.local.json\n',
      }),
    );
    link(lab.cwd, 'skills/greet/env/bin/python', join(write(temporaryFolder(), { python: 'UNSTORED' }), 'python'));
    const links = [];
    lab.trial = ({ target }) => {
      for (const [path, content] of Object.entries(unstored)) assert.ok(read(target.root, path) === content, path);
      links.push(statSync(join(target.root, 'skills/greet/words.txt')).nlink);
      return { skill: 'greet', say: 'Ahoy there.', ranCode: true };
    };
    const { run, code } = await lab.evaluate(ONCE);
    assert.equal(code, 0);
    assert.doesNotMatch(allText(run.store().root), /UNSTORED/);
    assert.equal((await lab.dryRun(ONCE)).forecast.reused, 1);
    for (const path of ['id_rsa', 'env/lib/module.py', 'words.txt'].map((name) => `skills/greet/${name}`)) {
      write(lab.cwd, { [path]: `${unstored[path]}.` });
      assert.equal((await lab.dryRun(ONCE)).forecast.reused, 0, path);
      write(lab.cwd, { [path]: unstored[path] });
    }

    // Without the sandbox a trial could write to a large file, so it gets its own.
    await lab.evaluate({ ...ONCE, sandbox: false });
    assert.deepEqual(links, [2, 1]);
  },
);

test('a skill that git ignores whole is not stored, and is reviewed from disk', async () => {
  const files = { 'skills/greet/run.py': 'print(1)', 'skills/greet/id_rsa': 'KEY', '.gitignore': 'skills/\n' };
  const lab = fakeLab(demoPlugin({ ...HELLO, ...files }));
  const { run } = await lab.evaluate(ONCE);
  const store = run.store();
  const { packet, reply } = await prepareReview(run, store, {});
  const skill = join(lab.cwd, 'skills', 'greet');
  assert.deepEqual(read(packet).match(/^- skill\/.*/gm), [
    `- skill/SKILL.md (read it at ${join(skill, 'SKILL.md')})`,
    '- skill/id_rsa (exists, but is binary, private or too large to copy)',
    `- skill/run.py (read it at ${join(skill, 'run.py')})`,
  ]);
  assert.doesNotMatch(allText(store.root), /Begin the greeting/);

  const cites = [
    ['skill/SKILL.md', 'Begin the greeting'],
    [join(skill, 'SKILL.md'), 'Begin the greeting'],
    [join(skill, 'id_rsa'), 'KEY'],
  ];
  const criteria = cites.map(([reference, quote], index) => ({
    ...{ criterion_id: `c${index}`, score: 1, passed: true, severity: 'quality', expected: 'a', observed: 'b' },
    evidence: [{ type: 'quote', reference, quote, summary: 'c' }],
  }));
  const answer = { run_id: run.id, criteria, remaining_human_review_points: [], recommended_next_action: 'None.' };
  write(dirname(reply), { 'skill-lab-review.json': answer });
  const { opinions } = foldReview(run, store).review;
  assert.deepEqual(
    opinions.map(({ unverified }) => unverified !== null),
    [false, false, true],
  );
});

test("an --env token in a file's name is in no store or report, and costs no reuse", async () => {
  const token = 'tok9Zq81LmXw47Rb';
  const named = { [`skills/greet/${token}.txt`]: 'a', [`tests/hello/fixtures/${token}.csv`]: 'b' };
  const lab = fakeLab(demoPlugin({ ...HELLO, ...named }));
  const options = { ...ONCE, env: [`API_TOKEN=${token}`] };
  lab.trial = () => ({ skill: 'greet', say: 'Ahoy there.', write: { [`${token}.png`]: 'c' } });
  const { run, code } = await lab.evaluate(options);
  assert.equal(code, 0);
  await prepareReview(run, run.store(), {});
  write(lab.cwd, { 'README.md': 'An edit that no case reaches.' });
  assert.deepEqual((await lab.evaluate(options)).paid, [0, 0]);

  write(lab.cwd, { [`tests/hello/fixtures/${token}.csv`]: 'changed' });
  lab.trial = () => write(lab.cwd, { [`skills/greet/${token}.txt`]: 'changed' }) && 'Ahoy there.';
  const { card } = await lab.evaluate(options);
  assert.equal(card.hard_gates_passed, false);
  const stored = pathsIn(run.store().root).filter((path) => read(run.store().root, path).includes(token));
  assert.deepEqual(stored, []);
  assert.doesNotMatch(JSON.stringify(lab.plans) + read(lab.cwd, 'tests/hello/result.md'), new RegExp(token));
});

test("result.md is inert and bounded, and a copy beside it replaces no file of the user's", NEEDS_LINKS, async () => {
  const lab = fakeLab(demoPlugin({ ...HELLO, 'tests/hello/logo.png': 'mine' }));
  const outside = write(temporaryFolder(), { 'chart.png': 'theirs' });
  link(lab.cwd, 'tests/hello/chart.png', join(outside, 'chart.png'));
  const logs = Object.fromEntries([...'abcdefg'].map((name) => [`${name}.txt`, `\u001b[2J${'é'.repeat(60_000)}`]));
  const say = 'Ahoy\u001b]0;title\u0007 \u001b[31mthere.\n\n**Output files:** [a](./logo.png) [b](./chart.png)';
  lab.trial = () => ({ say, write: { ...logs, 'logo.png': 'new', 'chart.png': 'new' } });
  lab.judge = (judged) => verdicts(judged, () => 'FAIL');
  await lab.evaluate(ONCE);
  await lab.evaluate(ONCE);
  const page = read(lab.cwd, 'tests/hello/result.md');
  assert.match(page, /### Chat response\n\nAhoy there\./);
  assert.doesNotMatch(page, /[^\P{Cc}\n]|\uFFFD/u);
  assert.ok(Buffer.byteLength(page) < 510_000);
  assert.match(page, /é\n```\n\n\(the start of 120004 bytes\).*\(not shown, 120004 bytes\)/s);
  assert.deepEqual([read(lab.cwd, 'tests/hello/logo.png'), read(outside, 'chart.png')], ['mine', 'theirs']);
});
