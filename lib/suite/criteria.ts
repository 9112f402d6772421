import { type Problem, problem } from '../model/problem.ts';
import type { Line } from './sections.ts';

const TICKED = /^(?:[-*+•–]|\d+[.)])\s*\[\s*(?:[xX~✓]\s*)?\](?!\()\s*(\S.*)$/;
const ITEM = /^(?:([-*+•–])|\d+[.)])\s+(\S.*)$/;
const PREFIX = /^[*_]{0,2}(PASS|PARTIAL|SKIP)[*_]{0,2}\s*[:：]/i;
/** A heading, a rule, a comment or a quotation ends the item above it. */
const BREAK = /^(#{1,6}\s|[-*_]{3,}$|<!--|>)/;

/** The criteria in a section of `test.md`, each with the lines that it wraps onto, and what looks like one and is not. */
export function readCriteria(lines: Line[], file: string): { criteria: string[]; ignored: Problem[] } {
  const hasBoxes = lines.some(({ text, fenced }) => !fenced && TICKED.test(text.trim()));
  const criteria: string[] = [];
  const ignored: Problem[] = [];
  let open: { indent: number; afterBlank: boolean } | null = null;
  for (const line of lines) {
    const text = line.text.trim();
    if (open && text === '') open.afterBlank = true;
    if (text === '') continue;
    const indent = line.text.search(/\S/);
    const isInside: boolean = open !== null && indent > open.indent;
    const [item, bullet, words = text] = line.fenced ? [] : (ITEM.exec(text) ?? []);
    const isMarked = !line.fenced && PREFIX.test(words);
    const isPlainItem = item !== undefined && !isInside && (!bullet || !hasBoxes);
    const start: string | undefined =
      (line.fenced ? undefined : TICKED.exec(text)?.[1]) ?? (isMarked || isPlainItem ? words : undefined);
    if (start !== undefined) {
      criteria.push(start);
      open = { indent, afterBlank: false };
    } else if (open && !BREAK.test(text) && (isInside || !(open.afterBlank || item || line.fenced))) {
      criteria.push(`${criteria.pop()} ${text}`);
      open.afterBlank = false;
    } else {
      open = null;
      const message = 'This item has no checkbox, as the criteria beside it do, so it is ignored.';
      if (item)
        ignored.push(problem('CRITERION_IGNORED', { file, line: line.number }, message, 'Begin it with `- [ ]`.'));
    }
  }
  return { criteria, ignored };
}
