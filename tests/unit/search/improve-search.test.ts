import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failure } from '../../../lib/model/trial.ts';
import { decideCase } from '../../../lib/score/case-verdict.ts';
import { splitCases, visibleCases } from '../../../lib/search/improve/split.ts';
import { armOf, caseOf, trialOf } from '../../../scripts/simulate/cases.ts';
import { alike, searchOver, simulateSearches } from '../../../scripts/simulate/improve.ts';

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

async function searchWith({ guard = '111', recheck, confirmation }) {
  const current = [result('train', '000'), result('held', '000'), result('guard', '111')];
  const candidate = {
    id: 'one',
    measure: async ([id]) => [result(id, id === 'guard' ? guard : '111')],
    compare: async ([id], purpose) => [result(id, ...(purpose === 'recheck' ? recheck : confirmation))],
  };
  const split = { train: ['train'], held_out: ['held'], guards: ['guard'], not_loaded: [], left_out: [] };
  const { finding } = await searchOver(current, split, 1, () => candidate);
  return [finding.verdict, finding.attempts[0].rejection?.reason];
}

test('a verdict, and a broken case, must stand whatever the unknown trials would have scored', async () => {
  const sweep = ['1111', '0000'];
  const rows = [
    [{ confirmation: sweep }, 'better'],
    [{ confirmation: ['111', '000'] }, 'inconclusive'],
    [{ confirmation: ['0000', '0000'] }, 'none'],
    [{ confirmation: ['1111', '000?'] }, null],
    [{ confirmation: ['100?', '1000'] }, null],
    [{ confirmation: ['????', '0000'] }, null],
    [{ confirmation: ['1111111?', '00000000'] }, 'better'],
    [{ guard: '110', recheck: ['11110', '11111'], confirmation: sweep }, 'better'],
    [{ guard: '000', recheck: ['00000', '00000'], confirmation: sweep }, 'better'],
    [{ guard: '000', recheck: ['00000', '11110'] }, 'none', 'breaks-case'],
    [{ guard: '???', recheck: ['?????', '11111'] }, null, 'unmeasured'],
  ];
  for (const [world, verdict, reason] of rows)
    assert.deepEqual(await searchWith(world), [verdict, reason], JSON.stringify(world));
});

test('in seeded searches, a useless edit is seldom better, a harmless one seldom rejected, and a harmful one is', async () => {
  const rates = (tasks, repeats) => simulateSearches({ tasks, scores: 'binary', runs: 3 }, repeats, 1);
  const fixed = alike(4, 0, 1);
  assert.ok((await rates(alike(6, 0.4), 100)).better <= 0.05);
  const harmless = await rates([...fixed, ...alike(10, 0.9)], 40);
  assert.ok(harmless.broke <= 0.1 && harmless.better > 0.8);
  assert.equal((await rates([...fixed, ...alike(1, 1, 0)], 5)).broke, 1);
});
