import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failure } from '../../lib/model/trial.ts';
import { ahoyCase } from '../support/cases.ts';
import { fakeLab, obedient } from '../support/fake-lab.ts';
import { demoPlugin } from '../support/project.ts';

const cases = (count) =>
  demoPlugin(Object.assign({}, ...Array.from({ length: count }, (_, n) => ahoyCase(`c${n}`, `Greet ${n}.`))));
const ONE_BY_ONE = { ablation: 'none', concurrency: 1 };

test('an outage is tried again and counted, and a failure in its own work is not', async () => {
  const outage = { ...failure('api', 'Overloaded.'), from_api: true, outage: true };
  const replies = [{ failure: outage }, 'Ahoy', { failure: failure('timeout', 'Too slow.') }];
  const { card, paid, code } = await fakeLab(cases(2), { trial: () => replies.shift() }).evaluate(ONE_BY_ONE);
  const facts = card.cases.map(({ verdict, arms }) => [verdict, arms.with.retries, arms.with.timeouts]);
  assert.deepEqual(
    [facts, paid[0], code],
    [
      [
        ['PASS', 1, 0],
        [null, 0, 1],
      ],
      3,
      3,
    ],
  );
});

test('a usage limit stops the run, and resuming pays only for what is missing', async () => {
  const limit = { failure: { ...failure('usage-limit', 'Spent.'), from_api: true } };
  const lab = fakeLab(cases(4), { trial: ({ arm }) => (arm.prompt === 'Greet 2.' ? limit : 'Ahoy') });
  const stopped = await lab.evaluate(ONE_BY_ONE);
  assert.deepEqual([stopped.code, stopped.card.stop_reason, stopped.paid[0]], [4, 'usage_limit', 3]);
  lab.trial = obedient;
  const { code, paid, card } = await lab.evaluate(ONE_BY_ONE, stopped.run);
  assert.deepEqual([code, paid[0], card.cost_usd.toFixed(2)], [0, 2, '0.05']);
});

test('a cost limit stops the run, and names a limit under which it finishes', async () => {
  const lab = fakeLab(cases(5));
  await lab.evaluate({ ...ONE_BY_ONE, cases: ['c0'] });
  const stopped = await lab.evaluate({ ...ONE_BY_ONE, maxCostUsd: 0.025 });
  assert.deepEqual([stopped.card.stop_reason, stopped.paid[0]], ['budget_exhausted', 2]);
  const resumed = await lab.evaluate({ ...ONE_BY_ONE, maxCostUsd: stopped.card.stop.needed_usd }, stopped.run);
  assert.deepEqual([resumed.code, resumed.paid[0]], [0, 2]);
});

test('five errors in a row stop the run, and so does an interruption', async () => {
  const crashing = fakeLab(cases(7), { trial: () => ({ failure: failure('crash', 'Gone.') }) });
  const { card, paid } = await crashing.evaluate(ONE_BY_ONE);
  assert.deepEqual([card.stop_reason, card.overall_score, paid[0]], ['repeated_errors', null, 5]);
  const interrupt = new AbortController();
  const lab = fakeLab(cases(3), { trial: () => interrupt.abort() ?? 'Ahoy' });
  const cut = await lab.evaluate(ONE_BY_ONE, undefined, { signal: interrupt.signal });
  assert.deepEqual(
    [cut.card.stop_reason, cut.card.cases.map(({ verdict }) => verdict)],
    ['manual_stop', ['PASS', null, null]],
  );
});

test('an arm that the host cannot load costs nothing, and only its own case', async () => {
  const lab = fakeLab(cases(2), {
    checkLoads: (_, arm) => (arm.plugin && arm.prompt === 'Greet 0.' ? 'It did not load.' : null),
  });
  const { card, paid } = await lab.evaluate();
  assert.deepEqual(
    [card.cases.map(({ status }) => status), card.cases[0].reason, paid[0]],
    [['infra-error', 'measured'], 'It did not load.', 2],
  );
});

test('--max-runs adds trials until the comparison is settled, and no further', async () => {
  const { card, paid } = await fakeLab(cases(1)).evaluate({ runs: 3, maxRuns: 20 });
  assert.deepEqual([card.comparison.verdict, card.cases[0].arms.with.measured, paid[0]], ['better', 6, 12]);
});
