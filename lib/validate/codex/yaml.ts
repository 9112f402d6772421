// Codex reads YAML with libyaml, which follows version 1.1 and departs from it in places. Our parser follows 1.2.
import { type Document, isMap, isNode, isScalar, parseDocument, visit } from 'yaml';
import { TOO_DEEP, type YamlFault } from '../../target/header-yaml.ts';
import { lineAt } from '../rules/source.ts';

export type Parsed = { document: Document; lineOf(offset: number): number } | { fault: YamlFault };

const CONTROL = /(?![\t\n\r\u0085])[\p{Cc}\uFFFE\uFFFF]/u;
const OTHER_LINE_BREAKS = /[\r\u0085\u2028\u2029]/g;
/** A top-level value in quotes or brackets, whose further lines libyaml takes with any indentation. */
const ENCLOSED = /^([\w-]+:[ \t]+)("(?:[^"\\]|\\[\s\S])*"|'[^']*(?:''[^']*)*'|\[[^[\]]*\]|\{[^{}]*\})/gm;
/** The same for a quoted value further in. It can match the lines of a block too, so it is tried second. */
const NESTED = /^( +(?:- +|[\w-]+: +)+)("(?:[^"\\]|\\[\s\S])*"|'[^']*(?:''[^']*)*')/gm;
const CLOSED = /(?<!\\)(?:\\\\)*"$/;
const SURROGATE_ESCAPE = /(?<!\\)(?:\\\\)*\\ud[89a-f]/i;

export function parseLikeCodex(source: string): Parsed {
  const control = CONTROL.exec(source);
  if (control) return faultAt(source, control.index, `It holds the control character ${codePoint(control[0])}`);
  if (TOO_DEEP.test(source)) return faultAt(source, 0, 'It is nested too deeply');
  // libyaml counts a byte-order mark as a column.
  const text = indented(source.replace(/^\uFEFF/, ' '), ENCLOSED);
  const first = parse(text);
  const second = 'fault' in first ? parse(indented(text, NESTED)) : first;
  return 'fault' in second ? first : second;
}

function indented(text: string, values: RegExp): string {
  const breaks = /[\n\r\u0085\u2028\u2029]/g;
  return text.replace(
    values,
    (_, key: string, value: string) => key + value.replace(breaks, `$&${' '.repeat(Math.min(key.length, 80))}`),
  );
}

/** Lines are counted in `shown`, as an editor does. */
function parse(shown: string): Parsed {
  const text = shown.replace(OTHER_LINE_BREAKS, '\n');
  const tab = /^\t/m.exec(text);
  if (tab) return faultAt(shown, tab.index, 'A line is indented with a tab');
  const document = parseDocument(text, { uniqueKeys: false, prettyErrors: false, logLevel: 'error' });
  const error = document.errors.find(
    ({ code, message }) => code !== 'TAG_RESOLVE_FAILED' && !message.startsWith('Comments must be separated'),
  );
  const found = error ? { offset: error.pos[0], message: error.message } : unreadableValue(document, text);
  return found ? faultAt(shown, found.offset, found.message) : { document, lineOf: (offset) => lineAt(shown, offset) };
}

function faultAt(text: string, offset: number, message: string): Parsed {
  return { fault: { message, line: lineAt(text.trimEnd(), offset) } };
}

function codePoint(character: string): string {
  return `U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** What our parser lets pass, and libyaml does not. */
function unreadableValue(document: Document, text: string): { offset: number; message: string } | undefined {
  const anchors = new Set<string>();
  const found: { offset: number; message: string }[] = [];
  visit(document, {
    Alias(_, { source, range }) {
      if (!anchors.has(source)) found.push({ offset: range?.[0] ?? 0, message: 'A leading `*` is taken for an alias' });
    },
    Pair(_, { key, value }, path) {
      const [map, hasKey] = [path.at(-1), key && !(isScalar(key) && key.type === 'PLAIN' && !key.source)];
      if (!hasKey && isNode(value) && isMap(map) && !map.flow)
        found.push({ offset: value.range?.[0] ?? 0, message: 'A colon has no key before it' });
    },
    Value(_, node) {
      const [offset = 0, end] = node.range ?? [];
      if (node.anchor) anchors.add(node.anchor);
      if (node.anchor && !/^[\w-]+$/.test(node.anchor))
        found.push({ offset, message: 'A leading `&` is taken for an anchor' });
      if (!('type' in node) || node.type !== 'QUOTE_DOUBLE') return;
      if (!CLOSED.test(text.slice(offset, end)))
        found.push({ offset, message: 'A backslash escapes the closing quote' });
      if (SURROGATE_ESCAPE.test(text.slice(offset, end)))
        found.push({ offset, message: 'A character is escaped as a surrogate pair, as JSON does it' });
    },
  });
  return found[0];
}

const ENTRY = /^(\s*[^\s:][^:]*:\s+)([^\s#](?:.*?\S)??)(\s+#.*|\s*)$/s;

/**
 * Codex's second attempt. It quotes each one-line value that holds a colon and a space, or that opens like a list, a map
 * or code and is none. A comment stays outside the quotes, and the lines of a block are left alone.
 */
export function withProseQuoted(header: string): string {
  let blockIndent = Number.POSITIVE_INFINITY;
  const repaired = (line: string): string => {
    const indent = line.search(/[^ ]/);
    if (indent > blockIndent || !line.trim()) return line;
    const [, key, value = '', comment] = ENTRY.exec(line) ?? [];
    blockIndent = /^[|>]/.test(value) ? indent : Number.POSITIVE_INFINITY;
    const isProse = /^[^|>'"]/.test(value) && (/:\s/.test(value) || (/^[[{@`]/.test(value) && isFaulty(value)));
    return isProse ? `${key}'${value.replaceAll("'", "''")}'${comment}` : line;
  };
  return header.split('\n').map(repaired).join('\n');
}

function isFaulty(value: string): boolean {
  // Within brackets, libyaml takes no colon beside a comma or a bracket.
  return /(?<!["']|\? ):[,?\]}]|[,[] *:/.test(value) || 'fault' in parseLikeCodex(value);
}
