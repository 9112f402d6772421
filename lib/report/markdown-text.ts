/** For a table cell of `result.md`, whose readers split rows at unescaped pipes. */
export function cell(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/\p{Cc}/gu, '')
    .replace(/(\\*)\|/g, '$1$1\\|')
    .replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|</g, (match) => (match === '<' ? '&lt;' : match))
    .trim();
}

/** A fence longer than any run of backticks in the text, so that the text cannot close it. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.replace(/\n$/, '')}\n${fence}`;
}

export function blockQuote(text: string): string {
  return text.replace(/^/gm, '> ');
}

export function markdownTable(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map(cell).join(' | ')} |`;
  return [line(header), `|${header.map(() => '---').join('|')}|`, ...rows.map(line)].join('\n');
}
