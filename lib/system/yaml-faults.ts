import { type Document, isScalar, Lexer, visit } from 'yaml';
import { excerpt } from './text.ts';

export interface YamlFault {
  offset: number;
  message: string;
  fix: string;
}

/** Finds deep nesting on one line, as in `[[[` or `- - -`, before the parser spends time and stack on it. */
export function isWrittenTooDeep(text: string, limit: number): boolean {
  let [brackets, dashes] = [0, 0];
  for (const token of new Lexer().lex(text)) {
    if (token === '[' || token === '{') brackets++;
    else if (token === ']' || token === '}') brackets = Math.max(0, brackets - 1);
    else if (token === '-' || token === '?') dashes++;
    else if (token.trim() !== '' || token.includes('\n')) dashes = 0;
    if (brackets + dashes > limit + 1) return true;
  }
  return false;
}

/** The first thing wrong with a parsed document. */
export function yamlFault(document: Document, text: string): YamlFault | undefined {
  const [error] = document.errors;
  const hardSpace = error ? text.search(/:\u00a0|^\u00a0/m) : -1;
  if (hardSpace !== -1) {
    const message = 'The YAML has a no-break space, as text copied from a web page does.';
    return { offset: hardSpace, message, fix: 'Type an ordinary space in its place.' };
  }
  if (error) {
    const fix = 'Check the indentation, and quote any value that holds ": " or " #" or begins with a symbol.';
    return { offset: error.pos[0], message: `The YAML does not parse: ${excerpt(error.message, 200)}.`, fix };
  }
  const anchors = new Set<string | undefined>();
  let fault: YamlFault | undefined;
  visit(document, {
    Value: (_, node) => void anchors.add(node.anchor),
    Alias(_, { source, range }) {
      if (anchors.has(source)) return;
      const message = `\`*${excerpt(source, 40)}\` is read as an alias, and no such anchor comes before it.`;
      fault ??= { offset: range?.[0] ?? 0, message, fix: 'Put quotes around a value that begins with *.' };
    },
    Map(_, { anchor, items }) {
      anchors.add(anchor);
      const seen = new Set<unknown>();
      for (const key of items.map((item) => item.key).filter(isScalar)) {
        if (seen.has(key.value)) {
          const message = `The key \`${excerpt(String(key.value), 40)}\` is given twice.`;
          fault ??= { offset: key.range?.[0] ?? 0, message, fix: 'Keep one of them.' };
        }
        seen.add(key.value);
      }
    },
  });
  return fault;
}
