import assert from 'node:assert/strict';
import { existsSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { byListing } from '../../support/probes.ts';
import { read, skillFile, write } from '../../support/project.ts';
import { plugin, SKILL, saved } from '../../support/tunable.ts';

test('an outage gives no result', async () => {
  const model = script({ agent: () => ({ error: { status: 401 } }) });
  const { json, code } = await lab(['tune', 'greet', '--runs', '1', '-j', '1', '--json'], { cwd: plugin(), model });
  assert.deepEqual([code, json.verdict, json.attempts, json.stop.reason], [4, null, [], 'login_failed']);
});

test('what cannot be tuned is refused before anything starts, and a dry run forecasts without a login', async () => {
  const root = write(plugin(), {
    'skills/secret/SKILL.md': skillFile('secret', { extra: 'disable-model-invocation: true' }),
    'skills/broken/SKILL.md': 'No frontmatter.',
  });
  const refusals = [
    [['gret'], /no skill or folder "gret" here\. Did you mean greet\?/],
    [['part'], /part has 1 probe .* Add at least 3 more/],
    [['secret'], /disable-model-invocation/],
    [['broken'], /skills\/broken\/SKILL\.md.* frontmatter/],
    [['greet', '--candidate', 'x'.repeat(601)], /601 characters, and the limit is 600/],
  ];
  for (const [args, message] of refusals) {
    const { code, text } = await lab(['tune', ...args], { cwd: root });
    assert.match(text, message);
    assert.equal(code, 3);
  }
  const { json } = await lab(['tune', 'greet', '--dry-run', '--json'], { cwd: root });
  assert.deepEqual([json.trials, json.probes], [4 * 3 * 3 + 2 * 12 * 7, { train: 1, validation: 2, held_out: 7 }]);
  assert.ok(json.cost_usd > 0);
  assert.equal(existsSync(join(root, '.skill-lab')), false);
});

const WELCOMES = 'Says hello: use to welcome someone.';
const tuning = ['tune', 'greet', '--candidate', WELCOMES, '--runs', '1', '--json'];

test('the proof and a later evaluation each make trials of their own', async () => {
  const [cwd, model] = [plugin(), script({ agent: byListing })];
  // A skill that is linked into its plugin is tuned like any other.
  renameSync(join(cwd, 'skills/greet'), join(cwd, 'shared'));
  symlinkSync('../shared', join(cwd, 'skills/greet'));
  const made = () => model.agentRequests.filter(({ step }) => step === 0).length;
  await evaluate(cwd, model, ['--runs', '1']);
  const { json } = await lab([...tuning, '--apply'], { cwd, model });
  assert.deepEqual([json.verdict, read(cwd, 'shared/SKILL.md')], ['better', saved(JSON.stringify(WELCOMES))]);
  assert.match((await lab(['runs', '--follow', json.run_id], { cwd })).stdout, /use to welcome someone/);
  assert.equal(made(), 10 + 3 + 4 * 7, 'only the current version, before the proof, is reused');
  const { card } = await evaluate(cwd, model, ['--runs', '1']);
  assert.deepEqual(
    card.cases.map(({ arms }) => arms.with.reused),
    Array(10).fill(0),
  );
  assert.equal(card.routing.overall.rate, 1);
});

test('a stored description is written only over the one that it was tested against', async () => {
  const cwd = plugin();
  const agent = (request) => write(cwd, { [SKILL]: saved('Mine.') }) && byListing(request);
  const { json: first } = await lab([...tuning, '--apply'], { cwd, model: script({ agent }) });
  assert.deepEqual(first.not_applied_tag, { kind: 'skill-changed', path: SKILL, when: 'during' });
  const refused = await lab(['tune', '--resume', '--apply'], { cwd });
  assert.deepEqual([refused.code, read(cwd, SKILL)], [3, saved('Mine.')]);
  assert.match(refused.text, /Nothing was applied, because SKILL\.md has changed since the search/);
  assert.doesNotMatch(refused.text, /during the search|To apply it/);

  write(cwd, { [SKILL]: `${saved('Says hello.')}More.` });
  const { json } = await lab(['tune', '--resume', '--apply', '--json'], { cwd });
  assert.deepEqual([json.applied, json.not_applied_tag, json.notes], [true, null, []]);
  assert.equal(read(cwd, SKILL), `${saved(JSON.stringify(WELCOMES))}More.`);
});

test("the host's rules refuse a skill or a candidate, but not for a listing that is cut short", async () => {
  const cwd = plugin();
  const onCodex = await lab(['tune', 'greet', '--host', 'codex', '--dry-run'], { cwd });
  assert.match(onCodex.text, /byte-order mark\. Codex drops the skill/);
  assert.equal(onCodex.code, 3);

  const model = script({ agent: byListing });
  write(cwd, { [SKILL]: skillFile('greet', { description: 'Says hello.' }) });
  const args = ['tune', 'greet', '--host', 'codex', '--runs', '1', '--candidate', 'Says\x7f hello.'];
  assert.match((await lab(args, { cwd, model })).text, /Candidate 1 is rejected, since .*FRONTMATTER_INVALID/);
  write(cwd, {
    [SKILL]: skillFile('greet', { description: 'Hello.', extra: `when_to_use: ${'Often. '.repeat(300)}` }),
  });
  assert.equal((await lab(tuning, { cwd, model })).json.verdict, 'better');
});
