import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pinnedCodex, ROOT } from '../../../scripts/harness.ts';
import { codexUser } from '../../support/codex.ts';
import { evaluate, lab } from '../../support/lab.ts';
import { verdicts } from '../../support/model.ts';
import { byCase, call, evalCase, regex, used } from '../../support/plugin-eval.ts';
import { demoPlugin, project, rubric, skillFile, temporaryFolder, write } from '../../support/project.ts';

const skill = (name) => call('Skill', { skill: `demo:${name}` });

test('one script gives the example the same verdicts on both hosts, where Codex can run a case', async () => {
  const cwd = project();
  cpSync(join(ROOT, 'examples/release-kit'), cwd, { recursive: true });
  const flags = ['--model-script', join(ROOT, 'examples/rehearsal.yaml'), '--trust-plugin', '--runs', '1'];
  const [claude, codex] = [
    await evaluate(cwd, undefined, flags),
    await evaluate(cwd, undefined, [...flags, '--host', 'codex']),
  ];
  const ran = codex.card.cases.filter(({ host_lacks }) => !host_lacks).map(({ id }) => id);
  const outcomes = ({ card }) =>
    card.cases
      .filter(({ id }) => ran.includes(id))
      .map(({ id, verdict, arms }) => [
        id,
        verdict,
        Object.values(arms).map(({ fired, trials }) => [fired, trials[0].verdicts.map(({ result }) => result)]),
      ]);
  assert.deepEqual(outcomes(codex), outcomes(claude));
  assert.deepEqual([ran.length, codex.card.cases.length, codex.card.scripted], [11, 15, true]);
});

test('an edit pays only for the cases that it reaches, and --against compares the versions', async (t) => {
  const cwd = project(
    demoPlugin({
      'skills/count/SKILL.md': skillFile('count'),
      ...evalCase('greet', { graders: { fired: used('Skill', { input_match: 'greet' }), g: regex('Avast') } }),
      ...evalCase('count', { graders: { fired: used('Skill', { input_match: 'count' }), g: regex('Three') } }),
      ...evalCase('nosy', { graders: { g: regex('Seen') } }),
    }),
  );
  const agent = byCase({
    greet: ({ text }) => [skill('greet'), /"(Ahoy|Avast)"/.exec(text)?.[1]],
    count: () => [skill('count'), call('Bash', { command: 'ls -a; echo 3 > n.txt' }), 'Three.'],
    nosy: ({ text }) => [
      call('Bash', { command: `cd ${/` = `(.*\/demo\/skills)`/.exec(text)[1]} && tail -qn1 */SKILL.md` }),
      'Seen.',
    ],
  });
  const codex = await codexUser(t, cwd, { agent });
  const flags = ['--runs', '1', '--ablation', 'none', '--allow-tools', 'Bash'];
  const paidFor = () => [...new Set(codex.agentRequests.splice(0).map(({ prompt }) => prompt))].sort();
  const old = join(temporaryFolder(), 'old');
  cpSync(cwd, old, { recursive: true });
  await codex.evaluate(flags);
  assert.equal(paidFor().length, 3);

  write(cwd, { 'skills/greet/SKILL.md': skillFile('greet', { body: 'Begin the greeting with "Avast".' }) });
  const { cases, card } = await codex.evaluate([...flags, '--against', old, '--max-runs', '1']);
  assert.deepEqual(paidFor(), ['Do greet.', 'Do nosy.']);
  assert.deepEqual([cases.greet.arms.old.score < 1, cases.greet.arms.with.score, card.complete], [true, 1, true]);
});

test("--effort wins over the user's own, and a level that the model lacks costs nothing", async (t) => {
  const cwd = project(demoPlugin(evalCase('a', { graders: { g: regex('Ahoy') } })));
  const codex = await codexUser(t, cwd, {}, 'model = "gpt-5.5"\nmodel_reasoning_effort = "high"');
  const once = ['--runs', '1', '--ablation', 'none'];
  const refused = await codex.evaluate([...once, '--effort', 'max']);
  assert.match(refused.cases.a.reason, /gpt-5\.5 has no effort max\. Give --effort one of: low, medium, high, xhigh\./);
  const { cases } = await codex.evaluate([...once, '--effort', 'low']);
  assert.deepEqual([cases.a.effort, codex.agentRequests.map(({ body }) => body.reasoning.effort)], ['low', ['low']]);
});

test('probes say that only the name was tested, and tune declines until descriptions are shown', async (t) => {
  const probes = Array.from({ length: 12 }, (_, n) => ({
    query: `${n < 6 ? 'Hail' : 'Add'} number ${n}`,
    should_trigger: n < 6,
  }));
  const cwd = project(demoPlugin({ 'skills/greet/evals/trigger-evals.json': [probes[0], probes[1], probes[6]] }));
  const codex = await codexUser(t, cwd, {
    agent: ({ prompt }) => (prompt === 'Hail number 0' ? skill('greet') : 'Done.'),
  });
  const { card } = await codex.evaluate(['--runs', '1']);
  assert.deepEqual(
    [card.routing.names_only, card.routing.passed, card.routing.misses[0].causes[0].cause],
    [true, 2, 'answered-alone'],
  );
  // The choice ends a probe, before the skill is read or another request paid for.
  assert.deepEqual([codex.agentRequests.length, codex.agentRequests[0].skills['demo:greet']], [3, '']);
  const { text } = await lab(['report'], { cwd });
  assert.match(text, /only the name was tested.*Next: greet's name does not get it chosen/);

  const script = `#!/bin/sh\nexec '${pinnedCodex()}' --disable omit_skill_descriptions "$@"\n`;
  const describing = ['--codex', join(write(temporaryFolder(), { codex: script }), 'codex')];
  const shown = await codex.evaluate(['--runs', '1', '--fresh', ...describing]);
  assert.deepEqual(
    [shown.card.routing.names_only, shown.card.cases.find(({ listed }) => listed).listed],
    [undefined, { state: 'whole', text: 'Use when asked to greet.' }],
  );

  write(cwd, { 'skills/greet/evals/trigger-evals.json': probes });
  const paid = codex.agentRequests.length;
  const tuned = await lab(['tune', 'skills/greet', '--host', 'codex'], { cwd, env: codex.env });
  assert.match(tuned.text, /only the names of skills, so no description can change its choice/);
  assert.deepEqual([tuned.code, codex.agentRequests.length], [3, paid]);
});

test('the judge on Codex has no tool, cannot tell the arm, and has its reply checked', async (t) => {
  const cwd = project(
    demoPlugin({
      'evals/good/test.md': rubric('Do good.'),
      'evals/prose/test.md': rubric('Do prose.'),
      'secret.txt': 'ONLY-ON-DISK',
    }),
  );
  const agent = ({ step }) =>
    step === 0 ? { say: 'I will use the greet skill.', ...skill('greet') } : `Ahoy $demo:greet @${cwd}/secret.txt`;
  const judge = (judged, { step }) => {
    if (judged.task.includes('prose')) return 'It passes, I think.';
    return step === 0 ? call('Read', { file_path: join(cwd, 'secret.txt') }) : verdicts(judged);
  };
  const codex = await codexUser(t, cwd, { agent, judge });
  const { cases } = await codex.evaluate();
  assert.deepEqual(
    [cases.good.verdict, cases.prose.verdict, cases.prose.arms.with.trials[0].failure.kind],
    ['PASS', null, 'judge'],
  );
  for (const { text, schema, body } of codex.judgeRequests) {
    assert.doesNotMatch(text, /ONLY-ON-DISK|SKILL\.md|Begin the greeting|greet skill|You are Codex/);
    assert.deepEqual(
      [body.text.format.strict, schema.additionalProperties, schema.required],
      [true, false, Object.keys(schema.properties)],
    );
  }
});
