// Claude Code reads a plugin's skills and agents before it starts any of its code. An access time from before that
// moment is therefore its own. Files tell the moment, so that it is by the same clock.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listIfReadable } from '../../system/files.ts';
import { statOf } from '../../system/paths.ts';
import { DATA_FOLDERS, type Observer } from './observer.ts';

const MARKER = 'prompt-sent';

/** For a session's `checkPolicy`, which is asked just before the prompt is sent. */
export function markPrompt(folder: string): null {
  writeFileSync(join(folder, MARKER), '');
  return null;
}

/** A plugin's data folder is made just before its first hook starts. Undefined where the moment is not known. */
export function codeStartedAt(folder: string, { transcript }: Observer): number | undefined {
  const made = DATA_FOLDERS.flatMap((data) => listIfReadable(join(folder, data)).map(({ name }) => join(data, name)));
  if (made.length === 0 && transcript.some(({ kind }) => kind === 'hook')) return undefined;
  return Math.min(...[MARKER, ...made].map((path) => statOf(join(folder, path))?.birthtimeMs ?? 0));
}
