import assert from 'node:assert/strict';
import { join } from 'node:path';
import { type Scorecard, scorecardSchema } from '../../lib/model/scorecard.ts';
import { copyTree } from '../../lib/system/files.ts';
import { isDirectory } from '../../lib/system/paths.ts';
import { runProcess } from '../../lib/system/process.ts';
import { isolatedEnv, ROOT, SKILL_LAB } from '../harness.ts';
import type { CorpusCheck } from './main.ts';

const SCRIPT = join(ROOT, 'scripts', 'corpus', 'codex-script.mjs');

function outcomes({ cases }: Scorecard): unknown[] {
  return cases.map(({ id, status, verdict, arms }) => [
    id,
    status,
    verdict,
    [arms.with, arms.without].map((arm) => [
      arm?.score,
      arm?.fired,
      arm?.trials[0]?.verdicts.map(({ result }) => result),
    ]),
  ]);
}

/** Runs two suites on both hosts with one model script. Every verdict must be the same. */
export const check: CorpusCheck = async (corpus, folder) => {
  const sources = [join(corpus, 'advisors'), join(corpus, '..', 'reference-suite')].filter(isDirectory);
  const counts: string[] = [];
  for (const [index, source] of sources.entries()) {
    const cwd = join(folder, `suite-${index}`);
    copyTree(source, cwd);
    const runOn = async (host: string): Promise<Scorecard> => {
      const args = [
        'evaluate',
        '--json',
        '--runs',
        '1',
        '--ablation',
        'with-without',
        '--model-script',
        SCRIPT,
        '--host',
        host,
      ];
      const { stdout, stderr } = await runProcess(SKILL_LAB, args, {
        cwd,
        env: isolatedEnv(folder),
        timeoutMs: 1_800_000,
      });
      assert.ok(stdout, stderr);
      return scorecardSchema.parse(JSON.parse(stdout));
    };
    const [claude, codex] = [await runOn('claude'), await runOn('codex')];
    assert.deepEqual(outcomes(codex), outcomes(claude));
    assert.deepEqual([codex.provenance.host, codex.complete, codex.overall_score], ['codex', true, 1]);
    assert.ok((codex.comparison?.delta ?? 0) > 0.5, 'The baseline must do worse.');
    counts.push(`${codex.cases.length} cases of ${codex.skill_name}`);
  }
  return `${counts.join(' and ')} get the same verdicts in both arms on Codex as on Claude Code, with one model script`;
};
