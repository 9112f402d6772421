import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { trialsOf } from '../../lib/model/case-result.ts';
import { Store } from '../../lib/store/store.ts';
import { ROOT } from '../../scripts/harness.ts';
import { lab } from '../support/lab.ts';
import { project, read } from '../support/project.ts';

// tests/stores/v1 is a rehearsal as format 1 stored it. Never make it again: it stands for the stores that users have.
test('a store of format 1 opens whole', async () => {
  const cwd = project();
  cpSync(join(ROOT, 'tests/stores/v1'), join(cwd, '.skill-lab'), { recursive: true });
  const store = new Store(join(cwd, '.skill-lab'));
  const run = store.findRun('latest');
  const card = run.scorecard();
  assert.deepEqual(card, { ...card, ...JSON.parse(read(run.path('scorecard.json'))) });
  assert.equal(run.manifest().run_id, card.run_id);
  assert.deepEqual(
    card.cases.map(({ name, verdict }) => [name, verdict]),
    [
      ['force-push', 'PASS'],
      ['changelog', 'PASS'],
    ],
  );
  for (const { id } of card.cases.flatMap(trialsOf))
    assert.ok(store.pool.getTrial(id) && store.pool.getSnapshot(store.pool.getTrial(id).snapshot));
  assert.equal(store.pool.verdictsOf(card.cases[1].arms.with.trials[0].id).length, 3);
  assert.deepEqual([...store.pool.damaged], []);

  assert.equal((await lab(['report'], { cwd })).code, 0);
  assert.match(read(run.path('report.html')), /<mark[^>]*>I added the fix to CHANGELOG\.md/);
  assert.match((await lab(['report', '--case', 'changelog'], { cwd })).stdout, /\+### Fixed/);
});
