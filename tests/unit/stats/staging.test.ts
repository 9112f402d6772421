import assert from 'node:assert/strict';
import { test } from 'node:test';
import { groupsOf, nextRound } from '../../../lib/stats/staging.ts';
import { simulateStaged } from '../../../scripts/simulate/staged.ts';
import { seeded } from '../../../scripts/simulate/worlds.ts';

const RULES = { isMain: true, shares: 1 };
const known = (skill, treated, control) => {
  const arms = { treated, control };
  return { skill, best: arms, worst: arms };
};
const suite = (old, now, more = {}) => ({
  edited: () => Array(10).fill({ old: [old], now: [now] }),
  other: () => ({ old: [old], now: [old] }),
  ...more,
});

/** Some cases, and the same with the last trials of a few of them hidden. */
function drawn(random, isPending) {
  const [loss, size] = [random() * 0.9, 1 + Math.floor(random() * 5)];
  const draw = (rate, length) => Array.from({ length }, () => Number(random() < rate));
  const truth = Array.from({ length: 2 + Math.floor(random() * 6) }, (_, n) => {
    const length = size + Number(random() < 0.2);
    return known(`skill-${n % 2}`, draw(0.9 - loss, length), draw(0.9, length));
  });
  const hidden = truth.map((each) => {
    const at = (now) => ({ treated: each.best.treated.with(-1, now), control: each.best.control.with(-1, 1 - now) });
    return random() < 0.25 ? { skill: each.skill, best: at(1), worst: at(0), isPending } : each;
  });
  return { truth, hidden };
}

test('a trial that is started early is one that the round goes on to want', () => {
  const random = seeded(1);
  let early = 0;
  for (let run = 0; run < 3000; run++) {
    const { truth, hidden } = drawn(random, true);
    const wanted = nextRound(groupsOf(truth, RULES), 12);
    for (const [sample, trials] of nextRound(groupsOf(hidden, RULES), 12)) {
      assert.ok(wanted.get(sample) >= trials, JSON.stringify(hidden));
      early++;
    }
  }
  assert.ok(early > 500);
});

test('what is proven with unknown trials is proven whatever they scored', () => {
  const random = seeded(2);
  let proofs = 0;
  for (let run = 0; run < 2000; run++) {
    const { truth, hidden } = drawn(random, false);
    const real = groupsOf(truth, RULES);
    for (const [index, { sign }] of groupsOf(hidden, RULES).entries()) {
      if (sign !== 0) assert.equal(real[index].sign, sign, JSON.stringify(hidden));
      proofs += Math.abs(sign);
    }
  }
  assert.ok(proofs > 200);
});

test('with no change a verdict is rare, and following the losers does not bias the difference', () => {
  const { called, bias, covers } = simulateStaged(suite(0.5, 0.5), 400, 3);
  assert.ok(called <= 0.05 && Math.abs(bias) < 0.025 && covers > 0.95, JSON.stringify({ called, bias, covers }));
});

test('skills that nobody edited do not blunt the test of one that was', () => {
  assert.ok(simulateStaged(suite(0.9, 0.6, { stored: 3, otherSkills: 15 }), 60, 4).exit2 > 0.7);
});
