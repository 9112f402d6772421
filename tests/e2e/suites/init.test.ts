import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { initSuite } from '../../../lib/commands/init.ts';
import { pinnedClaude } from '../../../scripts/harness.ts';
import { evaluate, lab, start } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { allText, demoPlugin, project, read, skillFile, write } from '../../support/project.ts';
import { loadAt } from '../../support/suites.ts';

test('the starter suite scores the same here and in claude plugin eval', async (t) => {
  const cwd = project(demoPlugin());
  const { code, text } = await lab(['init', 'greet', '--symptom', 'Sam has just walked in.'], { cwd });
  assert.equal(code, 0);
  assert.match(text, /Wrote evals\/greet-direct.*skill-lab evaluate \. --tag greet/);
  const useGreet = steps({ tool: 'Skill', input: { skill: 'demo:greet' } }, 'Ahoy');
  const model = await scriptedModel(t, {
    agent(request) {
      // The judge of claude plugin eval has no schema, and no tools.
      if (!request.body.tools?.length) return 'PASS';
      if (request.prompt.includes('minutes')) return '210';
      return request.prompt.includes('walked in') ? 'Hello' : useGreet(request);
    },
  });
  const flags = ['--tag', 'greet', '--runs', '1', '--ablation', 'none', '--trust-plugin'];
  const ours = await evaluate(cwd, model, flags);
  const peer = await start(pinnedClaude(), ['plugin', 'eval', '.', ...flags, '--json'], { cwd, model }).ended;
  const expected = ['greet-control 1', 'greet-direct 1', 'greet-symptom 0.5'];
  assert.deepEqual(
    ours.card.cases.map(({ name, arms }) => `${name} ${arms.with.score}`),
    expected,
  );
  assert.deepEqual(
    peer.json.cases.map(({ name, aggregates }) => `${name} ${aggregates.score}`),
    expected,
  );
  assert.deepEqual(ours.card.warnings, []);
});

test('it overwrites nothing, and adds only the cases that are missing', () => {
  const root = project(demoPlugin({ 'evals/greet-direct/case.yaml': 'mine' }));
  const written = () => initSuite(join(root, 'skills/greet/SKILL.md')).cases.map((each) => each.written);
  assert.deepEqual(written(), [false, true, true]);
  assert.equal(allText(join(root, 'evals/greet-direct')), 'mine');
  write(root, { 'evals/greet-symptom/prompt.md': 'edited' });
  assert.deepEqual(written(), [false, false, false]);
  assert.equal(read(root, 'evals/greet-symptom/prompt.md'), 'edited');
});

test("a loose, a project's or a hidden skill gets a suite that loads, whatever its description", () => {
  const description = '"Приветствует: # \\"всех\\" --- Use when the user asks for a greeting."';
  const rows = [
    ['greet', {}, ['quiet', 'fire', 'fire']],
    ['.claude/skills/greet', { description }, ['quiet', 'fire', 'fire']],
    ['greet', { extra: 'disable-model-invocation: true' }, ['quiet', '/greet:greet', '/greet:greet']],
  ];
  for (const [dir, header, expected] of rows) {
    const root = project({ [`${dir}/SKILL.md`]: skillFile('greet', header) });
    const { cases, problems } = loadAt(initSuite(join(root, dir)).root);
    assert.deepEqual([problems, cases.flatMap(({ warnings }) => warnings)], [[], []]);
    assert.deepEqual(
      cases.map(({ selection, action }) => /^\/\S+/.exec(action.prompt)?.[0] ?? selection[0].expect),
      expected,
    );
  }
});

test('an unknown skill is answered with the likely one', async () => {
  const { code, text } = await lab(['init', 'gret'], { cwd: project(demoPlugin()) });
  assert.equal(code, 3);
  assert.match(text, /no skill or folder "gret".*Did you mean greet\?/);
});
