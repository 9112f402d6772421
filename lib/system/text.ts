import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { distance } from 'fastest-levenshtein';
import { messageOf, refuse } from '../model/problem.ts';
import { fromCwd, statOf } from './paths.ts';

export const MAX_FILE_BYTES = 10 * 1024 * 1024;

/** Reads a file as people save it: UTF-8, or UTF-16 with a byte-order mark, with any line ending. */
export function readText(file: string): string {
  const stat = statOf(file);
  if (!stat?.isFile()) refuse('FILE_MISSING', { file }, 'There is no such file.', 'Check the path.');
  if (stat.size > MAX_FILE_BYTES) {
    const size = (stat.size / 1024 / 1024).toFixed(1);
    refuse(
      'FILE_TOO_LARGE',
      { file },
      `The file is ${size} MB, and the limit is 10 MB.`,
      'Move bulk data into a fixture.',
    );
  }
  const bytes = readBytes(file);
  const text = decodeText(bytes);
  if (text === null) {
    const lines = bytes.toString('latin1').split('\n');
    const line = lines.findIndex((each) => each.includes('\0') || !isUtf8(Buffer.from(each, 'latin1'))) + 1;
    const message = 'The file is not UTF-8 text, and has no byte-order mark that makes it UTF-16.';
    refuse('FILE_ENCODING', { file, line: line || 1 }, message, 'Save it as UTF-8.');
  }
  return text.replace(/\r{1,3}\n|\r/g, '\n');
}

function readBytes(file: string): Buffer {
  try {
    return readFileSync(fromCwd(file));
  } catch (error) {
    return refuse(
      'FILE_UNREADABLE',
      { file },
      `The file cannot be read: ${messageOf(error)}.`,
      'Check its permissions.',
    );
  }
}

/** Null for binary content, and for any encoding but UTF-8 that no byte-order mark names. */
export function decodeText(bytes: Buffer): string | null {
  const order = utf16Order(bytes);
  if (order === null && !isUtf8(bytes)) return null;
  const units = order === 'be' ? Buffer.from(bytes).swap16() : bytes;
  const text = units.toString(order === null ? 'utf8' : 'utf16le').replace(/^\uFEFF+/, '');
  return text.includes('\0') ? null : text;
}

/** The same for the start of a file, which may end within a character. */
export function decodeStart(bytes: Buffer): string | null {
  for (let cut = 0; cut < 4; cut++) {
    const text = decodeText(bytes.subarray(0, bytes.length - cut));
    if (text !== null) return cut > 0 && text === '' ? null : text;
  }
  return null;
}

function utf16Order(bytes: Buffer): 'le' | 'be' | null {
  if (bytes.length < 2 || bytes.length % 2 !== 0) return null;
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'be' : null;
}

/** On one line, and at most `length` characters. */
export function excerpt(text: string, length = 120): string {
  const characters = [
    ...text
      .slice(0, length * 8)
      .replace(/\s+/g, ' ')
      .trim(),
  ];
  const cut = characters.length > length || text.length > length * 8;
  return cut ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

/** No tokenizer of today's models is public, and English takes about four bytes a token. */
export function estimatedTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 4);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** The candidate that `word` is most likely a misspelling of. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  const simple = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');
  const limit = word.length > 5 ? 2 : 1;
  return candidates
    .filter((candidate) => Math.abs(candidate.length - word.length) <= 4)
    .map((candidate) => ({ candidate, edits: distance(simple(word), simple(candidate)) }))
    .filter(({ edits }) => edits <= limit)
    .sort((a, b) => a.edits - b.edits)[0]?.candidate;
}

/** With no byte-order mark, and with LF for CRLF. */
export function unixText(text: string): string {
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}
