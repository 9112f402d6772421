import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readDefinition } from '../../../lib/target/header.ts';
import { lab } from '../../support/in-process.ts';
import { allText, demoPlugin, project, read, skillFile } from '../../support/project.ts';

const DESCRIPTION = '"Tidies" a CSV: rows # and columns --- fast. Use when an export is messy.';
const create = (cwd, kind, name, ...flags) =>
  lab(['create', kind, name, '--description', DESCRIPTION, '--json', ...flags], { cwd });

test('in a project, a plugin or a new plugin, what is created validates cleanly and has cases', async () => {
  for (const [files, flags, root] of [
    [{}, [], '.claude'],
    [demoPlugin(), [], '.'],
    [{}, ['--plugin', 'plugins/data-kit'], 'plugins/data-kit'],
  ]) {
    const cwd = project(files);
    for (const [kind, file, count] of [
      ['skill', 'skills/tidy-csv/SKILL.md', 3],
      ['agent', 'agents/tidy-csv.md', 1],
    ]) {
      const made = (await create(cwd, kind, 'tidy-csv', ...flags)).json;
      assert.equal(made.file, join(cwd, root, file));
      assert.equal(readDefinition(made.file).fields.description, DESCRIPTION.replace('---', '—'));
      const plan = (await lab(['evaluate', made.target, '--dry-run', '--json'], { cwd })).json;
      assert.deepEqual([plan.problems, plan.cases.map(({ skipped }) => skipped)], [[], Array(count).fill(null)]);
    }
    assert.deepEqual((await lab(['validate', root, '--json'], { cwd })).json.findings, []);
  }
});

test('nothing is overwritten, and a refusal writes nothing', async () => {
  const cwd = project(
    demoPlugin({
      'commands/ship.md': 'Ship it.',
      'agents/other-name.md': skillFile('helper'),
      'tests/agents/tester/first-task/test.md': 'Mine.',
    }),
  );
  const before = allText(cwd);
  for (const [kind, name, message] of [
    ['skill', 'greet', /skills\/greet This is already there/],
    ['skill', 'ship', /commands\/ship.md This is already there/],
    ['agent', 'helper', /other-name.md This is already there/],
    ['agent', 'tester', /test.md This is already there/],
    ['skill', '../up', /cannot be the name of a skill/],
  ]) {
    const { code, text } = await create(cwd, kind, name);
    assert.equal(code, 3);
    assert.match(text, message);
  }
  assert.match((await lab(['create', 'skill', 'x', '--description', ' '], { cwd })).text, /has 0 characters/);
  assert.equal(allText(cwd), before);
});

test('a starter case that is already there is kept, and a marketplace needs a plugin named', async () => {
  const cwd = project(demoPlugin({ 'evals/wave-direct/prompt.md': 'Mine.' }));
  assert.deepEqual((await create(cwd, 'skill', 'wave')).json.kept, [join(cwd, 'evals/wave-direct')]);
  assert.equal(read(cwd, 'evals/wave-direct/prompt.md'), 'Mine.');

  const market = project({ '.claude-plugin/marketplace.json': { name: 'market', plugins: [] } });
  assert.match((await create(market, 'agent', 'helper')).text, /This is a marketplace.*--plugin/);
  assert.equal(existsSync(join(market, '.claude')), false);
});
