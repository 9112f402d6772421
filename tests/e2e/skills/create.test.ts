import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { scriptedModel } from '../../support/model.ts';
import { allText, demoPlugin, project, read } from '../../support/project.ts';
import { actor, jsonBlocks, readTool, typeIn } from '../../support/session.ts';

const VALUES = {
  name: 'tidy-csv',
  description: 'Tidies a CSV: drops "doubled" rows (by id). Use when an export is messy & costs $5 to fix.',
  tools: 'Read,Grep',
  prompt: 'Tidy this: a,a,b',
  expect: 'Drops one row',
};

for (const [kind, path, file, cases] of [
  ['skill', 'skills/tidy-csv', 'skills/tidy-csv/SKILL.md', /^tidy-csv-doubled-rows .*Plan: 2 cases/ms],
  ['agent', 'agents/tidy-csv.md', 'agents/tidy-csv.md', /Plan: 1 case/],
]) {
  test(`/plugin-curator:create-${kind} scaffolds and checks with no permission prompt`, async (t) => {
    const cwd = project(demoPlugin());
    const claude = actor(function* ({ run, sent }) {
      if (kind === 'skill') {
        const [drafts] = jsonBlocks(yield readTool(/`(\/[^`]*drafting\.md)`/.exec(sent())[1]));
        drafts.cases[0].prompt = VALUES.prompt;
        const [, file_path] = /`(\/\S*drafts\S*\.json)`/.exec(sent());
        t.after(() => rmSync(file_path, { force: true }));
        yield { tool: 'Write', input: { file_path, content: JSON.stringify(drafts) } };
      }
      assert.match(yield run(/ create /, VALUES), new RegExp(`^Wrote ${file}`));
      assert.doesNotMatch(yield run(/ validate /, { path }), /Exit code/);
      assert.match(yield run(/--dry-run/, { path }), cases);
    });
    const model = await scriptedModel(t, { agent: claude.respond });
    const { prompts } = await typeIn(`/plugin-curator:create-${kind} tidy-csv`, { cwd, model });

    claude.check();
    assert.deepEqual([prompts, claude.unused()], [[], []]);
    assert.ok(read(cwd, file).includes(VALUES.description));
    assert.ok(allText(cwd).includes(VALUES.prompt));
  });
}
