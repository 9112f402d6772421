import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { rejection } from '../../../lib/model/search.ts';
import { failure } from '../../../lib/model/trial.ts';
import { splitProbes } from '../../../lib/plan/probe-splits.ts';
import { judgementOf } from '../../../lib/search/judgement.ts';
import { searchLoop } from '../../../lib/search/loop.ts';
import { STAGED } from '../../../lib/search/trials.ts';
import { madeUpSearch, probesOf, randomSearches } from '../../../scripts/bench/random-router.ts';

const PROBES = splitProbes(probesOf({ positive: 20, negative: 10, sibling: 10 }), 'greet');
const one = (role, split) => PROBES.find((probe) => probe.role === role && probe.split === split);
const positives =
  (...splits) =>
  (probe) =>
    probe.role === 'positive' && splits.includes(probe.split);
const everyPositive = ({ role }) => role === 'positive';

/** `wordings` gives, for each description after the current one, how often it fires on a probe. */
async function searchWith({ current = () => 0, ...wordings }, { candidates, spoil = (results) => results } = {}) {
  const [measured, lessons] = [new Set(), []];
  const names = candidates ?? Object.keys(wordings);
  const firing = (description, probe, repeat) => {
    measured.add(`${description} on ${probe.split === 'held-out' ? 'held-out' : 'others'}`);
    return Number((wordings[description] ?? current)(probe)) > (repeat % 3) / 3;
  };
  const { strategy, prepare } = madeUpSearch(PROBES, firing, names.length, Boolean(candidates));
  const { finding } = await searchLoop(strategy, {
    async propose(earlier) {
      lessons.push(...strategy.lessons(earlier));
      return names[earlier.length];
    },
    prepare(description) {
      if (description === 'long') return rejection('too-long');
      const { id, measure, compare } = prepare(description);
      return {
        id,
        measure: async (ids) => spoil(await measure(ids)),
        async compare(ids) {
          const { results } = await compare(ids);
          return judgementOf(spoil(results), STAGED);
        },
      };
    },
  });
  return { ...finding, measured: [...measured], lessons };
}

test('it learns from training misses, chooses on validation, and measures held-out probes once, for the winner', async () => {
  const most = (probe) => everyPositive(probe) && probe !== one('positive', 'train');
  const found = await searchWith({ narrow: (probe) => probe === one('positive', 'train'), most, long: everyPositive });
  assert.deepEqual([found.verdict, found.description], ['better', 'most']);
  assert.ok(found.lessons.flatMap(({ misses }) => misses).every(positives('train')));
  assert.deepEqual(found.measured, [
    'current on others',
    'narrow on others',
    'most on others',
    'current on held-out',
    'most on held-out',
  ]);
  assert.equal(found.attempts[3].rejection.reason, 'too-long');
  const { recall, interval } = found.held_out;
  assert.deepEqual([recall.before.rate, recall.after.rate, recall.after.probes], [0, 1, 10]);
  assert.ok(interval[0] > 0);
});

test('the score that chose a description is not the one reported', async () => {
  const found = await searchWith({ lucky: positives('train', 'validation') });
  assert.equal(found.attempts[1].validation, 1);
  assert.deepEqual([found.verdict, found.reason, found.description], ['none', 'not-confirmed', null]);
  assert.deepEqual([found.held_out.recall.after.rate, found.held_out.delta], [0, 0]);
});

for (const split of ['train', 'validation', 'held-out']) {
  for (const [role, reason] of [
    ['sibling', 'takes-sibling'],
    ['negative', 'fires-on-negative'],
  ]) {
    test(`one trial's false match on a ${split} ${role} rejects a candidate`, async () => {
      const taken = one(role, split);
      const found = await searchWith({ greedy: (probe) => (probe === taken ? 1 / 3 : everyPositive(probe)) });
      assert.deepEqual([found.verdict, found.description], ['none', null]);
      assert.deepEqual(found.attempts[1].rejection, { reason, prompt: taken.prompt });
    });
  }
}

test('a false match that was already there rejects nothing, and fixing false matches is a gain', async () => {
  const old = one('negative', 'train');
  const kept = await searchWith({
    current: (probe) => probe === old,
    wide: (probe) => probe === old || everyPositive(probe),
  });
  assert.equal(kept.verdict, 'better');
  const fixed = await searchWith({ current: () => 1, exact: everyPositive });
  assert.deepEqual([fixed.verdict, fixed.held_out.false_matches.after.rate], ['better', 0]);
});

test('recall is never traded for fewer false matches', async () => {
  const found = await searchWith({
    current: () => 1,
    shy: (probe) => everyPositive(probe) && probe !== one('positive', 'validation'),
  });
  assert.deepEqual([found.verdict, found.reason], ['none', 'no-gain']);
});

test('a gain too small to confirm is not offered, and is not even inconclusive if any probe got worse', async () => {
  const found = await searchWith({
    some: (probe) => positives('train', 'validation')(probe) || probe === one('positive', 'held-out'),
  });
  assert.deepEqual([found.verdict, found.description], ['inconclusive', null]);
  assert.ok(found.held_out.interval[0] < 0);
  const [lost, ...won] = PROBES.filter(positives('held-out')).slice(0, 4);
  const mixed = await searchWith({
    current: (probe) => probe === lost,
    some: (probe) => positives('train', 'validation')(probe) || won.includes(probe),
  });
  assert.deepEqual([mixed.verdict, mixed.reason], ['none', 'not-confirmed']);
});

test('no training miss and a flat signal are told apart, and neither touches the held-out probes', async () => {
  const perfect = await searchWith({ current: everyPositive, other: everyPositive });
  assert.deepEqual([perfect.reason, perfect.lessons, perfect.measured.length], ['no-training-miss', [], 1]);
  const flat = await searchWith({ first: () => 0, second: () => 0 });
  assert.deepEqual([flat.reason, flat.held_out, flat.measured.length], ['flat', null, 3]);
});

test("the author's wordings are all tried, in the same way", async () => {
  const found = await searchWith({ mine: everyPositive }, { candidates: ['mine', 'mine'] });
  assert.equal(found.verdict, 'better');
  assert.deepEqual(
    found.attempts.map(({ source, rejection }) => [source, rejection?.reason]),
    [
      ['current', undefined],
      ['author', undefined],
      ['author', 'repeated'],
    ],
  );
});

test('one lost trial, in a round or in the confirmation, leaves no verdict', async () => {
  for (const failing of [0, 1]) {
    let calls = 0;
    const spoil = (results) => {
      const { trials } = results[0].arms.with;
      if (calls++ === failing) trials[0] = { ...trials[0], score: null, failure: failure('timeout', 'It timed out.') };
      return results;
    };
    const found = await searchWith({ good: everyPositive }, { spoil });
    assert.deepEqual([found.verdict, found.description, found.held_out], [null, null, null]);
  }
});

test('against a router that chooses at random, a gain is claimed in at most 5% of seeded searches', async () => {
  for (const router of ['each trial', 'each wording', 'no false match']) {
    const { better, confirmations } = await randomSearches({ router, positives: 40, guards: 4, searches: 200 });
    assert.ok(confirmations > 20, `${router}: too few searches reached the held-out probes to show anything`);
    assert.ok(better / 200 <= 0.05, `${router}: ${better} of 200`);
  }
});

test("splits keep twins together and the author's own choice, whatever the order", () => {
  const stated = fc.constantFrom(null, null, 'train', 'held-out');
  const extras = fc.array(fc.record({ unit: fc.integer({ min: 0, max: 9 }), split: stated }), { maxLength: 20 });
  const property = fc.property(extras, (drawn) => {
    const twins = drawn.map(({ unit, split }, index) => ({
      id: `x${index}`,
      prompt: `x${index}`,
      role: 'positive',
      unit: `u${unit}`,
      split,
    }));
    const probes = [...probesOf({ positive: 6, negative: 3 }), ...twins];
    const splitsOf = (list) => Object.fromEntries(splitProbes(list, 'greet').map(({ id, split }) => [id, split]));
    const splits = splitsOf(probes);
    assert.deepEqual(splitsOf(probes.toReversed()), splits);
    for (const { id, unit } of twins) {
      const kin = twins.filter((twin) => twin.unit === unit);
      assert.equal(splits[id], splits[kin[0].id]);
      const given = ['train', 'held-out'].find((split) => kin.some((twin) => twin.split === split));
      if (given) assert.equal(splits[id], given);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 100 });
});

test('training and validation sets with nothing held out give up half of their validation probes', () => {
  const probes = probesOf({ positive: 8, negative: 4 }).map((probe, index) => ({
    ...probe,
    split: index % 2 ? 'train' : 'validation',
  }));
  const splits = splitProbes(probes, 'greet')
    .filter(everyPositive)
    .map(({ split }) => split);
  assert.deepEqual(
    ['train', 'validation', 'held-out'].map((split) => splits.filter((each) => each === split).length),
    [4, 2, 2],
  );
});

test('too few probes get a message that says what to add', () => {
  assert.throws(() => splitProbes(probesOf({ positive: 3, negative: 9 }), 'greet'), /3 probes.*Add at least 1 more/);
  assert.throws(() => splitProbes(probesOf({ positive: 9 }), 'greet'), /Add near misses/);
  const allTraining = probesOf({ positive: 9, negative: 3 }).map((probe) => ({ ...probe, split: 'train' }));
  assert.throws(() => splitProbes(allTraining, 'greet'), /"split": "validation"/);
});
