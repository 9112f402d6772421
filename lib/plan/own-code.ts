import { readFileSync } from 'node:fs';
import { dirname, normalize } from 'node:path';
import type { Case, Fixture } from '../model/case.ts';
import type { Experiment } from '../model/experiment.ts';
import type { Plugin } from '../model/plugin.ts';
import { cached } from '../system/cached.ts';
import { relativePath } from '../system/paths.ts';
import { hasOwnCode, pluginCode, projectCode } from '../target/project-code.ts';
import { fixtureFiles } from '../workspace/workspace.ts';

/** The folder with which a case's code is trusted. */
function folderOf({ target, file }: Case): string {
  return target?.root ?? dirname(file);
}

function fixtureCode(file: Fixture): string[] {
  const path = normalize(file.to);
  const read = (): string => ('from' in file ? readFileSync(file.from, 'utf8') : file.content);
  return projectCode(path, read).map((command) => `fixture ${path}: ${command}`);
}

/** A line is remembered once it is trusted, so none may depend on the folder in which the command was given. */
function caseCode(testCase: Case, sandbox: boolean): string[] {
  const { action, workspace, graders } = testCase;
  const home = folderOf(testCase);
  const { setup, fixtures, readable } = workspace;
  const given = [...fixtures, ...readable.map((from) => ({ from, to: relativePath(home, from) }))];
  return [
    ...(setup
      ? [`set-up: ${'file' in setup ? relativePath(home, (setup.original ?? setup).file) : setup.script}`]
      : []),
    ...(action.kind === 'hook-call' ? [`hook: ${action.command}`] : given.flatMap(fixtureFiles).flatMap(fixtureCode)),
    ...graders.flatMap((grader) =>
      grader.type === 'command' && !sandbox && !grader.builtIn ? [`grader ${grader.name}: ${grader.run}`] : [],
    ),
  ];
}

const bringsCode = new WeakMap<Case, boolean>();

/** Whether a trial of a case, with these plugins, runs any of the code that needs trust though the sandbox is on. */
export function runsOwnCode(testCase: Case, plugins: Plugin[]): boolean {
  if (plugins.some(hasOwnCode)) return true;
  // It reads the fixtures.
  return cached(bringsCode, testCase, () => caseCode(testCase, true).length > 0);
}

/** All that an experiment would run as the user, outside the sandbox, by the folder that it comes from, and then the project file's grants. */
export function ownCodeByFolder({ cases, projectGrants }: Experiment, sandbox: boolean): Map<string, string[]> {
  const found = new Map<string, string[]>();
  const add = (folder: string, commands: string[]): void => {
    if (commands.length > 0) found.set(folder, [...new Set([...(found.get(folder) ?? []), ...commands])]);
  };
  for (const planned of cases.filter(({ blocked }) => !blocked)) {
    const { target, action } = planned.case;
    const home = folderOf(planned.case);
    add(home, caseCode(planned.case, sandbox));
    if (action.kind === 'hook-call') continue;
    // Another version stands in a temporary folder, and is trusted with the target.
    for (const arm of planned.arms) {
      if (arm.plugin) add(home, pluginCode(arm.plugin));
      for (const other of arm.others) add(arm.plugin && arm.plugin !== target ? home : other.root, pluginCode(other));
    }
  }
  if (projectGrants) add(projectGrants.file, projectGrants.lines);
  return found;
}
