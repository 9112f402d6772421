import { stripVTControlCharacters } from 'node:util';
import { type Column, inert, verbatim } from './terminal-text.ts';

/** Without what a terminal would obey, or what would reorder the text. Its lines and tabs stay. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** For a table cell of `result.md`, whose readers split rows at unescaped pipes. */
export function cell(text: string): string {
  const line = printable(text).replace(/\s+/g, ' ');
  // After an escaped backtick, what looks like a code span may not be one.
  const unsure = line.includes('\\`');
  // Neither a tag nor a picture, which a viewer would fetch.
  const escaped = (part: string): string => part.replaceAll('<', '&lt;').replaceAll('![', '!\\[');
  return line
    .replace(/(\\*)\|/g, '$1$1\\|')
    .replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|<|!\[/g, (match, ticks) => (ticks && !unsure ? match : escaped(match)))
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

/** The columns of a terminal's table, in Markdown. */
export function columnTable<Row>(columns: Column<Row>[], rows: Row[]): string {
  const [header, cells] = [columns.map(({ title }) => title), rows.map((row) => columns.map(({ text }) => text(row)))];
  return markdownTable(header, cells, literal);
}

export function codeSpan(text: string): string {
  const line = verbatim(text.replace(/[^\S ]+/g, ' '));
  const ticks = backticksFor(line, 1);
  return `${ticks} ${line} ${ticks}`;
}
