import { join } from 'node:path';
import * as z from 'zod';
import type { Case } from '../model/case.ts';
import type { DryRun } from '../model/dry-run.ts';
import type { Experiment } from '../model/experiment.ts';
import { isSystemError, refuse } from '../model/problem.ts';
import { ownCodeByFolder, runsOwnCode } from '../plan/own-code.ts';
import { homeOf } from '../system/caller.ts';
import { tryReadJson, writeJson } from '../system/files.ts';
import { hashOf } from '../system/hash.ts';
import type { Env } from '../system/process.ts';
import type { CommandContext } from './context.ts';

/** By folder, the hash of each command that was trusted. A command itself may spell out a secret. */
const trustSchema = z.record(z.string(), z.array(z.string())).catch({});

/** Outside any target, so that a plugin cannot vouch for itself. */
function trustFile(env: Env): string {
  return join(env.XDG_CONFIG_HOME || join(homeOf(env), '.config'), 'skill-lab', 'trusted.json');
}

function readTrust(env: Env): z.infer<typeof trustSchema> {
  return trustSchema.parse(tryReadJson(trustFile(env)));
}

/** Those of a folder's commands to which the user has not yet said yes. */
export function notYetTrusted(folder: string, commands: string[], env: Env): string[] {
  const trusted = new Set(readTrust(env)[folder]);
  return commands.filter((command) => !trusted.has(hashOf(command)));
}

/** Adds to what was trusted, since a run of some cases lists only theirs. An answer that cannot be written holds for this run. */
function rememberTrust(ownCode: Pick<DryRun['own_code'][number], 'folder' | 'commands'>[], env: Env): void {
  const trust = readTrust(env);
  for (const { folder, commands } of ownCode)
    trust[folder] = [...new Set([...(trust[folder] ?? []), ...commands.map((command) => hashOf(command))])];
  try {
    writeJson(trustFile(env), trust);
  } catch (error) {
    if (!isSystemError(error)) throw error;
  }
}

export function ownCodeOf(experiment: Experiment, env: Env, sandbox: boolean): DryRun['own_code'] {
  return [...ownCodeByFolder(experiment, sandbox)].map(([folder, commands]) => {
    const untrusted = notYetTrusted(folder, commands, env);
    return { folder, trusted: untrusted.length === 0, commands, untrusted };
  });
}

/** Whether a case's plugin is trusted. One with code of its own or of the case's will be by the time that anything runs. */
export function trustIn({ env, trustPlugin }: CommandContext): (testCase: Case) => boolean {
  const trust = readTrust(env);
  return (testCase) => {
    const { target, skip } = testCase;
    return (
      target !== null && (trustPlugin === true || target.root in trust || (!skip && runsOwnCode(testCase, [target])))
    );
  };
}

/** With the `sandbox` on, command graders need no trust. */
export async function requireTrust(experiment: Experiment, context: CommandContext, sandbox = false): Promise<void> {
  const { env, listener, trustPlugin } = context;
  const untrusted = ownCodeOf(experiment, env, sandbox).filter(({ trusted }) => !trusted);
  if (trustPlugin) {
    const folders = new Set(experiment.cases.flatMap((planned) => planned.case.target?.root ?? []));
    return rememberTrust([...[...folders].map((folder) => ({ folder, commands: [] })), ...untrusted], env);
  }
  if (untrusted.length === 0) return;
  if (!(await listener.confirmTrust(untrusted))) {
    const fix = 'If you would run it yourself, pass --trust-plugin. The answer is remembered.';
    refuse('UNTRUSTED', null, 'Nothing was run, because the code listed above is not trusted yet.', fix);
  }
  rememberTrust(untrusted, env);
}
