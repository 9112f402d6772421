// How long it takes to plan a real marketplace of 72 tests, and how much memory our own process needs to run it.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { writeJson } from '../../lib/system/files.ts';
import { corpusFolder } from '../corpus/location.ts';
import { stageReplay } from '../corpus/replay.ts';
import { isolatedEnv } from '../harness.ts';
import type { Benchmark } from './main.ts';
import { measureSkillLab, met, middle, printTable } from './measure.ts';

const PLANS = 5;

export const benchmark: Benchmark = async (folder) => {
  const { cwd, script } = stageReplay(corpusFolder(), folder);
  const scriptFile = join(folder, 'replay.json');
  writeJson(scriptFile, script);
  const where = { cwd, env: isolatedEnv(folder) };
  const plans = [];
  // The first start compiles, and is left out.
  for (let count = 0; count <= PLANS; count++)
    plans.push(await measureSkillLab(['evaluate', '--dry-run', '--json'], where));
  assert.equal(JSON.parse(plans[0]?.stdout ?? '').cases.length, 72);
  const planMs = middle(plans.slice(1), ({ wallMs }) => wallMs);
  const run = await measureSkillLab(['evaluate', '--json', '--trust-plugin', '--model-script', scriptFile], where);
  assert.equal(JSON.parse(run.stdout).complete, true);
  printTable(
    ['72 tests', 'Measured', 'Target', ''],
    [
      [`Planning, median of ${PLANS}`, `${(planMs / 1000).toFixed(2)} s`, 'under 1 s', met(planMs < 1000)],
      [
        'Peak memory of our process, scripted model included',
        `${run.peakMb.toFixed(0)} MB`,
        'under 200 MB',
        met(run.peakMb < 200),
      ],
    ],
  );
};
