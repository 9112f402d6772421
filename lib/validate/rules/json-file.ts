import { readFileSync } from 'node:fs';
import { gathering, orElse, type Problem } from '../../model/problem.ts';
import { type Document, parseJson } from '../../system/documents.ts';
import { readText } from '../../system/text.ts';
import { type Code, fault, type RuleViolation } from './table.ts';

/** Reads a JSON file as Claude Code does: as UTF-8, with a BOM only where `bom` allows one. */
export function readConfiguration(file: string, code: Code, bom: 'allowed' | 'refused'): Document | RuleViolation {
  const problems: Problem[] = [];
  const read = gathering(problems, () => {
    const text = readText(file);
    const start = readFileSync(file).subarray(0, 4);
    const unparsed = (why: string, fix: string) => fault(code, { file }, `The file ${why}, so it does not parse.`, fix);
    if (start.includes(0)) return unparsed('is UTF-16', 'Save it as UTF-8.');
    if (bom === 'allowed' || start[0] !== 0xef) return parseJson(text, file);
    return unparsed('begins with a byte-order mark (BOM)', 'Save it as UTF-8 without a BOM.');
  });
  if (read) return read;
  const [first] = problems as [Problem];
  const found = fault(code, { file, line: first.line }, first.message, first.fix);
  // A stray byte inside a string only becomes U+FFFD.
  return first.code === 'FILE_ENCODING' ? orElse(() => parseJson(readFileSync(file, 'utf8'), file), found) : found;
}

export function isFault(read: Document | RuleViolation): read is RuleViolation {
  return 'code' in read;
}
