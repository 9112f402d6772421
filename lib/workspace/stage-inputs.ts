import { join } from 'node:path';
import type { Case, Fixture } from '../model/case.ts';
import { copyFile, copyTree } from '../system/files.ts';
import { placeIn, stageSetup } from './stage-setup.ts';
import { fixtureFiles } from './workspace.ts';

/**
 * Gives a function from a case to the same case with copies of its fixtures, folders, set-up script and history file.
 * What is hashed for a trial's key is then what every trial gets, whatever is edited during the run. The key stays
 * the same, and a file that several cases share is copied once.
 */
export function inputStager(newFolder: () => string): (testCase: Case) => Case {
  let root: string | undefined;
  const copied = new Set<string>();
  const staged = (path: string, copy = copyFile): string => {
    root ??= newFolder();
    // A folder is kept apart from single files, which could otherwise add to it.
    const to = placeIn(join(root, copy === copyFile ? 'files' : 'folders'), path);
    if (!copied.has(to)) copy(path, to);
    copied.add(to);
    return to;
  };
  const stageFixture = (file: Fixture): Fixture => ('from' in file ? { to: file.to, from: staged(file.from) } : file);
  return (testCase) => {
    const { action, workspace } = testCase;
    const { fixtures, readable, setup } = workspace;
    return {
      ...testCase,
      action:
        action.kind !== 'hook-call' && action.historyFile
          ? { ...action, historyFile: staged(action.historyFile) }
          : action,
      workspace: {
        ...workspace,
        fixtures: fixtures.flatMap(fixtureFiles).map(stageFixture),
        readable: readable.map((folder) => staged(folder, copyTree)),
        setup: setup && 'file' in setup ? { ...setup, ...stageSetup(setup.file, testCase.file, newFolder()) } : setup,
      },
    };
  };
}
