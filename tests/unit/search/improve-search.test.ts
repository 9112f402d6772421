import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failure } from '../../../lib/model/trial.ts';
import { decideCase } from '../../../lib/score/case-verdict.ts';
import { splitCases, visibleCases } from '../../../lib/search/improve/split.ts';
import { armOf, caseOf, trialOf } from '../../../scripts/simulate/cases.ts';
import { alike, madeUpCandidate, searchOver, simulateSearches } from '../../../scripts/simulate/improve.ts';

const DEMANDS = { threshold: 0.8, hard: [], selection: [] };
let made = 0;

/** Scores are written as "1", "0", "?" for a lost trial, and "n" for a 0 without the skill. */
function result(id, scores, oldScores, fields) {
  const trial = (mark) =>
    trialOf(String(made++), mark === '?' ? null : Number(mark === '1'), {
      skills: [{ name: 'greet', own: true, loaded: mark !== 'n' }],
      failure: mark === '?' ? failure('timeout', 'It timed out.') : null,
    });
  const arms = { with: armOf([...scores].map(trial)), old: oldScores && armOf([...oldScores].map(trial)) };
  return caseOf(id, arms, { ...DEMANDS, ...decideCase(arms.with.trials, DEMANDS), ...fields });
}

test('failing tasks are split evenly with their twins, and the rest get their parts', () => {
  const results = [
    result('a', '000', undefined, { group: 'a' }),
    result('a-de', '000', undefined, { group: 'a' }),
    result('b', '100', undefined, { group: 'b' }),
    result('b-de', '111', undefined, { group: 'b' }),
    result('c', '110'),
    result('d', '000', undefined, { split: 'held-out' }),
    result('passes', '111'),
    result('unloaded', 'nn1'),
    result('lost', '11?'),
  ];
  const split = splitCases(results, 'greet', true);
  assert.deepEqual(splitCases(results.toReversed(), 'greet', true).train, split.train);
  assert.deepEqual([new Set([...split.train, ...split.held_out]).size, split.train.length], [5, 3]);
  assert.ok(split.train.includes('a') && split.train.includes('a-de') && split.held_out.includes('d'));
  assert.deepEqual([split.guards, split.not_loaded, split.left_out[0].id], [['b-de', 'passes'], ['unloaded'], 'lost']);
  assert.deepEqual([...visibleCases(results, { ...split, train: ['c'], held_out: ['b'] })], ['c', 'passes']);
});

/** Each case has its scores with the candidate, and with the current version. The last mark repeats. */
async function searchWith(world, held_out = ['held']) {
  const marks = { train: ['1', '0'], held: ['1', '0'], guard: ['1', '1'], ...world };
  const draw = (id, version, repeat) => {
    const scores = marks[id][version === 'now' ? 0 : 1];
    return result(id, scores[repeat] ?? scores.at(-1)).arms.with.trials[0];
  };
  const current = [result('train', '000'), ...held_out.map((id) => result(id, '000')), result('guard', '111')];
  const split = { train: ['train'], held_out, guards: ['guard'], not_loaded: [], left_out: [] };
  const { finding } = await searchOver(current, split, 1, () => madeUpCandidate('one', 3, draw));
  const { verdict, edits, attempts, confirmation } = finding;
  return [verdict, edits !== null, attempts[0].rejection?.reason ?? confirmation.cases[0].runs];
}

test('only a proven gain is on offer, and a verdict must stand whatever the unknown trials would have scored', async () => {
  const rows = [
    [{}, 'better', true, 5],
    [{ held: ['1', '0010'] }, 'better', true, 12],
    [{ held: ['10', '0'] }, 'inconclusive', false, 3],
    [{ held: ['0', '0'] }, 'none', false, 2],
    [{ held: ['0', '1'] }, 'none', false, 'breaks-case'],
    [{ held: ['1', '0000?'] }, null, false, 6],
    [{ held: ['?', '0'] }, null, false, 2],
    [{ guard: ['01', '1'] }, 'better', true, 5],
    [{ guard: ['0', '0'] }, 'better', true, 5],
    [{ guard: ['0', '1'] }, 'none', false, 'breaks-case'],
    [{ guard: ['?', '1'] }, null, false, 'unmeasured'],
  ];
  for (const [world, ...expected] of rows) assert.deepEqual(await searchWith(world), expected, JSON.stringify(world));
  assert.deepEqual(await searchWith({}, []), ['inconclusive', true, 5]);
  assert.deepEqual(await searchWith({ train: ['10', '0'] }, []), ['inconclusive', false, 3]);
});

test('a gain on one training case does not hide the loss of another that was failing already', async () => {
  const current = [result('a', '000'), result('b', '110')];
  const draw = (id, version) => result(id, (id === 'a') === (version === 'now') ? '1' : '0').arms.with.trials[0];
  const split = { train: ['a', 'b'], held_out: [], guards: [], not_loaded: [], left_out: [] };
  const { finding } = await searchOver(current, split, 1, () => madeUpCandidate('one', 3, draw));
  assert.deepEqual([finding.attempts[0].rejection.reason, finding.attempts[0].rejection.case], ['breaks-case', 'b']);
});

test('in seeded searches, an idle edit is seldom on offer, a harmful one is rejected, and a real fix is offered', async () => {
  const rates = (tasks, repeats) => simulateSearches({ tasks, scores: 'binary', runs: 3 }, repeats, 1);
  const fixed = alike(4, 0.2, 0.9);
  assert.ok((await rates(alike(4, 0.5), 100)).offered <= 0.05);
  assert.ok((await rates([...fixed, ...alike(1, 0.95, 0)], 30)).broke >= 0.85);
  assert.ok((await rates(fixed, 100)).offered >= 0.8);
});
