import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { lab } from '../../support/in-process.ts';
import { demoPlugin, project, rubric, skillFile } from '../../support/project.ts';

test('what cannot be improved is refused before anything starts, and a dry run forecasts without a login', async () => {
  const cwd = project(
    demoPlugin({
      'tests/Annika/test.md': rubric('/demo:greet Annika'),
      'notes.yaml': '- case: Anika\n  note: Too curt.\n',
    }),
  );
  const refusals = [
    [[project({ 'SKILL.md': skillFile('lone') })], /has no case that grades its work.*skill-lab init/],
    [['greet', '--labels', 'notes.yaml'], /notes\.yaml:1.* No case is called "Anika"\. Did you mean Annika\?/],
  ];
  for (const [args, message] of refusals) {
    const { code, text } = await lab(['improve', ...args, '--dry-run'], { cwd });
    assert.match(text, message);
    assert.equal(code, 3);
  }
  const { json } = await lab(['improve', 'greet', '--dry-run', '--json'], { cwd });
  assert.deepEqual([json.cases, json.trials, json.cost_usd > 0], [1, 1 + 3 + 2, true]);
  assert.equal(existsSync(join(cwd, '.skill-lab')), false);
});
