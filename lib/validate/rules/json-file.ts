import { readFileSync } from 'node:fs';
import { type Place, UserError } from '../../model/problem.ts';
import { type Document, type KeyPath, parseJson } from '../../system/documents.ts';
import { readText } from '../../system/text.ts';
import { type Code, fault, type RuleViolation } from './table.ts';

/** Reads a JSON file as Claude Code does: as UTF-8, with a BOM only where `bom` allows one. */
export function readConfiguration(file: string, code: Code, bom: 'allowed' | 'refused'): Document | RuleViolation {
  try {
    const text = readText(file);
    const start = readFileSync(file).subarray(0, 4);
    if (start.includes(0))
      return fault(code, { file }, 'The file is UTF-16, so it does not parse.', 'Save it as UTF-8.');
    if (bom === 'refused' && start[0] === 0xef) {
      return fault(
        code,
        { file },
        'The file begins with a byte-order mark (BOM), so it does not parse.',
        'Save it as UTF-8 without a BOM.',
      );
    }
    return parseJson(text, file);
  } catch (error) {
    const [first] = error instanceof UserError ? error.problems : [];
    if (!first) throw error;
    // A stray byte inside a string only becomes U+FFFD.
    if (first.code === 'FILE_ENCODING')
      return leniently(file) ?? fault(code, { file, line: first.line }, first.message, first.fix);
    return fault(code, { file, line: first.line }, first.message, first.fix);
  }
}

function leniently(file: string): Document | null {
  try {
    return parseJson(readFileSync(file, 'utf8'), file);
  } catch {
    return null;
  }
}

export function isFault(read: Document | RuleViolation): read is RuleViolation {
  return 'code' in read;
}

export function placeIn(document: Document, ...path: KeyPath): Place {
  return { file: document.file, line: document.lineOf(path) };
}
