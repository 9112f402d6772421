import { readFileSync } from 'node:fs';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { messageOf } from '../model/problem.ts';
import { describeReason, type NotApplied } from '../model/reason.ts';
import type { SearchOutcome } from '../model/search.ts';
import { writeAtomic } from '../system/files.ts';
import { displayPath } from '../system/paths.ts';

/** One of the skill's files, as the search found it and as a candidate would have it. */
export interface FileChange {
  file: string;
  before: Buffer;
  after: Buffer;
}

export function diffOf(changes: FileChange[], cwd: string): string | null {
  const patches = changes.map(({ file, before, after }) => {
    const name = displayPath(file, cwd);
    const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
    return createTwoFilesPatch(name, name, before.toString(), after.toString(), undefined, undefined, options);
  });
  return patches.join('') || null;
}

/** Writes the changes, unless there is a reason not to, and gives the outcome that says so. */
export function apply<Outcome extends SearchOutcome>(
  outcome: Outcome,
  changes: FileChange[] | NotApplied,
  cwd: string,
): Outcome {
  const why = 'kind' in changes ? changes : outcome.scripted ? { kind: 'rehearsal' as const } : writeAll(changes, cwd);
  // The first note may be about an earlier `--apply`. Where no tag says whether it is, none can be vouched for.
  const notes = outcome.not_applied_tag === undefined ? [] : outcome.notes.slice(outcome.not_applied_tag ? 1 : 0);
  return { ...outcome, applied: !why, not_applied_tag: why, notes: why ? [describeReason(why), ...notes] : notes };
}

/** Writes all of the files or none. */
function writeAll(changes: FileChange[], cwd: string): NotApplied | null {
  const written: FileChange[] = [];
  try {
    const changed = changes.find(({ file, before }) => !readFileSync(file).equals(before));
    if (changed) return { kind: 'skill-changed', path: displayPath(changed.file, cwd), when: 'during' };
    for (const change of changes) {
      writeAtomic(change.file, change.after);
      written.push(change);
    }
    return null;
  } catch (error) {
    for (const { file, before } of written) writeAtomic(file, before);
    return { kind: 'write-failed', message: messageOf(error) };
  }
}
