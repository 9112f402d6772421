import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { entriesOf } from '../../lib/runs/models/entries.ts';
import { evaluateOnModels } from '../../lib/runs/models/evaluate.ts';
import { ahoyCase } from '../support/cases.ts';
import { fakeLab, obedient } from '../support/fake-lab.ts';
import { demoPlugin, read, skillFile, under } from '../support/project.ts';

const FILES = demoPlugin(ahoyCase('a', 'Greet.'));

/** Gives each model's effect, and how many trials were paid for on it. */
async function effects(lab, given) {
  lab.trials.length = 0;
  const options = lab.options({ models: ['small', 'large'], ...given });
  const { result } = await evaluateOnModels(entriesOf(options), lab.context());
  return result.skills[0].cells.map(({ model, effect }) => [
    effect,
    lab.trials.filter((request) => request.model.includes(model)).length,
  ]);
}

test('--against compares the versions on each model, and a second run pays for nothing', async () => {
  const older = { ...FILES, 'skills/greet/SKILL.md': skillFile('greet', { body: 'Older.' }) };
  const trial = ({ model, target }) => {
    const isOld = read(target.root, 'skills/greet/SKILL.md').includes('Older.');
    return { skill: 'greet', say: isOld === model.includes('large') ? 'Ahoy.' : 'Hello.' };
  };
  const lab = fakeLab({ ...under('new', FILES), ...under('old', older) }, { trial });
  const given = { paths: [join(lab.cwd, 'new')], against: join(lab.cwd, 'old'), ablation: 'none' };
  assert.deepEqual(await effects(lab, given), [
    ['better', 12],
    ['worse', 12],
  ]);
  assert.deepEqual(await effects(lab, given), [
    ['better', 0],
    ['worse', 0],
  ]);
});

test('--max-runs adds trials only on the model whose comparison is not settled', async () => {
  const lab = fakeLab(FILES, {
    trial: (request) => (request.model.includes('large') ? { skill: 'greet', say: 'Hello.' } : obedient(request)),
  });
  assert.deepEqual(await effects(lab, { runs: 6, maxRuns: 8 }), [
    ['helps', 12],
    ['inconclusive', 16],
  ]);
});
