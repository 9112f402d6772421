import assert from 'node:assert/strict';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, skillFile } from '../../support/project.ts';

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
  assert.deepEqual([json.cases, json.likely_trials, json.trials], [1, 1 + 2 + 2 * 5, 1 + 3 + 2 * 12]);
  assert.ok(json.likely_cost_usd > 0 && json.likely_cost_usd < json.cost_usd);
  assert.equal(existsSync(join(cwd, '.skill-lab')), false);
});

const RULE = 'Close with "Fair winds".';
const caseIn = (folder) => ({
  [`${folder}/prompt.md`]: `---\nruns: 1\n---\n/demo:greet ${folder.split('/').at(-1)}\n`,
  [`${folder}/graders/says.md`]: '---\ntype: regex\npattern: Fair winds\n---\n',
});

test("a skill that is linked into its plugin has the plugin's cases, by whichever path it is named", async () => {
  const root = project({
    '.git/HEAD': 'ref: refs/heads/main\n',
    'shared/greet/SKILL.md': skillFile('greet'),
    'demo/.claude-plugin/plugin.json': { name: 'demo' },
    ...caseIn('demo/evals/Ann'),
    ...caseIn('shared/greet/evals/Bo'),
  });
  const cwd = join(root, 'demo');
  mkdirSync(join(cwd, 'skills'));
  symlinkSync('../../shared/greet', join(cwd, 'skills/greet'));
  for (const [from, skill] of [
    [root, 'demo/skills/greet'],
    [cwd, 'skills/greet/SKILL.md'],
    [cwd, '../shared/greet'],
  ]) {
    const { json, text } = await lab(['improve', skill, '--dry-run', '--json'], { cwd: from });
    assert.equal(json?.cases, 2, text);
  }
  const proposal = { edits: [{ file: 'SKILL.md', old: '', new: RULE }], explanation: '' };
  const model = script({
    agent: ({ schema, text }) => (schema ? { json: proposal } : text.includes(RULE) ? RULE : 'Hi'),
  });
  assert.equal((await lab(['improve', 'greet', '--json'], { cwd, model })).json.verdict, 'better');
  assert.equal((await lab(['improve', '--resume', '--apply'], { cwd })).code, 0);
  assert.ok(read(root, 'shared/greet/SKILL.md').includes(RULE));
});
