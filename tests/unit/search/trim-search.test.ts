import assert from 'node:assert/strict';
import { test } from 'node:test';
import { prove } from '../../../lib/search/trim/proof.ts';
import { armOf, caseOf, trialOf } from '../../../scripts/simulate/cases.ts';
import { simulateTrims, TRIM_ROWS } from '../../../scripts/simulate/trim-section.ts';

test('on the simulated skill, trim meets its targets', async () => {
  const [[, draw, target]] = TRIM_ROWS;
  const figures = await simulateTrims(draw, 100, 1);
  assert.ok(target(figures), JSON.stringify(figures));
});

/** Ten cases, which the current version always passes. */
async function proofOf(scoreOf) {
  const version = (name, score) => async (ids, runs) =>
    ids.map((id) => {
      const trials = Array.from({ length: runs }, (_, at) => trialOf(`${name} ${id} ${at}`, score(id, at)));
      return caseOf(id, { with: armOf(trials) });
    });
  const versions = { shorter: version('shorter', scoreOf), current: version('current', () => 1), begun: 1 };
  const { finding } = await prove([...'0123456789'], -0.15, versions);
  return { ...finding, runs: finding.proof.cases.at(-1).runs };
}

test('the proof adds trials until it is settled, and neither a lost case nor lost trials pass it', async () => {
  const [clean, slipped] = [await proofOf(() => 1), await proofOf((id, at) => Number(id !== '0' || at > 0))];
  assert.deepEqual([clean.verdict, clean.runs, slipped.verdict, slipped.runs], ['shorter', 3, 'shorter', 6]);
  const collapsed = await proofOf((id) => Number(id !== '4'));
  assert.deepEqual([collapsed.verdict, collapsed.reason, collapsed.proof.worse], ['none', 'worse', ['4']]);
  assert.equal((await proofOf((id) => (id === '4' ? null : 1))).verdict, null);
});
