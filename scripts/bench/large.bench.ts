// Our own memory, and the store's size, when the target holds a large asset and a virtual environment.
// The argument is the asset's size in MB.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Scorecard } from '../../lib/model/scorecard.ts';
import { sum } from '../../lib/stats/summary.ts';
import { walkFiles } from '../../lib/system/files.ts';
import { statOf } from '../../lib/system/paths.ts';
import { isolatedEnv } from '../harness.ts';
import type { Benchmark } from './main.ts';
import { measureSkillLab, met, printTable } from './measure.ts';
import { manySkills, referenceModel, writeFiles } from './reference.ts';

const [MEMORY_MB, STORE_MB] = [300, 5];
const [PACKAGES, MODULES] = [200, 100];

/** As Python makes one on Linux, where `lib64` shows every file a second time. */
function writeEnvironment(folder: string): void {
  for (let index = 0; index < PACKAGES; index++) {
    const dir = join(folder, 'lib', 'python3.12', 'site-packages', `package_${index}`, 'internal');
    mkdirSync(dir, { recursive: true });
    for (let module = 0; module < MODULES; module++)
      writeFileSync(join(dir, `module_${module}.py`), `# ${randomBytes(2000).toString('hex')}\n`);
  }
  writeFileSync(join(folder, 'pyvenv.cfg'), 'home = /usr/bin\n');
  symlinkSync('lib', join(folder, 'lib64'));
}

export const benchmark: Benchmark = async (folder, [assetMb = '500']) => {
  const cwd = writeFiles(join(folder, 'crier'), { ...manySkills(1), '.gitignore': 'venv/\n' });
  const skill = join(cwd, 'skills', 'announce0');
  writeEnvironment(join(skill, 'venv'));
  const megabyte = randomBytes(1e6);
  for (let written = 0; written < Number(assetMb); written++) appendFileSync(join(skill, 'bells.wav'), megabyte);

  const model = await referenceModel();
  const where = { cwd, env: isolatedEnv(folder, model.url) };
  const rows: string[][] = [];
  const step = async (label: string, ...args: string[]): Promise<string> => {
    const { code, stdout, stderr, peakMb, cpuMs } = await measureSkillLab(args, where);
    assert.equal(code, 0, stdout + stderr);
    const storeMb = sum(walkFiles(join(cwd, '.skill-lab')).map(({ path }) => statOf(path)?.size ?? 0)) / 1e6;
    const figures = [`${peakMb.toFixed(0)} MB`, `${storeMb.toFixed(1)} MB`, `${(cpuMs / 1000).toFixed(1)} s`];
    rows.push([label, ...figures, met(peakMb < MEMORY_MB && storeMb < STORE_MB)]);
    return stdout;
  };
  const evaluate = async (label: string): Promise<number> =>
    (JSON.parse(await step(label, 'evaluate', '--json', '--runs', '1')) as Scorecard).totals.reused;
  try {
    await step('validate', 'validate');
    await step('evaluate --dry-run', 'evaluate', '--dry-run');
    assert.equal(await evaluate('evaluate: 3 cases, 6 trials'), 0);
    appendFileSync(join(skill, 'bells.wav'), 'an edit');
    assert.equal(await evaluate('evaluate, after editing the asset, which no trial opened'), 6);
    appendFileSync(join(skill, 'SKILL.md'), '\nBe brief.\n');
    assert.equal(await evaluate('evaluate, after editing the skill'), 3);
    await step('review', 'review');
  } finally {
    await model.close();
  }
  printTable(['Work', `Peak (under ${MEMORY_MB} MB)`, `Store (under ${STORE_MB} MB)`, 'CPU, with the host', ''], rows);
};
