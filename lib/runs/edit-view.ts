import { basename } from 'node:path';
import { structuredPatch } from 'diff';
import type { Scorecard } from '../model/scorecard.ts';
import type { Snapshot } from '../model/trial.ts';
import type { FileDiff } from '../model/trial-view.ts';
import type { Pool } from '../store/pool.ts';
import { currentRedactor } from '../system/redactor.ts';
import { isPrivateFile } from '../system/secrets.ts';
import { decodeText } from '../system/text.ts';
import { changedPaths, LARGE_FILE_BYTES } from '../workspace/stage.ts';

const FILES_COMPARED = 100;
/** In lines added and removed. The time that a diff takes grows with the square of this. */
const LONGEST_EDIT = 2000;
const UNSTORED = 'Its text is not in the store, which keeps no file that git ignores, is over 1 MB or holds a secret.';

type Entry = Snapshot[string] | undefined;

/** What differs between the versions that a run tested. It is read from the store, since the files may have changed again. */
export function editOf({ provenance: { targets } }: Scorecard, pool: Pool): FileDiff[] {
  const [olds, news] = [targets.filter(({ arm }) => arm === 'old'), targets.filter(({ arm }) => arm === 'with')];
  const unpaired = news.filter(({ name }) => !olds.some((old) => old.name === name));
  const files = olds.flatMap((old) => {
    // The edit may have renamed its plugin.
    const now = news.find(({ name }) => name === old.name) ?? (unpaired.length === 1 ? unpaired[0] : undefined);
    const [before, after] = [old, now].map((each) => each && pool.getSnapshot(each.snapshot));
    if (!before || !after) return [{ path: old.name, was: undefined, is: undefined }];
    const prefix = news.length > 1 ? `${now?.name}/` : '';
    return changedPaths(before, after).map((path) => ({ path: prefix + path, was: before[path], is: after[path] }));
  });
  // Skills and agents come first, and only they have a body.
  return files
    .sort((a, b) => Number(!(a.is ?? a.was)?.body) - Number(!(b.is ?? b.was)?.body))
    .map(({ path, was, is }, index) => ({
      path,
      change: was && !is ? 'deleted' : is && !was ? 'added' : 'changed',
      changes: index < FILES_COMPARED ? changesIn(path, was, is, pool) : `Only ${FILES_COMPARED} files are compared.`,
    }));
}

function changesIn(path: string, was: Entry, is: Entry, pool: Pool): FileDiff['changes'] {
  if (!was && !is) return 'The store does not have both versions of it.';
  if (was?.hash === is?.hash) return is?.executable ? 'It was made executable.' : 'It is no longer executable.';
  const [old, now] = [was, is].map((each) => (each ? pool.startOf(each.hash, LARGE_FILE_BYTES) : Buffer.alloc(0)));
  if (!old || !now || isPrivateFile(basename(path))) return UNSTORED;
  const [before, after] = [decodeText(old), decodeText(now)];
  if (before === null || after === null) return 'It is not text.';
  // An earlier run may have stored it, before it was known what is secret.
  const shown = (text: string): string => currentRedactor().text(text).replaceAll('\r\n', '\n');
  const options = { context: 3, maxEditLength: LONGEST_EDIT };
  const hunks = structuredPatch('', '', shown(before), shown(after), '', '', options)?.hunks;
  if (!hunks) return `Over ${LONGEST_EDIT.toLocaleString('en')} lines differ.`;
  return hunks.length > 0
    ? hunks
    : was && is
      ? 'Only its line endings, its encoding or a secret differ.'
      : 'It is empty.';
}
