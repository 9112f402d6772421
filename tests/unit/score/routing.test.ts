import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { routingSchema } from '../../../lib/model/routing.ts';
import { renderRouting } from '../../../lib/report/routing.ts';
import { routingOf } from '../../../lib/score/routing.ts';

/** `wanted` is a skill, `not <skill>` or null. Each choice is the skills that a trial called, or null for an outage. */
function probe(id, wanted, choices, fields = {}) {
  const expect = wanted && !wanted.startsWith('not ') ? 'fire' : 'quiet';
  const skills = wanted ? [wanted.replace('not ', '')] : [];
  const trials = choices.map((choice) => ({
    score: choice === null ? null : 0,
    ending: 'completed',
    skills: (choice?.match(/\S+/g) ?? []).map((name, position) => ({ name, own: !name.includes(':'), position })),
  }));
  const measured = trials.filter(({ score }) => score !== null).length;
  const labels = { target: 'demo', tags: [], language: null, split: null, group: null, verdict: 'PASS' };
  return {
    id,
    action: 'probe',
    selection: [{ expect, skills }],
    arms: { with: { prompt: id, trials, measured } },
    ...labels,
    ...fields,
  };
}

const CASES = [
  probe('a', 'greet', ['greet', 'greet', 'part', null], { language: 'en', group: 'g', split: 'train' }),
  probe('b', 'greet', ['', 'other:hello', ''], { language: 'de', group: 'g', verdict: 'FAIL' }),
  probe('c', 'part', ['greet part'], { tags: ['model-written'] }),
  probe('d', null, ['greet', '', '']),
  probe('e', 'not greet', ['part']),
  probe('f', null, [null], { verdict: null }),
];
const near = (value, expected) => assert.ok(Math.abs(value - expected) < 1e-4, `${value} is not ${expected}`);

test('recall, precision, the matrix and the slices match a count by hand', () => {
  const routing = routingSchema.parse(routingOf(CASES));
  const [greet, part] = routing.skills;
  near(greet.recall.rate, (2 / 3 + 0) / 2);
  near(greet.precision.rate, 2 / 3 / (2 / 3 + 1 + 1 / 3));
  // "Not greet" does not say that part was wrong.
  near(part.precision.rate, 1 / (1 + 1 / 3));
  assert.deepEqual([routing.passed, routing.failed, routing.unmeasured], [4, 1, 1]);
  assert.deepEqual(
    routing.confusion.map(({ expect, skill, chosen, trials }) => `${expect} ${skill}: ${chosen} ${trials}`),
    [
      'fire greet: greet 2',
      'fire greet: other:hello 1',
      'fire greet: part 1',
      'fire greet: null 2',
      'fire part: part 1',
      'quiet greet: part 1',
      'quiet null: greet 1',
      'quiet null: null 2',
    ],
  );
  assert.deepEqual(
    [routing.by_language, routing.by_tag, routing.by_split].flat().map(({ name, rate }) => [name, rate]),
    [
      ['de', 0],
      ['en', 2 / 3],
      ['model-written', 1],
      ['train', 2 / 3],
    ],
  );
  assert.deepEqual(
    routing.twins.map(({ passed, failed }) => [passed[0].language, failed[0].language]),
    [['en', 'de']],
  );
  assert.deepEqual(
    routing.misses[1].causes.map(({ cause, trials }) => [cause, trials]),
    [
      ['answered-alone', 2],
      ['other-plugin-won', 1],
    ],
  );
});

test('neither repeats nor twins narrow an interval', () => {
  const lowest = (cases) => routingOf(cases).skills[0].recall.interval[0];
  const four = (choices, language = 'en') =>
    [1, 2, 3, 4].map((n) => probe(`${language}${n}`, 'greet', choices, { group: `g${n}` }));
  for (const cases of [four(['greet']), four(Array(50).fill('greet')), [...four(['greet']), ...four(['greet'], 'de')]])
    near(lowest(cases), 0.025 ** (1 / 4));
});

test('the interval for recall covers the true rate, where twins and repeats always agree', () => {
  const draws = fc.sample(fc.noBias(fc.array(fc.tuple(fc.nat(9), fc.nat(3)), { minLength: 8, maxLength: 8 })), {
    seed: 7,
    numRuns: 600,
  });
  const covered = draws.filter((units) => {
    const cases = units.flatMap(([luck, twins], unit) =>
      Array.from({ length: twins + 1 }, (_, twin) =>
        probe(`${unit}.${twin}`, 'greet', Array(3).fill(luck < 7 ? 'greet' : ''), { group: `g${unit}` }),
      ),
    );
    const [low, high] = routingOf(cases).skills[0].recall.interval;
    return low <= 0.7 && 0.7 <= high;
  });
  assert.ok(covered.length / draws.length >= 0.95);
});

test('the order of the cases changes nothing, so shards merge', () => {
  const property = fc.property(fc.shuffledSubarray(CASES, { minLength: CASES.length }), (cases) =>
    assert.deepEqual(routingOf(cases), routingOf(CASES)),
  );
  fc.assert(property, { seed: 7, numRuns: 20 });
});

test('a conversation in which no skill may fire counts by its choice alone, and no other conversation counts', () => {
  const selection = [{ expect: 'quiet', skills: [], held: true }];
  const quiet = probe('quiet', null, [''], { action: 'conversation', selection, verdict: 'FAIL' });
  const work = probe('work', 'greet', ['greet'], { action: 'conversation' });
  const { probes, passed, overall } = routingOf([quiet, work]);
  assert.deepEqual([probes, passed, overall.rate, routingOf([work])], [1, 1, 1, null]);
});

test("the terminal report fits its width with many skills, and a prompt's escapes stay text", () => {
  const many = Array.from({ length: 20 }, (_, n) =>
    probe(`\u001b[2Jwipe ${n}`, `skill-number-${n}`, [`skill-number-${n + 1}`]),
  );
  const text = renderRouting(routingOf([...CASES, ...many]), new Map(), { width: 80, colour: false });
  assert.ok(text.split('\n').every((line) => line.length <= 80 && !line.includes('\u001b')));
  assert.match(text, /Expected skill-number-3: skill-number-4 1/);
});

test('a probe that accepts either of two skills is right with both', () => {
  const selection = [{ expect: 'fire', skills: ['greet', 'part'] }];
  const { overall, misses, skills } = routingOf([probe('a', 'greet', ['greet', 'part', 'part'], { selection })]);
  assert.deepEqual([overall.rate, misses, skills.map(({ precision }) => precision.rate)], [1, [], [1, 1]]);
});
