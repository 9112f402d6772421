import { stripVTControlCharacters, styleText } from 'node:util';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

export interface Terminal {
  width: number;
  colour: boolean;
}

export type Style = 'bold' | 'dim' | 'red' | 'yellow' | 'green';

export function paint(terminal: Terminal, style: Style, text: string): string {
  return terminal.colour ? styleText(style, text, { validateStream: false }) : text;
}

/** Text from a suite or a trial, on one line, with nothing in it that a terminal would obey. */
export function inert(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\s+/g, ' ')
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '')
    .trim();
}

/** A command, with every space kept. One from a stored file may hold what a terminal would obey. */
export function verbatim(command: string): string {
  return command.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** Wraps at spaces only, so that a path or a command stays whole. Later lines are indented by `hang`. */
export function wrap(terminal: Terminal, text: string, indent = 0, hang = indent): string {
  const lines = wrapAnsi(inert(text), terminal.width - Math.max(indent, hang)).split('\n');
  return lines.map((line, index) => ' '.repeat(index === 0 ? indent : hang) + line).join('\n');
}

/** A line, or in its place anything falsy. */
type Line = string | false | 0 | null | undefined;

/** Sets blocks apart by a blank line. A block may be given as its lines, and whatever is empty is left out. */
export function paragraphs(blocks: (Line | Line[])[]): string {
  const texts = blocks.map((block) => [block].flat().filter(Boolean).join('\n'));
  return texts.filter(Boolean).join('\n\n');
}

export function nextLines({ text, command }: { text: string; command: string | null }, terminal: Terminal): Line[] {
  return [paint(terminal, 'bold', wrap(terminal, `Next: ${text}`, 0, 2)), command && `  ${verbatim(command)}`];
}

/** One line of a text that may be code. It keeps its spacing, and what is wrapped keeps its indentation. */
export function wrapCode(width: number, line: string, longest: number): string[] {
  const spaced = verbatim(stripVTControlCharacters(line).replaceAll('\t', '    ').replace(/\s/g, ' '));
  const indent = spaced.slice(0, Math.min(spaced.search(/\S|$/), width / 2));
  const lines = wrapAnsi(cut(spaced.trim(), longest), width - indent.length).split('\n');
  return lines.map((each) => indent + each);
}

/** Measuring emoji and wide scripts takes a tenth of a second to set up, which most tables can do without. */
export function widthOf(text: string): number {
  return /^[ -~Δ–…·]*$/.test(text) ? text.length : stringWidth(text);
}

/** Drops the start, since the end of a name or path is what tells it apart. */
function fit(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const characters = [...text].slice(-width);
  while (characters.length > 0 && widthOf(`…${characters.join('')}`) > width) characters.shift();
  return `…${characters.join('')}`;
}

/** Drops the end, since the start of a prompt is what a person knows it by. */
export function cut(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const characters = [...text].slice(0, width);
  while (characters.length > 0 && widthOf(`${characters.join('')}…`) > width) characters.pop();
  return `${characters.join('').trimEnd()}…`;
}

export interface Column<Row> {
  title: string;
  right?: boolean;
  text(row: Row): string;
  style?(row: Row): Style | undefined;
}

export function figures<Row>(title: string, text: (row: Row) => string | number): Column<Row> {
  return { title, right: true, text: (row) => String(text(row)) };
}

/** The first column gives way where the table is too wide. */
export function table<Row>(terminal: Terminal, columns: Column<Row>[], rows: Row[]): string {
  const cells = [columns.map(({ title }) => title), ...rows.map((row) => columns.map(({ text }) => inert(text(row))))];
  const widths = columns.map((_, index) => cells.reduce((most, line) => Math.max(most, widthOf(line[index] ?? '')), 0));
  const others = widths.slice(1).reduce((total, width) => total + width + 2, 0);
  widths[0] = Math.min(widths[0] ?? 0, Math.max(12, terminal.width - others));
  const render = (line: string[], row: Row | undefined): string[] =>
    columns.map((column, index) => {
      const text = fit(line[index] ?? '', widths[index] ?? 0);
      const padding = ' '.repeat((widths[index] ?? 0) - widthOf(text));
      const style = row === undefined ? 'dim' : column.style?.(row);
      const painted = style ? paint(terminal, style, text) : text;
      return column.right ? padding + painted : painted + padding;
    });
  return cells
    .map((line, index) =>
      render(line, rows[index - 1])
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
