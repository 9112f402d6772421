import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { Case } from '../../model/case.ts';
import { trialsOf } from '../../model/case-result.ts';
import { abortIn } from '../../model/mock.ts';
import type { RunOptions } from '../../model/options.ts';
import { isSystemError, messageOf, refuse } from '../../model/problem.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import type { Pool } from '../../store/pool.ts';
import type { RunFolder } from '../../store/store.ts';
import { entryIn } from '../../suite/plugin-eval/layout.ts';
import { writeAtomic, writeJson } from '../../system/files.ts';
import { hashValue } from '../../system/hash.ts';
import { realPath, relativePath } from '../../system/paths.ts';
import { type AggregateInput, aggregateResult } from './aggregate-result.ts';

const ADOPT = `These are the answers that a model gave for the suite's agent mocks.
To have the same calls answered the same way, with no model, read them and copy each server's folder
into mocks/.replay/ in the eval directory, or in one case.
`;

const AGGREGATE = 'aggregate-result.json';
const RECORDINGS = 'mock-recordings';

/** They show graders and answers, so a later trial must not find them, should they lie in the target. */
export function outputPaths({ outputDir }: RunOptions): string[] {
  return outputDir ? [AGGREGATE, RECORDINGS].map((name) => join(realPath(outputDir), name)) : [];
}

interface Evaluated {
  cases: Case[];
  options: RunOptions;
  /** Whether any case has an agent mock. */
  asksModel: boolean;
  cwd: string;
}

/** Writes what `claude plugin eval` leaves in its results folder. Without `--output-dir`, only recordings, in the run's folder. */
export function writePluginEvalOutput(evaluated: Evaluated, scorecard: Scorecard, run: RunFolder): void {
  const { outputDir } = evaluated.options;
  const pool = run.pool();
  try {
    if (outputDir) writeJson(join(outputDir, AGGREGATE), aggregateResult(scorecard, inputOf(evaluated, pool)));
    if (evaluated.asksModel) writeRecordings(join(outputDir ?? run.dir, RECORDINGS), scorecard, pool);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    const fix = 'Give --output-dir a folder that you can write to, and run again: the trials are kept.';
    refuse(
      'OUTPUT_UNWRITABLE',
      { file: outputDir ?? run.dir },
      `The results could not be written: ${messageOf(error)}.`,
      fix,
    );
  }
}

function inputOf({ cases: all, options, cwd }: Evaluated, pool: Pool): AggregateInput {
  const [only, ...others] = new Set(all.map(({ target }) => target?.root));
  const root = only && others.length === 0 ? only : cwd;
  const cases = all.map((testCase) => {
    const dir = dirname(testCase.file);
    const source = !entryIn(dir, 'case.yaml') ? 'prose' : entryIn(dir, 'prompt.md') ? 'mixed' : 'case_yaml';
    return [testCase.id, { case: testCase, dir: relativePath(root, dir), source }] as const;
  });
  return {
    options,
    root,
    cases: new Map(cases),
    storedOf: (id) => {
      const trial = pool.getTrial(id);
      return { tracePath: trial?.stream ? pool.objectPath(trial.stream) : '', mockCalls: trial?.mock_calls ?? [] };
    },
  };
}

/** The answers of agent mocks in trials that ended cleanly. Of several answers to one call, the first trial's is kept. */
function writeRecordings(folder: string, card: Scorecard, pool: Pool): void {
  const files = new Map<string, object>();
  for (const result of card.cases) {
    for (const { id, failure, started_at: startedAt } of trialsOf(result)) {
      const calls = (id && !failure && pool.getTrial(id)?.mock_calls) || [];
      const times = new Map<string, number>();
      for (const [index, { server, tool, input, output, verdict, by }] of abortIn(calls) ? [] : calls.entries()) {
        const call = hashValue([server, tool, input]);
        times.set(call, (times.get(call) ?? 0) + 1);
        const hash = createHash('sha256')
          .update(`${call} ${times.get(call)}`)
          .digest('hex');
        const file = join(folder, server, `${tool}-${hash}.json`);
        // Replays are given in the order of this time.
        const recordedAt = new Date(Date.parse(startedAt ?? card.started_at) + index).toISOString();
        const model = card.scripted ? 'scripted' : result.judge_model;
        if (by === 'agent' && !files.has(file)) files.set(file, { input, output, verdict, recordedAt, model });
      }
    }
  }
  for (const [file, recording] of files) writeJson(file, recording);
  if (files.size > 0) writeAtomic(join(folder, 'ADOPT.txt'), ADOPT);
}
