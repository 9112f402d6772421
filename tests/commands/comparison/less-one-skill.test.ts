import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { armFault } from '../../../lib/hosts/claude/preflight.ts';
import { armFault as codexFault, placeSkills } from '../../../lib/hosts/codex/skills.ts';
import { withoutSkill } from '../../../lib/plan/own-skill.ts';
import { readPlugin } from '../../../lib/target/plugin.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { script, steps } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, skillFile, write } from '../../support/project.ts';
import { scriptedHost } from '../../support/scripted-host.ts';

const SUITE = [{ id: 1, prompt: 'Greet Sam', assertions: [{ type: 'contains', value: 'Ahoy' }] }];
const FILES = demoPlugin({
  'skills/greet/notes.md': 'Notes.\n',
  'skills/greet/evals/evals.json': SUITE,
  'skills/wave/SKILL.md': skillFile('wave'),
  'skills/bow/SKILL.md': skillFile('bow'),
});
const LESS_ONE = ['--ablation', 'skill', '--runs', '1'];

/** Uses greet where it is listed, and otherwise its sibling wave. */
const resourceful = () =>
  script({
    agent: steps(
      ({ skills }) => ({ tool: 'Skill', input: { skill: skills['demo:greet'] ? 'demo:greet' : 'demo:wave' } }),
      ({ text }) => (text.includes('"Ahoy"') ? 'Ahoy' : 'Hello'),
    ),
  });

test('the baseline is paid for again only after an edit that it met', async () => {
  const [cwd, model] = [project(FILES), resourceful()];
  await evaluate(cwd, model, ['--runs', '1']);
  for (const [edit, reused, reason] of [
    [{}, [1, 0], null],
    [{ 'skills/greet/SKILL.md': skillFile('greet', { description: 'Greets.', body: 'Say "Ahoy".' }) }, [0, 1], null],
    [{ 'skills/greet/notes.md': 'More.\n', 'skills/greet/new.md': 'New.\n' }, [1, 1], null],
    [{ 'skills/bow/SKILL.md': skillFile('bow', { body: 'Low.' }) }, [1, 1], null],
    [{ 'skills/wave/SKILL.md': skillFile('wave', { body: 'Say "Ahoy".' }) }, [1, 0], 'skills/wave/SKILL.md changed'],
    [{ 'skills/bow/SKILL.md': skillFile('bow', { description: 'Bows.' }) }, [0, 0], 'skills/bow/SKILL.md changed'],
  ]) {
    const { arms } = (await evaluate(write(cwd, edit), model, LESS_ONE)).cases[1];
    assert.deepEqual(
      [[arms.with.reused, arms.without.reused], arms.without.rerun_reason],
      [reused, reason],
      JSON.stringify(edit),
    );
  }
  // The sibling does the work by now, so the skill adds nothing beside it, though the plugin helps.
  const [lessOne, none] = [await evaluate(cwd, model, LESS_ONE), await evaluate(cwd, model, ['--runs', '1'])];
  assert.deepEqual([lessOne.cases[1].delta, none.cases[1].delta, none.cases[1].arms.without.reused], [0, 1, 1]);
  assert.deepEqual(
    lessOne.card.provenance.targets.map(({ arm }) => arm),
    ['with'],
  );
});

test("the baseline has none of the skill's files, and every report says what it is", async () => {
  // The page plots no fewer than two cases.
  const cwd = project({ ...FILES, 'skills/greet/evals/evals.json': [...SUITE, { ...SUITE[0], id: 2, prompt: 'Hi' }] });
  const host = scriptedHost(resourceful());
  const held = {};
  const connect = async (context) => {
    const connection = await host.connect(context);
    const run = (request) => {
      held[request.arm.name] = ['greet', 'wave'].filter((name) =>
        existsSync(join(request.target.root, 'skills', name)),
      );
      return connection.run(request);
    };
    return { ...connection, run };
  };
  const outputs = ['--markdown', '../out.md', '--report', '../out.html', '--junit', '../out.xml'];
  const { stdout } = await lab(['evaluate', ...LESS_ONE, ...outputs], { cwd, hostFor: () => ({ ...host, connect }) });
  assert.deepEqual(held, { with: ['greet', 'wave'], without: ['wave'] });
  for (const text of [stdout, ...['md', 'html', 'xml'].map((kind) => read(cwd, `../out.${kind}`))]) {
    assert.match(text, /is the same plugin, less only the skill that each case tests/);
    assert.doesNotMatch(text, /against no plugin|With no plugin/);
  }
});

test('each case loses its own skill, and one that has none has no baseline', async () => {
  const cwd = project({
    ...FILES,
    'tests/skills/bow/test.md': rubric('/wave at Sam'),
    'evals/typed/prompt.md': '/wave at Kim',
    'evals/typed/graders/kind.md': '---\ntype: llm\n---\nIs kind\n',
    'evals/whole/prompt.md': 'Be nice',
    'evals/whole/graders/kind.md': '---\ntype: llm\n---\nIs kind\n',
  });
  const { card } = await evaluate(cwd, script(), LESS_ONE);
  assert.deepEqual(
    Object.fromEntries(card.cases.map(({ name, arms }) => [name, [arms.without?.lacks, arms.without?.prompt]])),
    {
      1: ['greet', 'Greet Sam'],
      bow: ['bow', '/demo:wave at Sam'],
      typed: ['wave', 'Wave at Kim'],
      whole: [undefined, undefined],
    },
  );
  assert.match(card.warnings.find(({ code }) => code === 'ABLATION_NO_SKILL').message, /no baseline: whole\.$/);
});

test('a loose skill leaves nothing, so its baseline is the usual one', async () => {
  const [cwd, model] = [project({ 'SKILL.md': skillFile('greet'), 'evals/evals.json': SUITE }), script()];
  await evaluate(cwd, model, ['--runs', '1']);
  const { card } = await evaluate(cwd, model, LESS_ONE);
  assert.deepEqual([card.totals.reused, card.comparison.keeps_plugin], [2, undefined]);
});

test('on either host, a baseline that has the skill or lacks a sibling is refused', () => {
  const target = readPlugin(project(FILES), 'plugin');
  const plugin = withoutSkill(target, target.skills[1]);
  const arm = { plugin, others: [], prompt: 'Greet Sam' };
  const planned = { case: { target, subject: { kind: 'skill', name: 'greet' } }, selection: [] };
  const placed = placeSkills([{ plugin: target, root: target.root }]);
  for (const [loaded, fault] of [
    ['bow wave', /^null$/],
    ['bow greet wave', /still loads greet/],
    ['bow', /did not load wave/],
  ]) {
    const names = loaded.split(' ').map((name) => `demo:${name}`);
    const skills = placed.filter(({ name }) => names.includes(name));
    assert.match(String(armFault({ plugins: [target], slash_commands: names }, planned, arm)), fault);
    assert.match(String(codexFault({ skills, errors: [] }, placed, planned, arm, [target.root])), fault);
  }
});
