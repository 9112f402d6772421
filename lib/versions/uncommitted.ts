import { needsModel } from '../model/actions.ts';
import type { Case } from '../model/case.ts';
import type { Experiment, Isolation } from '../model/experiment.ts';
import { isSystemError } from '../model/problem.ts';
import { findSubject } from '../model/tools.ts';
import { editedFiles } from '../system/git-status.ts';
import { isWithin } from '../system/paths.ts';

/** The files of the skills and agents under test that differ from the last commit. An edit to a suite is not one. */
export async function uncommittedEdits(experiment: Experiment, isolation: Isolation): Promise<string[]> {
  const cases = experiment.cases.map((planned) => planned.case).filter(({ action }) => needsModel(action.kind));
  const tested = [...new Set(cases.flatMap(pathsUnderTest))];
  const holds = (folders: string[], file: string): boolean => folders.some((folder) => isWithin(folder, file));
  const edited: string[] = [];
  try {
    for (const root of new Set(cases.flatMap(({ target }) => target?.root ?? [])))
      edited.push(...(await editedFiles(root)));
  } catch (error) {
    // A plan does not need git.
    if (!isSystemError(error)) throw error;
  }
  return [...new Set(edited)].filter((file) => holds(tested, file) && !holds(isolation.suitePaths, file));
}

function pathsUnderTest(testCase: Case): string[] {
  const { skills = [], agents = [] } = testCase.target ?? {};
  const subject = findSubject(testCase);
  return (subject ? [subject] : [...skills, ...agents]).map((part) => ('dir' in part && part.dir) || part.file);
}
