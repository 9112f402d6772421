import type { StructuredPatchHunk } from 'diff';
import type { Transcript } from './transcript.ts';
import type { StoredFile } from './trial.ts';

export interface FileView extends Pick<StoredFile, 'path' | 'change' | 'size' | 'unread'> {
  /** The object in the pool that holds its content. Null for a link, a deleted file, or one that was not kept. */
  hash: string | null;
  /** A new file's content, or a changed file's diff. Null for a binary, a link or a deleted file. */
  text: string | null;
}

/** What the HTML report holds of a file that a trial made, beside its text. */
export interface Attachment {
  /** Its bytes; absent where the page has no room for them. */
  base64?: string;
  /** The media type, if it is a picture. */
  picture?: string;
  /** The text, if it is a document. */
  documentText?: string;
  /** What the page leaves out, and why. */
  notice?: string;
}

/** What one trial did, read back from the pool for a report. */
export interface TrialView {
  steps: Transcript;
  files: FileView[];
  /** Folders that a package manager or compiler wrote, with their number of files. */
  generated: [string, number][];
  /** Where its raw stream is, from the store. */
  stream: string | null;
}

/** One file of an edit. */
export interface FileDiff {
  path: string;
  change: 'added' | 'changed' | 'deleted';
  /** The lines that differ, or a sentence that says why none are shown. */
  changes: StructuredPatchHunk[] | string;
}

/** An earlier run of the same target, or this one. */
export interface TrendPoint {
  runId: string;
  startedAt: string;
  /** The mean over the cases that it shares with this run. */
  score: number;
  cases: number;
}
