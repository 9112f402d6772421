import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { DryRun } from '../model/dry-run.ts';
import type { Plugin } from '../model/plugin.ts';
import { isSystemError } from '../model/problem.ts';
import type { PlannedCase } from '../plan/experiment.ts';
import { tryReadJson, writeJson } from '../system/files.ts';
import { displayPath, isWithin } from '../system/paths.ts';

/** Outside any target, so that a plugin cannot vouch for itself. */
function trustFile(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'skill-lab', 'trusted.json');
}

function trustedFolders(): string[] {
  return [tryReadJson(trustFile())].flat().filter((each) => typeof each === 'string');
}

/** Where the file cannot be written, the answer still holds for this run. */
export function rememberTrust(folders: string[]): void {
  try {
    writeJson(trustFile(), [...new Set([...trustedFolders(), ...folders])]);
  } catch (error) {
    if (!isSystemError(error)) throw error;
  }
}

function pluginCode({ hooks, servers, skills }: Plugin): string[] {
  return [
    ...hooks.map(({ event, command }) => `${event} hook: ${command}`),
    ...servers.map(({ kind, name, command }) => `${kind} server ${name}: ${command}`),
    ...skills.flatMap(({ name, ownCode }) => ownCode.map((command) => `skill ${name}: ${command}`)),
  ];
}

function caseCode({ case: { action, workspace, graders } }: PlannedCase): string[] {
  const { setup } = workspace;
  return [
    ...(setup ? [`set-up: ${'file' in setup ? displayPath((setup.original ?? setup).file) : setup.script}`] : []),
    ...(action.kind === 'hook-call' ? [`hook: ${action.command}`] : []),
    ...graders.flatMap((grader) => (grader.type === 'command' ? [`grader ${grader.name}: ${grader.run}`] : [])),
  ];
}

/** The code of targets and suites that a plan would run as the user, by the folder that it comes from. */
export function ownCodeOf(plan: PlannedCase[]): DryRun['own_code'] {
  const found = new Map<string, Set<string>>();
  const add = (folder: string, commands: string[]): void => {
    if (commands.length > 0) found.set(folder, new Set([...(found.get(folder) ?? []), ...commands]));
  };
  for (const planned of plan.filter(({ blocked }) => !blocked)) {
    const { target, file, action } = planned.case;
    const home = target?.root ?? dirname(file);
    add(home, caseCode(planned));
    if (action.kind === 'hook-call') continue;
    // An old version stands in a temporary folder, and is trusted with the target.
    for (const arm of planned.arms) {
      if (arm.plugin) add(home, pluginCode(arm.plugin));
      for (const other of arm.others) add(arm.name === 'old' ? home : other.root, pluginCode(other));
    }
  }
  const trusted = trustedFolders();
  return [...found].map(([folder, commands]) => ({
    folder,
    trusted: trusted.some((each) => isWithin(each, folder)),
    commands: [...commands],
  }));
}
