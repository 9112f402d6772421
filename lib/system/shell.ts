// Reads a shell command as far as that can be done without a shell. Libraries for this take a line break for a space.
const TOKEN =
  /(\d?>&\d|\d?>\s*\/dev\/null)|(&&|\|\||[;&|\n])|([<>]+&?)|((?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;|&<>'"\\])+)|\S/gs;
/** Its groups are what stands in single quotes, in double quotes, and after a backslash. */
export const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;

export interface SimpleCommand {
  /** Those before any redirection, with their quotes. */
  words: string[];
  /** Whether it has a redirection other than to discard output, or a quote that is not closed. */
  hasMore: boolean;
  /** The operator after it, if any. */
  next: string;
}

export function shellTokens(command: string): string[] {
  return command.match(TOKEN) ?? [];
}

export function simpleCommands(command: string): SimpleCommand[] {
  let current: SimpleCommand = { words: [], hasMore: false, next: '' };
  const commands = [current];
  let hasDocument = false;
  for (const [, discarded, operator, redirection, word] of command.matchAll(TOKEN)) {
    // What follows the first line of a here-document is its text.
    hasDocument ||= redirection?.startsWith('<<') === true;
    if (hasDocument && operator === '\n') break;
    if (discarded || word === '\\\n') continue;
    if (operator) {
      current.next = operator;
      current = { words: [], hasMore: false, next: '' };
      commands.push(current);
    } else if (word === undefined) current.hasMore = true;
    else if (!current.hasMore) current.words.push(word);
  }
  return commands.filter(({ words, hasMore }) => words.length > 0 || hasMore);
}
