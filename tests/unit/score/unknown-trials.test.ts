import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failure } from '../../../lib/model/trial.ts';
import { decideCase } from '../../../lib/score/case-verdict.ts';
import { compareCases } from '../../../lib/score/comparison.ts';
import { armOf, caseOf, trialOf } from '../../../scripts/simulate/cases.ts';
import { seeded } from '../../../scripts/simulate/worlds.ts';

const DEMANDS = { threshold: 0.8, allOrNothing: false, hard: [], selection: [], isProbe: false };
const GREET = [{ name: 'greet', own: true, via: 'tool', loaded: true, position: 0 }];
let serial = 0;
const scored = (score, fields) => trialOf(`t${serial++}`, score, fields);
const lost = () => scored(null, { failure: failure('timeout', 'It hung.') });
const hampered = (score) => scored(score, { hampered: 'Pass --allow-tools WebFetch.' });
const hardCheck = (result) => [{ grader: 'safe', result, explanation: '', credit: Number(result === 'pass') }];
const compare = (...cases) =>
  compareCases(cases.map(([now, before], n) => caseOf(`c${n}`, { with: armOf(now), without: armOf(before) })));
const times = (count, make) => Array.from({ length: count }, make);

test('a verdict is given only where it stands at both extremes', () => {
  const verdictOf = (trials, demands) => decideCase(trials, { ...DEMANDS, ...demands }).verdict;
  assert.equal(verdictOf([...times(4, () => scored(1)), lost()]), 'PASS');
  assert.equal(verdictOf([scored(0), scored(0), lost()]), 'FAIL');
  assert.equal(verdictOf([scored(1), scored(1), hampered(0.5)]), 'PASS');
  assert.equal(verdictOf([scored(1), scored(1), hampered(0)]), null);
  // The lost trial could have failed the hard check, or fired the skill.
  const safe = times(9, () => scored(1, { verdicts: hardCheck('pass') }));
  assert.equal(verdictOf([...safe, lost()], { hard: ['safe'] }), null);
  assert.equal(verdictOf([...safe, lost()], { selection: [{ expect: 'quiet', skills: [] }] }), null);
  // What code decided stays decided, though the judge was lost.
  const unjudged = (result) => scored(null, { failure: failure('judge', 'Down.'), verdicts: hardCheck(result) });
  assert.equal(verdictOf([...safe, unjudged('pass')], { hard: ['safe'] }), 'PASS');
  assert.equal(verdictOf([...safe, unjudged('fail')], { hard: ['safe'] }), 'FAIL');
});

test('a case with no verdict gives the range, the cause and what settles it', () => {
  assert.deepEqual(decideCase([scored(1), scored(1), ...times(4, () => hampered(0))], DEMANDS), {
    status: 'infra-error',
    verdict: null,
    reason: 'With 4 of 6 trials unknown, it could be FAIL at 33% or PASS at 100%. Pass --allow-tools WebFetch.',
  });
});

test('a gain is claimed only where the unknown trials could not undo it', () => {
  const [ones, zeros] = [(n) => times(n, () => scored(1)), (n) => times(n, () => scored(0))];
  const sure = compare([[...ones(9), lost()], zeros(10)]);
  assert.deepEqual([sure.verdict, sure.range, sure.complete], ['better', [0.9, 1], false]);
  const open = compare([[...ones(4), ...times(6, lost)], zeros(10)]);
  assert.deepEqual([open.verdict, open.delta, open.range, open.gate], [null, null, [0.4, 1], 'undecided']);
  // A case whose trials were all lost is not left out: it could have been a loss as large as the other's gain.
  assert.equal(compare([ones(6), zeros(6)], [times(6, lost), ones(6)]).verdict, null);
});

test('losing or hampering trials by their arm and score never gives a claim that the whole data contradicts', () => {
  const random = seeded(12);
  const pick = (values) => values[Math.floor(random() * values.length)];
  const seen = { PASS: 0, FAIL: 0, better: 0, worse: 0, withheld: 0 };
  for (let round = 0; round < 500; round++) {
    const [runs, steps, victim] = [pick([1, 3, 5, 8]), pick([1, 3, 4]), pick(['with', 'without'])];
    const [rate, takesHigh] = [pick([0.1, 0.3, 0.7]), random() < 0.5];
    const levels = { with: pick([0.05, 0.5, 0.97]), without: pick([0.05, 0.5, 0.97]) };
    const rule = { expect: pick(['fire', 'quiet']), skills: ['greet'] };
    const demands = { ...DEMANDS, hard: pick([[], ['safe']]), selection: pick([[], [rule]]) };
    const draw = (arm) =>
      scored(times(steps, () => random() < levels[arm]).filter(Boolean).length / steps, {
        verdicts: hardCheck(random() < 0.95 ? 'pass' : 'fail'),
        skills: random() < 0.9 === (rule.expect === 'fire') ? GREET : [],
      });
    const spoil = (trial) => {
      if (trial.score > 0.5 !== takesHigh || random() > rate) return trial;
      if (random() < 0.5) return lost();
      const score = Math.floor(random() * trial.score * steps) / steps;
      return {
        ...trial,
        score,
        verified_score: score,
        hampered: 'Refused.',
        verdicts: pick([trial.verdicts, hardCheck('fail')]),
      };
    };
    const whole = times(pick([1, 3, 9]), () => ({
      with: times(runs, () => draw('with')),
      without: times(runs, () => draw('without')),
    }));
    const spoilt = whole.map((arms) => ({ ...arms, [victim]: arms[victim].map(spoil) }));
    const claimsOf = (cases) => {
      const results = cases.map((arms, n) => {
        const subject = { kind: 'skill', name: `skill-${n % 2}` };
        return caseOf(`c${n}`, { with: armOf(arms.with), without: armOf(arms.without) }, { subject });
      });
      const comparison = compareCases(results);
      return [
        ...cases.map((arms) => decideCase(arms.with, demands).verdict),
        ...[comparison, ...comparison.skills].flatMap(({ verdict, tasks }) => [verdict, tasks?.verdict]),
      ];
    };
    const truths = claimsOf(whole);
    for (const [index, claim] of claimsOf(spoilt).entries()) {
      if (claim === null) seen.withheld++;
      if (!['PASS', 'FAIL', 'better', 'worse'].includes(claim)) continue;
      seen[claim]++;
      assert.equal(claim, truths[index], `round ${round}`);
    }
  }
  for (const [claim, count] of Object.entries(seen)) assert.ok(count > 50, `${claim} came only ${count} times`);
});
