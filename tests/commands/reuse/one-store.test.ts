import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Store } from '../../../lib/store/store.ts';
import { asCaller } from '../../../lib/system/caller.ts';
import { walkFiles } from '../../../lib/system/files.ts';
import { projectRoot } from '../../../lib/target/project-root.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { project, rubric } from '../../support/project.ts';

const SKILL = '---\nname: greet\ndescription: Use when asked to greet someone.\n---\nSay hello.\n';
const PLUGIN = {
  'plugins/kit/.claude-plugin/plugin.json': '{"name": "kit"}',
  'plugins/kit/skills/greet/SKILL.md': SKILL,
  'plugins/kit/skills/greet/evals/one/test.md': rubric('Greet me', ['PASS: Greets']),
  'plugins/kit/skills/wave/SKILL.md': SKILL.replace('name: greet', 'name: wave'),
};
const LIST = { name: 'shop', owner: { name: 'shop' }, plugins: [{ name: 'kit', source: './plugins/kit' }] };
const MARKETPLACE = { ...PLUGIN, '.claude-plugin/marketplace.json': JSON.stringify(LIST) };
const [KIT, GREET] = ['plugins/kit', 'plugins/kit/skills/greet'];
const ONCE = ['--runs', '1', '--ablation', 'none', '--no-write-result'];
const storesIn = (root) =>
  walkFiles(root).flatMap(({ relative }) => /^(.*)\.skill-lab\/\.gitignore$/.exec(relative)?.[1] ?? []);
const listed = async (cwd) => (await lab(['runs', '--json'], { cwd })).json.runs.map(({ run_id }) => run_id);

for (const [name, files, top, git] of [
  ['a repository', PLUGIN, '', true],
  ['a marketplace without git', MARKETPLACE, '', false],
  ['a plugin without git', PLUGIN, `${KIT}/`, false],
]) {
  test(`${name} has one store, and pays for a trial once`, async () => {
    const [root, model] = [project(files), script({})];
    if (git) mkdirSync(join(root, '.git'));
    const cards = [];
    for (const folder of [GREET, KIT, top]) cards.push((await evaluate(join(root, folder), model, ONCE)).card);
    assert.deepEqual(
      cards.map(({ totals }) => totals.reused),
      [0, 1, 1],
    );
    assert.deepEqual(storesIn(root), [top]);
    assert.ok(cards.every(({ flags }) => !flags.includes('--store')));
    const cwd = join(root, KIT, 'skills/wave');
    assert.equal((await listed(cwd)).length, 3);
    assert.equal((await lab(['report', cards[0].run_id, '--json'], { cwd })).json.run_id, cards[0].run_id);
    assert.match((await lab(['report', cards[0].run_id], { cwd })).stderr, /was made in \.\.\/greet\./);
    const down = script({ agent: () => ({ error: { status: 400 } }) });
    assert.equal((await evaluate(join(root, GREET), down, [...ONCE, '--fresh'])).code, 4);
    const resumed = await evaluate(cwd, model, ['--resume']);
    assert.deepEqual([resumed.code, resumed.card.request.options.paths], [0, ['../greet']]);
  });
}

test('a store in a subfolder is still listed, opened and reused from there', async () => {
  const [root, model] = [project(MARKETPLACE), script({})];
  const cwd = join(root, GREET);
  const { card } = await evaluate(cwd, model, [...ONCE, '--store', '.skill-lab']);
  await evaluate(root, model, ONCE);
  assert.deepEqual(await listed(cwd), [card.run_id]);
  assert.equal((await lab(['report', card.run_id], { cwd })).code, 0);
  assert.equal((await evaluate(cwd, model, ONCE)).card.totals.reused, 1);
});

test('a project file marks a root, and a home is none', () => {
  const home = project({
    '.git/HEAD': '',
    '.claude/skills/mine/SKILL.md': SKILL,
    'work/greet/SKILL.md': SKILL,
    'work/app/.claude/skills/greet/SKILL.md': SKILL,
    'work/mono/.git/HEAD': '',
    'work/mono/kit/skill-lab.yaml': '',
  });
  const rootOf = (folder) => asCaller({ cwd: join(home, folder), env: { HOME: home } }, projectRoot).slice(home.length);
  assert.deepEqual(
    ['work', 'work/greet/evals', 'work/app/.claude/skills/greet', 'work/mono/kit/a', 'work/mono/b'].map(rootOf),
    ['/work', '/work/greet', '/work/app', '/work/mono/kit', '/work/mono'],
  );
});

test('runs that begin together in different stores have different ids', () => {
  const ids = [1, 2, 3, 4].map(() => new Store(project()).createRun('evaluate', 'kit').id);
  assert.equal(new Set(ids).size, 4);
});
