import assert from 'node:assert/strict';
import { basename, join } from 'node:path';
import { validationSchema } from '../../lib/model/finding.ts';
import { listFolder, walkFiles } from '../../lib/system/files.ts';
import { runProcess } from '../../lib/system/process.ts';
import { isolatedEnv, SKILL_LAB } from '../harness.ts';
import type { CorpusCheck } from './main.ts';

const SCREEN = { lines: 24, columns: 80 };

/** Published skills that load whole: every one is found, none is called broken, and a healthy report fits a screen. */
export const check: CorpusCheck = async (corpus, folder) => {
  let [skills, tallest] = [0, 0];
  for (const { name } of listFolder(corpus).filter((entry) => entry.isDirectory())) {
    const where = { cwd: join(corpus, name), env: isolatedEnv(folder), timeoutMs: 120_000 };
    const report = validationSchema.parse(
      JSON.parse((await runProcess(SKILL_LAB, ['validate', '--json'], where)).stdout),
    );
    assert.deepEqual(
      report.findings.filter(({ impact }) => impact === 'broken'),
      [],
      name,
    );
    assert.equal(
      report.checked.skills,
      walkFiles(where.cwd).filter(({ path }) => basename(path) === 'SKILL.md').length,
      name,
    );
    // The suites of this one cannot load in the tool that they were written for either.
    assert.equal(report.passed, name !== 'yolo-dag', name);
    skills += report.checked.skills;
    if (!report.passed) continue;
    const lines = (await runProcess(SKILL_LAB, ['validate'], where)).stdout.trimEnd().split('\n');
    tallest = Math.max(
      tallest,
      lines.reduce((rows, line) => rows + Math.max(1, Math.ceil(line.length / SCREEN.columns)), 0),
    );
  }
  assert.ok(tallest <= SCREEN.lines, `A report takes ${tallest} rows.`);
  return `${skills} published skills, none called broken; the longest healthy report takes ${tallest} rows of ${SCREEN.columns} columns`;
};
