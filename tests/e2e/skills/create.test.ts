import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scriptedModel } from '../../support/model.ts';
import { allText, demoPlugin, project, read } from '../../support/project.ts';
import { actor, typeIn } from '../../support/session.ts';

const VALUES = {
  name: 'tidy-csv',
  description: 'Tidies a CSV: drops "doubled" rows (by id). Use when an export is messy & costs $5 to fix.',
  direct: 'Tidy this: a,a,b',
  symptom: 'Why is everyone in here twice?',
  control: 'What does CSV stand for?',
  tools: 'Read,Grep',
  prompt: 'Tidy this: a,a,b',
  expect: 'Drops one row',
};

for (const [kind, path, file, cases] of [
  ['skill', 'skills/tidy-csv', 'skills/tidy-csv/SKILL.md', /Plan: 3 cases/],
  ['agent', 'agents/tidy-csv.md', 'agents/tidy-csv.md', /Plan: 1 case/],
]) {
  test(`/plugin-curator:create-${kind} scaffolds and checks with no permission prompt`, async (t) => {
    const cwd = project(demoPlugin());
    const claude = actor(function* ({ run }) {
      assert.match(yield run(/ create /, VALUES), new RegExp(`^Wrote ${file}`));
      assert.doesNotMatch(yield run(/ validate /, { path }), /Exit code/);
      assert.match(yield run(/--dry-run/, { path }), cases);
    });
    const model = await scriptedModel(t, { agent: claude.respond });
    const { prompts } = await typeIn(`/plugin-curator:create-${kind} tidy-csv`, { cwd, model });

    claude.check();
    assert.deepEqual([prompts, claude.unused()], [[], []]);
    assert.ok(read(cwd, file).includes(VALUES.description));
    assert.ok(allText(cwd).includes(VALUES.direct));
  });
}
