import { relative, resolve } from 'node:path';
import { refuse } from '../model/problem.ts';
import type { RunFolder } from '../store/store.ts';
import { tryReadJson } from '../system/files.ts';
import type { KindOutcome, KindState, KindTypes, SearchKind } from './kind.ts';

function startAgain(command: string): string {
  return `Run \`skill-lab ${command}\` again without --resume.`;
}

export function readState<T extends KindTypes>({ name, stateSchema }: SearchKind<T>, run: RunFolder): KindState<T> {
  const file = `${name}-state.json`;
  const state =
    stateSchema.safeParse(run.kept(file)).data ??
    refuse('STORE_DAMAGED', { file: run.path(file) }, 'This file is missing or damaged.', startAgain(name));
  return { ...state, settings: { ...state.settings, file: resolve(run.dir, state.settings.file) } };
}

/** The skill's path is kept relative to the run, so that resuming in a copy of the project never edits the original. */
export function writeState<T extends KindTypes>({ name }: SearchKind<T>, run: RunFolder, state: KindState<T>): void {
  const settings = { ...state.settings, file: relative(run.dir, state.settings.file) };
  run.keep(`${name}-state.json`, { ...state, settings });
}

/** With other inputs the cases would be split anew, and one that a proposal was made from could end up held out. */
export function resumeState<T extends KindTypes>(
  kind: SearchKind<T>,
  run: RunFolder,
  fingerprint: string,
): KindState<T> {
  const state = readState(kind, run);
  if (state.fingerprint === fingerprint) return state;
  const message = `${kind.inputs} have changed since that run began, so nothing was run or written.`;
  const fix = `${startAgain(kind.name)} Trials that still stand are reused.`;
  return refuse(`${kind.name.toUpperCase()}_CHANGED`, null, message, fix);
}

/** Undefined if the run was no such search, or was killed. */
export function readOutcome<T extends KindTypes>(kind: SearchKind<T>, run: RunFolder): KindOutcome<T> | undefined {
  return kind.outcomeSchema.safeParse(tryReadJson(run.path(`${kind.name}.json`))).data;
}
