import { type Improvement, improvementSchema, improveStateSchema } from '../../model/improvement.ts';
import type { RunFolder } from '../../store/store.ts';
import { tryReadJson } from '../../system/files.ts';
import { stateFile } from '../state.ts';

export const RESULT_FILE = 'improve.json';

export const improveState = stateFile('improve', improveStateSchema, "The skill's text or its cases");

/** Undefined if the run was no such search, or was killed. */
export function storedImprovement(run: RunFolder): Improvement | undefined {
  return improvementSchema.safeParse(tryReadJson(run.path(RESULT_FILE))).data;
}
