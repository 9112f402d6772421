import { inert } from './terminal-text.ts';

/** For a table cell of `result.md`, whose readers split rows at unescaped pipes. */
export function cell(text: string): string {
  // After an escaped backtick, what looks like a code span may not be one.
  const unsure = /\\\p{Cc}*`/u.test(text);
  return text
    .replace(/\s+/g, ' ')
    .replace(/\p{Cc}/gu, '')
    .replace(/(\\*)\|/g, '$1$1\\|')
    .replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|</g, (match) =>
      match === '<' || unsure ? match.replaceAll('<', '&lt;') : match,
    )
    .trim();
}

/** Longer than any run of backticks in the text, so that the text cannot close it. */
function backticksFor(text: string, fewest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), fewest));
}

export function fenced(text: string): string {
  const fence = backticksFor(text, 3);
  return `${fence}\n${text.replace(/\n$/, '')}\n${fence}`;
}

export function blockQuote(text: string): string {
  return text.replace(/^/gm, '> ');
}

export function markdownTable(header: string[], rows: string[][], escaped = cell): string {
  const line = (cells: string[]): string => `| ${cells.map(escaped).join(' | ')} |`;
  return [line(header), `|${header.map(() => '---').join('|')}|`, ...rows.map(line)].join('\n');
}

/**
 * Text that renders as itself on one line: no emphasis, link, tag, table cell or formula. A word joiner, which is
 * invisible, keeps GitHub from seeing a mention, an issue reference, an emoji code or an address in it.
 */
export function literal(text: string): string {
  return inert(text)
    .replace(/@|#(?=\d)|:(?=\S)|(?<=www)\.|(?<=\bGH)-/gi, '$&\u2060')
    .replace(/[\\`*_[\]<>|~&$#!]|^[-+=]|(?<=^\d{1,9})[.)]/g, '\\$&');
}

export function codeSpan(text: string): string {
  const ticks = backticksFor(inert(text), 1);
  return `${ticks} ${inert(text)} ${ticks}`;
}
