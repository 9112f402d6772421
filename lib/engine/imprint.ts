// Two ways to compare sessions that took place in different folders and at different times.

import { dirname } from 'node:path';
import type { Replayed } from '../hosts/host.ts';
import { readStream } from '../hosts/streams.ts';
import type { StoredFile, TrialRecord } from '../model/trial.ts';
import type { Pool } from '../store/pool.ts';
import { hashOf, hashValue } from '../system/hash.ts';

const PLACE_NAMES = ['\u0001workspace', '\u0001folder', '\u0001scratch'];
/** A word that the clock or chance may have chosen: one with a digit, a hash, a month or a day. */
const VOLATILE = /\d|^[a-f]{7,}$|^(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun)$/;
const IN_GIT = /(^|\/)\.git\//;
const GIT_INDEX = /(^|\/)\.git\/(worktrees\/[^/]+\/)?index$/;

/** The folders whose names differ from one session to the next. One that holds another comes after it. */
export function placesOf({ workspace, replay }: { workspace: string; replay?: { folder: string } }): string[] {
  return replay ? [workspace, replay.folder, dirname(replay.folder)] : [workspace];
}

/** Puts one set of folders in place of another. */
export function relocate(text: string, from: string[], to: string[]): string {
  const escaped = from.map((path) => path.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return text.replace(new RegExp(`(?:${escaped.join('|')})(?![\\w-])`, 'g'), (path) => to[from.indexOf(path)] ?? path);
}

/** Equal for two sessions only if they sent the same requests, took the same steps and left the same files. */
export async function imprintOf(record: TrialRecord, pool: Pool, { requests, withoutIds }: Replayed): Promise<string> {
  const placed = (text: string): string => relocate(withoutIds(text), placesOf(record), PLACE_NAMES);
  const files = record.files.filter(({ change, path }) => change !== 'same' || GIT_INDEX.test(path));
  return hashValue([requests?.map(placed).sort(), await describe(record, files, pool, placed)]);
}

/** Equal for a trial and a replay that did the same work, whatever times, sizes and hashes came up in it. */
export async function outlineOf(record: TrialRecord, pool: Pool, { withoutIds }: Replayed): Promise<string> {
  const blurred = (text: string): string =>
    relocate(withoutIds(text), placesOf(record), PLACE_NAMES)
      .replace(/\w+/g, (word) => (VOLATILE.test(word) ? '#' : word))
      .replace(/ +/g, ' ');
  const files = record.files.filter(({ change, path }) => change !== 'same' && !IN_GIT.test(path));
  return hashValue(await describe(record, files, pool, blurred));
}

/** Hooks and subagents work side by side, so the order of the steps says nothing. The requests have what matters of it. */
async function describe(record: TrialRecord, files: StoredFile[], pool: Pool, plain: (text: string) => string) {
  const { transcript } = await readStream(record, pool);
  const steps = transcript.map((step) =>
    JSON.stringify(step.kind === 'tool' ? { ...step, id: null } : step, (_key, value) =>
      typeof value === 'string' ? plain(value) : value,
    ),
  );
  const contentOf = ({ path, type, hash }: StoredFile): string => {
    if (type === 'link' || type === 'folder') return hash;
    return GIT_INDEX.test(path) ? stagedIn(pool.getObject(hash)) : pool.getObject(hash).toString('latin1');
  };
  const left = files.map((file) =>
    [plain(file.path), file.type, file.change === 'deleted' ? '' : hashOf(plain(contentOf(file)))].join('\0'),
  );
  return [record.ending, steps.sort(), left.sort()];
}

/** The modes, objects and names in git's index, without the times and inodes that it caches beside them. */
function stagedIn(index: Buffer): string {
  const [header, modeAt, objectAt, nameAt] = [12, 24, 40, 62];
  const text = index.toString('latin1');
  if (!text.startsWith('DIRC\0\0\0\x02') || index.length < header) return text;
  const entries: string[] = [];
  for (let at = header, left = index.readUInt32BE(8); left > 0; left--) {
    const end = text.indexOf('\0', at + nameAt);
    if (end < 0) return text;
    entries.push(text.slice(at + modeAt, at + modeAt + 4) + text.slice(at + objectAt, end));
    // An entry is padded to a multiple of eight bytes.
    at += (end - at + 8) & ~7;
  }
  return entries.join('\0');
}
