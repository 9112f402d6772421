import assert from 'node:assert/strict';
import { test } from 'node:test';
import { askForReview } from '../../lib/commands/review/ask.ts';
import { prepareReview } from '../../lib/commands/review/review.ts';
import { failure } from '../../lib/model/trial.ts';
import { ahoyCase } from '../support/cases.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { demoPlugin } from '../support/project.ts';

const opinion = (evidence, index) => ({
  criterion_id: `c${index}`,
  score: 0,
  passed: false,
  expected: 'Good.',
  observed: 'Scripted.',
  evidence: [evidence],
});
const replyWith = (...evidence) => ({ json: { run_id: 'any', criteria: evidence.map(opinion) } });
const labWith = (files = {}) => fakeLab(demoPlugin({ ...ahoyCase('hi', 'Greet Sam'), ...files }));

async function review(lab, run) {
  const context = lab.context();
  await prepareReview(run, context.store, {});
  return askForReview(run, context, () => {});
}

test('a review may cite whatever the packet holds or lists, is counted in the cost, and is paid for once', async () => {
  const lab = labWith({
    'skills/greet/logo.bin': Buffer.from([0, 1, 2]),
    'skills/greet/references/long.md': '😀 Bow first.\n'.repeat(30_000),
  });
  const { card, run } = await lab.evaluate();
  const sound = [
    { type: 'file', reference: 'outputs/' },
    { type: 'file', reference: 'skill/references' },
    { type: 'file', reference: 'skill/logo.bin' },
    { type: 'quote', reference: 'outputs', quote: 'Hello there' },
    { type: 'quote', reference: 'SKILL.md', quote: 'Begin the greeting' },
    { type: 'absence', reference: 'skill/examples.md', quote: '' },
  ];
  const unsound = [
    { type: 'file', reference: 'skill/scripts/' },
    { type: 'file', reference: '../..' },
    { type: 'file', reference: '' },
    { type: 'quote', reference: 'outputs/', quote: 'Begin the greeting' },
  ];
  lab.judge = () => replyWith(...sound, ...unsound);
  const first = await review(lab, run);
  assert.deepEqual(
    first.review.opinions.map(({ unverified }) => unverified === null),
    [...sound.map(() => true), ...unsound.map(() => false)],
  );
  assert.deepEqual([run.scorecard().cost_usd, run.scorecard().cases], [card.cost_usd + 0.001, first.scorecard.cases]);
  const [{ text }] = lab.questions[0].parts;
  assert.ok(text.length < 241_000 && text.isWellFormed());
  assert.match(text, /Begin the greeting.*Ahoy there.*Hello there.*Bow first.*The rest of this file is left out/s);

  const again = await review(lab, (await lab.evaluate()).run);
  assert.deepEqual(
    [lab.questions.length, again.scorecard.cost_usd, again.review.opinions],
    [1, 0, first.review.opinions],
  );
});

test('a review that fails changes only the cost, and none is asked for beyond the limit', async () => {
  const lab = labWith();
  const { card, run } = await lab.evaluate();
  lab.judge = () => ({ json: { criteria: 'fine' } });
  await assert.rejects(review(lab, run), /No review: .* malformed reply 2 times/);
  lab.judge = () => ({ failure: failure('api', 'Overloaded.') });
  await assert.rejects(review(lab, run), /No review: .*Overloaded/);
  const after = run.scorecard();
  assert.deepEqual([after.review, after.overall_score], [undefined, card.overall_score]);
  assert.equal((after.cost_usd - card.cost_usd).toFixed(3), '0.003');

  const capped = await lab.evaluate({ maxCostUsd: 0.001 });
  await assert.rejects(review(lab, capped.run), /No review: The limit of \$0.001/);
  assert.equal(lab.questions.length, 3);
});
