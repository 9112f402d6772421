import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { readStart } from './files.ts';
import { decodeText } from './text.ts';

const PIECE_BYTES = 256 * 1024;
const NEWLINE = 10;

export interface Line {
  text: string;
  /** Whether it follows the last line break. */
  isLast: boolean;
  /** Reads it from the file again, so that a long one need not be kept. */
  again: () => string;
}

/** The lines of a file of any size, with one in memory at a time. Only UTF-16, which an editor saved, is read whole. */
export function* fileLines(file: string): Generator<Line> {
  if (/^(fffe|feff)/.test(readStart(file, 2).toString('hex'))) {
    const lines = (decodeText(readFileSync(file)) ?? '\0').split('\n');
    yield* lines.map((text, index) => ({ text, isLast: index === lines.length - 1, again: () => text }));
    return;
  }
  const fd = openSync(file, 'r');
  try {
    let buffer = Buffer.allocUnsafe(PIECE_BYTES);
    for (let position = readStart(file, 3).toString() === '\uFEFF' ? 3 : 0; ; ) {
      const piece = buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, position));
      let start = 0;
      for (let end = piece.indexOf(NEWLINE); end >= 0; start = end + 1, end = piece.indexOf(NEWLINE, start)) {
        const again = rereader(file, position + start, end - start);
        yield { text: piece.toString('utf8', start, end), isLast: false, again };
      }
      position += start;
      if (start > 0) continue;
      if (piece.length < buffer.length)
        return yield { text: piece.toString(), isLast: true, again: rereader(file, position, piece.length) };
      buffer = Buffer.allocUnsafe(2 * buffer.length);
    }
  } finally {
    closeSync(fd);
  }
}

/** A function of its own, since a closure keeps alive all that the closures beside it use. */
function rereader(file: string, position: number, bytes: number): () => string {
  return () => readStart(file, bytes, position).toString();
}
