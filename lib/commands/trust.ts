import { dirname, join } from 'node:path';
import type { DryRun } from '../model/dry-run.ts';
import type { Experiment, PlannedCase } from '../model/experiment.ts';
import type { Plugin } from '../model/plugin.ts';
import { isSystemError, refuse } from '../model/problem.ts';
import { tryReadJson, writeJson } from '../system/files.ts';
import { displayPath, isWithin } from '../system/paths.ts';
import type { Env } from '../system/process.ts';
import { homeOf } from '../workspace/environment.ts';
import type { CommandContext } from './context.ts';

/** Outside any target, so that a plugin cannot vouch for itself. */
function trustFile(env: Env): string {
  return join(env.XDG_CONFIG_HOME || join(homeOf(env), '.config'), 'skill-lab', 'trusted.json');
}

function trustedFolders(env: Env): string[] {
  return [tryReadJson(trustFile(env))].flat().filter((each) => typeof each === 'string');
}

/** Where the file cannot be written, the answer still holds for this run. */
function rememberTrust(folders: string[], env: Env): void {
  try {
    writeJson(trustFile(env), [...new Set([...trustedFolders(env), ...folders])]);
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
export function ownCodeOf({ cases }: Experiment, env: Env): DryRun['own_code'] {
  const found = new Map<string, Set<string>>();
  const add = (folder: string, commands: string[]): void => {
    if (commands.length > 0) found.set(folder, new Set([...(found.get(folder) ?? []), ...commands]));
  };
  for (const planned of cases.filter(({ blocked }) => !blocked)) {
    const { target, file, action } = planned.case;
    const home = target?.root ?? dirname(file);
    add(home, caseCode(planned));
    if (action.kind === 'hook-call') continue;
    // Another version stands in a temporary folder, and is trusted with the target.
    for (const arm of planned.arms) {
      if (arm.plugin) add(home, pluginCode(arm.plugin));
      for (const other of arm.others) add(arm.plugin && arm.plugin !== target ? home : other.root, pluginCode(other));
    }
  }
  const trusted = trustedFolders(env);
  return [...found].map(([folder, commands]) => ({
    folder,
    trusted: trusted.some((each) => isWithin(each, folder)),
    commands: [...commands],
  }));
}

export async function requireTrust(experiment: Experiment, { env, listener }: CommandContext): Promise<void> {
  const untrusted = ownCodeOf(experiment, env).filter(({ trusted }) => !trusted);
  if (untrusted.length === 0) return;
  if (!(await listener.confirmTrust(untrusted))) {
    const fix = 'If you would run it yourself, pass --trust-plugin. The answer is remembered.';
    refuse('UNTRUSTED', null, 'Nothing was run, because the code listed above is not trusted yet.', fix);
  }
  rememberTrust(
    untrusted.map(({ folder }) => folder),
    env,
  );
}
