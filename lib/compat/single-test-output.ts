import { tell } from '../cli/output.ts';
import type { Trial } from '../model/trial.ts';
import type { SingleTest } from './single-test.ts';

/** What the two test runners report alike. */

export function storedTrial({ scorecard, run }: SingleTest): Trial | null {
  const id = scorecard.cases[0]?.arms.with.trials[0]?.id;
  return id ? run.pool().getTrial(id) : null;
}

export function tellWorkspace(test: SingleTest): void {
  const trial = storedTrial(test);
  if (trial) tell(`Workspace kept at ${trial.workspace}`);
}

/** The `result.md` that this run wrote, if it wrote one. */
export function resultPath({ scorecard, case: testCase }: SingleTest, writeResult: boolean): string | null {
  const failed = scorecard.warnings.find(({ code }) => code === 'RESULT_UNWRITABLE');
  if (failed) tell(failed.message);
  return writeResult && !scorecard.scripted && !failed ? testCase.resultFile : null;
}
