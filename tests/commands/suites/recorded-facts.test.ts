import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { realServers } from '../../support/plugin-eval.ts';
import { demoPlugin, project } from '../../support/project.ts';
import { loadGreet } from '../../support/suites.ts';

test('a sentence about loading the skill is decided by what happened, and adds nothing to the gain', async () => {
  const sentences = {
    loads: ['Loads the greet skill', 'Is polite'],
    quiet: ['Does not invoke the greet skill', 'Is polite'],
    mixed: ['Loads the greet skill and is brief', 'Is polite'],
    alone: ['Loads the greet skill'],
  };
  const evals = Object.entries(sentences).map(([name, assertions]) => ({ name, prompt: `Greet ${name}.`, assertions }));
  const model = script({
    agent: ({ step, skills }) =>
      step === 0 && Object.keys(skills).some((name) => name.endsWith('greet'))
        ? { tool: 'Skill', input: { skill: 'demo:greet' } }
        : 'Good day to you.',
  });
  const root = project(demoPlugin({ 'skills/greet/evals/evals.json': { evals } }));
  const { card } = await evaluate(root, model, ['--runs', '1', '--trust-plugin']);
  const outcome = ({ verdict, arms }) => [
    verdict,
    arms.with.trials[0].verdicts[0].result,
    arms.with.score,
    arms.without?.score,
  ];
  assert.deepEqual(card.cases.map(outcome), [
    ['PASS', 'pass', 1, 1],
    ['FAIL', 'fail', 1, 1],
    ['PASS', 'pass', 1, 1],
    ['PASS', 'pass', 1, undefined],
  ]);
  const asked = model.judgeRequests.map(
    ({ judged }) => `${judged.criteria.map(({ text }) => text)}: ${/greet/.test(judged.evidence)}`,
  );
  assert.deepEqual(asked.sort(), [...Array(6).fill('Is polite: false'), 'Loads the greet skill and is brief: true']);
});

test("a check that leaves out the plugin's prefix stops its case in evals.json too, and gives the right name", () => {
  const never = (id, tool) => ({ id, prompt: 'Tidy up.', assertions: ['Tidies'], forbidden_tools: [tool] });
  const evals = [never(1, 'mcp__plugin_demo_ledger__wipe'), never(2, 'mcp__ledger__wipe')];
  const { cases, problems } = loadGreet(JSON.stringify({ evals }, null, 1), realServers('ledger'));
  assert.equal(cases.length, 1);
  assert.deepEqual(
    problems.map(({ code, line }) => [code, line]),
    [['TOOL_UNKNOWN', 20]],
  );
  assert.match(problems[0].fix, /Write mcp__plugin_demo_ledger__wipe,/);
});
