import assert from 'node:assert/strict';
import { existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { statusSchema } from '../../../lib/model/status.ts';
import { ahoyCase } from '../../support/cases.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { script, steps } from '../../support/model.ts';
import { allText, demoPlugin, project, read, skillFile, write } from '../../support/project.ts';
import { scriptedHost } from '../../support/scripted-host.ts';

const says = (id, prompt, value) => ({ id, prompt, assertions: [{ type: 'contains', value }] });
const GREET = [says(1, 'greet Sam', 'Ahoy'), says(2, 'greet Kim', 'Ahoy')];
const FILES = demoPlugin({
  'README.md': 'Demo.\n',
  'skills/greet/evals/evals.json': { evals: GREET },
  'skills/wave/SKILL.md': skillFile('wave', { body: 'Say "Bye".' }),
  'skills/wave/evals/evals.json': { evals: [says(1, 'wave at Sam', 'Bye')] },
  'skills/bow/SKILL.md': skillFile('bow', { extra: 'disable-model-invocation: true' }),
  'agents/critic.md': '---\nname: critic\ndescription: Reviews a greeting.\n---\nBe fair.\n',
});

/** Loads the skill that the prompt begins with, and says what that quotes. */
const obedient = () =>
  script({
    agent: steps(
      ({ prompt }) => ({ tool: 'Skill', input: { skill: `demo:${prompt.split(' ')[0]}` } }),
      ({ text }) => /"(\w+)"/.exec(text)?.[1] ?? 'Hello',
    ),
  });

/** On a host that fails the test if it is started. */
async function status(cwd, ...args) {
  const hostFor = () => ({ ...scriptedHost(script()), connect: () => assert.fail('The host was started.') });
  const result = await lab(['status', ...args], { cwd, hostFor });
  if (!args.includes('--json')) return result;
  const parsed = statusSchema.parse(result.json);
  return { ...parsed, rows: Object.fromEntries(parsed.skills.map((row) => [row.name, row])) };
}
const statesIn = async (cwd) => {
  const { greet, wave } = (await status(cwd, '--json')).rows;
  return [greet, wave].map(({ state, reason }) => reason ?? state);
};
const follow = ({ next }, cwd, model) =>
  lab([...next.command.matchAll(/'([^']*)'|(\S+)/g)].map((word) => word[1] ?? word[2]).slice(1), { cwd, model });

test('each next step works, and leads to the one after it', async () => {
  const [cwd, model] = [project(FILES), obedient()];
  const fresh = await status(cwd, '--json');
  assert.deepEqual(
    fresh.skills.map((row) => [row.name, row.state, row.cases, row.description_tokens, row.body_tokens]),
    [
      ['bow', 'untested', 0, 0, 3],
      ['greet', 'never-run', 2, 10, 8],
      ['wave', 'never-run', 1, 9, 3],
      ['critic', 'untested', 0, 5, 2],
    ],
  );
  assert.equal(existsSync(join(cwd, '.skill-lab')), false);
  assert.equal((await follow(fresh, cwd, model)).code, 0);

  write(cwd, { 'skills/wave/SKILL.md': skillFile('wave', { body: 'Say "Go".' }) });
  const store = allText(join(cwd, '.skill-lab'));
  const edited = await status(cwd, '--json');
  assert.equal(allText(join(cwd, '.skill-lab')), store);
  assert.deepEqual([edited.rows.greet.score, edited.rows.greet.gain], [1, 1]);
  assert.equal(edited.next.command, 'skill-lab evaluate --skill wave');
  assert.match((await status(cwd)).stdout, /^wave: stale, as skills\/wave\/SKILL.md changed\.$/m);
  await follow(edited, cwd, model);

  const failing = await status(cwd, '--json');
  assert.deepEqual([failing.rows.wave.state, failing.rows.wave.score], ['current', 0]);
  assert.match((await follow(failing, cwd, model)).stdout, /wave at Sam/);

  // The first version's trials are stored, but the last score is not theirs.
  write(cwd, FILES);
  const reverted = await status(cwd, '--json');
  assert.deepEqual([reverted.rows.wave.state, reverted.rows.wave.reason], ['stale', 'skills/wave/SKILL.md changed']);
  await follow(reverted, cwd, model);
  const passing = await status(cwd, '--json');
  assert.equal(passing.next.command, 'skill-lab init skills/bow');
  assert.equal((await follow(passing, cwd, model)).code, 0);
  assert.equal((await status(cwd, '--json')).rows.bow.state, 'never-run');

  // The newest trials are of the version that was reverted, and say nothing of what has outdated the result.
  write(cwd, { 'skills/greet/SKILL.md': skillFile('greet', { description: 'Waves.' }) });
  assert.equal((await status(cwd, '--json')).rows.wave.reason, 'skills/greet/SKILL.md changed');
});

test('a result is current exactly while no edit has outdated it', async () => {
  const cwd = project(FILES);
  await evaluate(cwd, obedient(), ['--runs', '1', '--model', 'haiku', '--allow-tools', 'WebFetch']);
  const suite = (...evals) => ({ 'skills/greet/evals/evals.json': { evals } });
  const changed = (name) => `skills/${name}/SKILL.md changed`;
  for (const [edit, expected] of [
    [{}, ['current', 'current']],
    [{ 'README.md': 'Other.\n' }, ['current', 'current']],
    [{ 'skills/wave/SKILL.md': skillFile('wave') }, ['current', changed('wave')]],
    [{ 'skills/wave/SKILL.md': skillFile('wave', { description: 'Greets.' }) }, [changed('wave'), changed('wave')]],
    [suite(GREET[0], says(2, 'greet Lee', 'Ahoy')), ['the case 2 changed', 'current']],
    [suite(GREET[0], says(2, 'greet Kim', 'Hi')), ['the case 2 changed', 'current']],
    [suite(...GREET, says(3, 'greet Lee', 'Ahoy')), ['the case 3 has no result', 'current']],
    [suite(GREET[0]), ['current', 'current']],
    [{ 'skill-lab.yaml': 'effort: low\n' }, Array(2).fill('the effort changed from the default to low')],
  ]) {
    write(cwd, { ...FILES, ...edit });
    assert.deepEqual(await statesIn(cwd), expected, JSON.stringify(edit));
  }
  const { next } = await status(cwd, '--json');
  assert.equal(next.command, 'skill-lab evaluate --runs 1 --model haiku --allow-tools WebFetch');
});

test('a look at one case, another model, a dry run and an outage leave the row as it was', async () => {
  const [cwd, model] = [project(FILES), obedient()];
  await evaluate(cwd, model);
  const { skills } = await status(cwd, '--json');
  const one = ['--skill', 'greet', '--case', '1', '--runs', '1'];
  await evaluate(cwd, model, [...one, '--ablation', 'none']);
  await evaluate(cwd, script({ agent: () => 'No.' }), [...one, '--model', 'opus']);
  await evaluate(cwd, script({ agent: () => ({ error: { status: 400 } }) }), ['--model', 'haiku']);
  await lab(['evaluate', '--dry-run'], { cwd, model });
  assert.deepEqual((await status(cwd, '--json')).skills, skills);
});

test('a gain that leaves out a case of the score is marked, and a skill that never loaded has none', async () => {
  const [cwd, model] = [project(FILES), obedient()];
  await evaluate(cwd, model, ['--skill', 'greet']);
  await evaluate(cwd, script(), ['--skill', 'wave']);
  await evaluate(cwd, script({ agent: () => 'No.' }), [
    '--skill',
    'greet',
    '--case',
    '1',
    '--fresh',
    '--ablation',
    'none',
  ]);
  const { stdout } = await status(cwd);
  assert.match(stdout, /^greet +2 +50% +\+100 \(.*\)\* +current /m);
  assert.match(stdout, /^wave +1 +0% +– +current /m);
});

test('after a comparison with the old version, the edited skill is current and the other keeps its gain', async () => {
  const [cwd, model] = [project(FILES), obedient()];
  await evaluate(cwd, model);
  const before = (await status(cwd, '--json')).rows;
  write(cwd, { 'skills/wave/SKILL.md': skillFile('wave', { body: 'Just say "Bye".' }) });
  const { card } = await evaluate(cwd, model, ['--against', project(FILES), '--max-runs', '2']);
  const { greet, wave } = (await status(cwd, '--json')).rows;
  assert.deepEqual(greet, before.greet);
  assert.deepEqual([wave.state, wave.run_id, wave.gain], ['current', card.run_id, null]);
});

test("cases that name no skill have their plugin's row, and are in no skill's score", async () => {
  const [cwd, model] = [project({ ...FILES, ...ahoyCase('any', 'Be nice') }), obedient()];
  await evaluate(cwd, model, ['--skill', 'greet', '--skill', 'wave']);
  const before = await status(cwd, '--json');
  assert.equal(before.next.command, 'skill-lab evaluate --case evals/any');
  await follow(before, cwd, model);
  assert.deepEqual((await status(cwd, '--json')).skills, before.skills);
  assert.match((await status(cwd)).stdout, /^demo \(other cases\) +1 +0% .* current +– +–$/m);
});

test('one case of two does not make a skill current, and a rehearsal measures nothing', async () => {
  const [cwd, model] = [project({ ...FILES, 'script.yaml': 'replies: []\n' }), obedient()];
  const { card } = await evaluate(cwd, model, ['--skill', 'greet', '--case', '1', '--runs', '1']);
  const { greet } = (await status(cwd, '--json')).rows;
  assert.deepEqual([greet.state, greet.measured, greet.cases, greet.run_id], ['stale', 1, 2, card.run_id]);
  const rehearsal = await evaluate(cwd, model, ['--runs', '1', '--model-script', 'script.yaml']);
  assert.equal(rehearsal.card.totals.passed, 3);
  assert.equal((await status(cwd, '--json')).rows.wave.state, 'never-run');
  assert.match((await status(cwd, 'skills/wave')).text, /No case of wave has a result\. .* not in a rehearsal/);
});

test("what only a run can tell is not called current, and none of the target's code is run", async () => {
  const graders = [{ name: 'ok', type: 'command', run: 'sh "$CASE_DIR/check.sh"' }];
  const head = { schema_version: '1.1', execution: { prompt: 'greet Sam' } };
  const cwd = project(
    demoPlugin({
      'evals/one/case.yaml': { ...head, name: 'one', context: { scaffold_script: 'setup.sh' }, skill_lab: { graders } },
      'evals/one/check.sh': 'true\n',
    }),
  );
  write(cwd, { 'evals/one/setup.sh': `#!/bin/sh\necho >> "${cwd}/../ran"\n` });
  const { code } = await evaluate(cwd, obedient(), ['--runs', '1', '--trust-plugin', '--no-sandbox']);
  assert.equal(code, 0);
  write(cwd, { '../ran': '' });
  const { greet } = (await status(cwd, '--json')).rows;
  assert.deepEqual([greet.state, greet.unverified], ['stale', true]);
  assert.equal(read(cwd, '../ran'), '');
  utimesSync(join(cwd, 'evals/one/check.sh'), new Date(), new Date(Date.now() + 5000));
  assert.match((await status(cwd, '--json')).rows.greet.reason, /^evals\/one\/check\.sh, which a check may run/);
});

test('the overflow is that which validate predicts, and names stay text in the Markdown', async () => {
  const many = Array.from({ length: 30 }, (_, n) => [
    `skills/s${n}/SKILL.md`,
    skillFile(`s${n}`, { description: 'Use it. '.repeat(120) }),
  ]);
  const cwd = project({ ...FILES, ...Object.fromEntries(many), 'commands/a|<b>.md': 'Go.\n' });
  const { listing } = await status(cwd, '--json');
  const { findings } = (await lab(['validate', '--json'], { cwd })).json;
  const { message } = findings.find(({ code }) => code === 'LISTING_OVER_BUDGET');
  assert.match(message, new RegExp(`about ${listing.characters} characters.* ${listing.names_only.length} of `));
  assert.match((await status(cwd)).stdout, /The descriptions overflow the listing/);
  const { stdout } = await status(cwd, '--markdown');
  assert.ok(stdout.includes('| greet | 2 | – | – | never run | 10 | 8 |'), stdout);
  assert.ok(stdout.includes('| a\\|\\<b\\> |'), stdout);
});

test('a suite that does not load comes first, and a folder with no skill is an error', async () => {
  const cwd = project({ ...FILES, 'skills/wave/evals/evals.json': '{"evals": [' });
  const broken = await status(cwd, '--json');
  assert.match((await follow(broken, cwd, script())).stdout, /skills\/wave\/evals\/evals\.json/);
  const empty = await status(project());
  assert.equal(empty.code, 3);
  assert.match(empty.stderr, /There is no skill or agent here/);
});
