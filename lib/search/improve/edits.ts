import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import escapeRegExp from 'escape-string-regexp';
import type { Edit, ImproveRejection } from '../../model/improvement.ts';
import { rejection } from '../../model/search.ts';
import { sum } from '../../stats/summary.ts';
import { excerpt, unixText } from '../../system/text.ts';
import { type Definition, parseDefinition } from '../../target/header.ts';
import { fileReferencesIn, ownCodeIn } from '../../target/plugin.ts';
import type { FileChange } from '../apply.ts';
import type { Document } from './documents.ts';

export const MOST_EDITS = 6;
export const MOST_CHARACTERS = 3000;

/** All of the skill's documents with the edits made, or why they cannot be. Every other byte stays as it was. */
export function withEdits(documents: Document[], edits: Edit[]): Document[] | ImproveRejection {
  const edited = documents.map((each) => ({ ...each }));
  for (const edit of edits) {
    const path = posix.normalize(edit.file.replaceAll('\\', '/'));
    const document = edited.find((each) => each.path === path);
    if (!document) {
      const message = `It edits ${excerpt(edit.file, 80)}, which is not one of the skill's own Markdown files. No suite, script, link or new file may be touched.`;
      return rejection('forbidden', message);
    }
    const text = replaced(document, edit);
    if (typeof text !== 'string') return text;
    document.text = text;
  }
  if (changesBetween(documents, edited).length === 0) return rejection('no-change', 'It changes nothing.');
  if (edits.length > MOST_EDITS || sum(edits.map(changedLength)) > MOST_CHARACTERS)
    return rejection('too-large', `It has over ${MOST_EDITS} edits, or changes over ${MOST_CHARACTERS} characters.`);
  const [objection] = documents.flatMap((before, index) => overreach(before, edited[index]?.text ?? '') ?? []);
  return objection ?? edited;
}

export function changesBetween(documents: Document[], edited: Document[]): FileChange[] {
  return documents.flatMap(({ file, text }, index) => {
    const after = edited[index]?.text ?? text;
    return after === text ? [] : [{ file, before: Buffer.from(text), after: Buffer.from(after) }];
  });
}

/** A model writes plain line ends, whatever the file has. */
function replaced({ path, text }: Document, edit: Edit): string | ImproveRejection {
  const inStyle = (part: string): string => part.replace(/\r?\n/g, text.includes('\r\n') ? '\r\n' : '\n');
  if (edit.old === '') {
    const lines = edit.new === '' || edit.new.endsWith('\n') ? edit.new : `${edit.new}\n`;
    return text + inStyle(lines === '' || /(^|\n)$/.test(text) ? lines : `\n${lines}`);
  }
  const literal = escapeRegExp(unixText(edit.old));
  const matches = [...text.matchAll(new RegExp(literal.replaceAll('\n', '\\r?\\n'), 'g'))];
  const [only] = matches;
  if (only && matches.length === 1)
    return text.slice(0, only.index) + inStyle(edit.new) + text.slice(only.index + only[0].length);
  const where = only ? `stands ${matches.length} times in` : 'is not in';
  return rejection('malformed', `The text that it replaces ${where} ${path}: "${excerpt(edit.old, 60)}"`);
}

/** The characters that it removes or adds, whichever are more. What `old` and `new` share at their ends only marks the place. */
function changedLength({ old, new: added }: Edit): number {
  const shorter = Math.min(old.length, added.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === added[start]) start++;
  while (start + end < shorter && old.at(-1 - end) === added.at(-1 - end)) end++;
  return Math.max(old.length, added.length) - start - end;
}

function overreach({ path, text }: Document, edited: string): ImproveRejection | null {
  const [before, after] = [parseDefinition(text), parseDefinition(edited)];
  const differs = (read: (definition: Definition) => unknown): boolean => !isDeepStrictEqual(read(before), read(after));
  // A second block would look like frontmatter to the author, and become it if the first were removed.
  if (differs(({ header, body }) => [header, parseDefinition(body.trimStart()).header !== null]))
    return rejection(
      'forbidden',
      `It changes the frontmatter of ${path}, where permissions and the description are set.`,
    );
  if (differs(ownCodeIn)) return rejection('forbidden', `It changes the shell commands that run as ${path} loads.`);
  return differs(fileReferencesIn)
    ? rejection('forbidden', `It changes the files that ${path} pulls in with @.`)
    : null;
}
