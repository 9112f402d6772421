import { relative, resolve } from 'node:path';
import type * as z from 'zod';
import { refuse } from '../model/problem.ts';
import type { SearchState } from '../model/search.ts';
import type { RunFolder } from '../store/store.ts';

/** Keeps what a command's search needs in order to be resumed. `inputs` names what the fingerprint covers. */
export function stateFile<State extends SearchState>(command: string, schema: z.ZodType<State>, inputs: string) {
  const name = `${command}-state.json`;
  const startAgain = `Run \`skill-lab ${command}\` again without --resume.`;
  const withFile = (state: State, file: string): State => ({ ...state, settings: { ...state.settings, file } });

  function read(run: RunFolder): State {
    const file = run.path(name);
    const state =
      schema.safeParse(run.kept(name)).data ??
      refuse('STORE_DAMAGED', { file }, 'This file is missing or damaged.', startAgain);
    return withFile(state, resolve(run.dir, state.settings.file));
  }

  /** The skill's path is kept relative to the run, so that resuming in a copy of the project never edits the original. */
  function write(run: RunFolder, state: State): void {
    run.keep(name, withFile(state, relative(run.dir, state.settings.file)));
  }

  /** With other inputs the cases would be split anew, and one that a proposal was made from could end up held out. */
  function resumed(run: RunFolder, fingerprint: string): State {
    const state = read(run);
    if (state.fingerprint === fingerprint) return state;
    const message = `${inputs} have changed since that run began, so nothing was run or written.`;
    return refuse(
      `${command.toUpperCase()}_CHANGED`,
      null,
      message,
      `${startAgain} Trials that still stand are reused.`,
    );
  }

  return { read, write, resumed };
}
