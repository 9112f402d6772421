import type { Problem } from '../model/problem.ts';
import { displayPath } from '../system/paths.ts';
import { inert, paint, type Terminal, verbatim, wrap } from './terminal-text.ts';

const SHOWN_PER_CODE = 3;

export function placeOf({ file, line }: Pick<Problem, 'file' | 'line'>): string {
  return file ? displayPath(file) + (line ? `:${line}` : '') : '';
}

/** Any lines after the first are to be pasted, and so stand as they are. */
export function fixText(terminal: Terminal, fix: string): string {
  const [words = '', ...lines] = fix.split('\n');
  return [wrap(terminal, words, 2), ...lines.map(verbatim)].join('\n');
}

/** Each with its file, line, cause and fix. Warnings of one kind are cut short; errors never are. */
export function renderProblems(problems: Problem[], level: 'error' | 'warning', terminal: Terminal): string {
  const label = paint(terminal, level === 'error' ? 'red' : 'yellow', `${level}:`);
  const counts = new Map<string, number>();
  const shown = problems.filter(({ code }) => {
    counts.set(code, (counts.get(code) ?? 0) + 1);
    return level === 'error' || (counts.get(code) ?? 0) <= SHOWN_PER_CODE;
  });
  const blocks = shown.map((each) => {
    const message = each.file
      ? `${inert(placeOf(each))}\n${wrap(terminal, each.message, 2)}`
      : wrap(terminal, each.message, level.length + 2, 2).trimStart();
    const command = each.command && !each.fix.includes(each.command) && `  ${verbatim(each.command)}`;
    return [`${label} ${message}`, each.fix && fixText(terminal, each.fix), command].filter(Boolean).join('\n');
  });
  const more = problems.length - shown.length;
  return [...blocks, ...(more > 0 ? [`${label} ${more} more of these kinds; --json lists them all.`] : [])].join('\n');
}
