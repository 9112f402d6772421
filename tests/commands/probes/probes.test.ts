import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { byListing, entry } from '../../support/probes.ts';
import { demoPlugin, project } from '../../support/project.ts';

test("a duck suite's no-skill case counts in the routing report, and probes stay out of the other cases' score", async () => {
  const evals = [
    { id: 1, type: 'negative', skill: null, prompt: 'sum up', expect: 'No skill fires.', reason: 'It is arithmetic.' },
  ];
  const root = project(
    demoPlugin({
      'evals/evals.json': { plugin: 'demo', evals },
      'evals/routing.json': { cases: [entry('greet', ['wave'])] },
    }),
  );
  const model = script({ agent: byListing });
  const args = ['--runs', '1', '--ablation', 'none'];
  const { card } = await evaluate(root, model, args);
  assert.deepEqual([card.overall_score, card.routing.probes, card.routing.overall.rate], [1, 2, 0.5]);
  const { stdout } = await lab(['evaluate', ...args, '--verbose'], { cwd: root, model });
  const [workflows, routing] = stdout.split('Routing: 2 probes');
  assert.doesNotMatch(workflows, /wave|greet-en|FAIL/);
  assert.match(routing, /"wave"/);
});
