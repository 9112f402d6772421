import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type YAMLMap } from 'yaml';
import type { YamlFault } from '../../target/header-yaml.ts';
import { parseLikeCodex, withProseQuoted } from './yaml.ts';

/** Each top-level key's text. A list or a map is given empty, and no value as null. */
export type Fields = Record<string, string | object | null>;

/** `fix` is set where the fault is in a field's shape, and not in the YAML. */
export type HeaderFault = YamlFault & { fix?: string };

/** The lines between the first and the next that holds only three dashes, however they are indented. */
export function splitFrontmatter(text: string): { header: string; body: string } | 'missing' | 'unclosed' {
  const lines = text.split(/\r?\n/);
  const isDashes = (line = ''): boolean => /^\p{White_Space}*---\p{White_Space}*$/u.test(line);
  if (!isDashes(lines[0])) return 'missing';
  const end = lines.findIndex((line, index) => index > 0 && isDashes(line));
  return end === -1 ? 'unclosed' : { header: lines.slice(1, end).join('\n'), body: lines.slice(end + 1).join('\n') };
}

/** Reads a skill's frontmatter as Codex does. A fault is that of the repaired text, since the others do no harm. */
export function readHeader(header: string): { fields: Fields } | { fault: HeaderFault } {
  const first = attempt(header);
  return 'fields' in first ? first : attempt(withProseQuoted(header));
}

function attempt(header: string): { fields: Fields } | { fault: HeaderFault } {
  const parsed = parseLikeCodex(header);
  if ('fault' in parsed) return parsed;
  const { document, lineOf } = parsed;
  const { contents } = document;
  if (!isMap(contents)) {
    if (plainValue(contents) === null) return { fields: {} };
    return { fault: { message: 'It is not a list of keys', line: 1, fix: 'Write each line as `key: value`.' } };
  }
  const misfit = misshapen(document, contents, ['name', 'description', 'metadata']);
  if (misfit) return { fault: { ...misfit, line: lineOf(misfit.offset) } };
  const entries = contents.items.map(({ key, value }) => [plainValue(key), plainValue(resolved(document, value))]);
  return { fields: Object.fromEntries(entries) };
}

function resolved(document: Document, node: unknown): unknown {
  return isAlias(node) ? node.resolve(document) : node;
}

/** A number or a boolean counts as the text that it was written as. */
function plainValue(node: unknown): Fields[string] {
  if (isScalar(node)) return node.value === null ? null : (node.source ?? String(node.value));
  return isSeq(node) ? [] : isMap(node) ? {} : null;
}

/** The keys that Codex reads may each be given once, and must have the shape that it expects. */
function misshapen(
  document: Document,
  map: YAMLMap,
  known: string[],
): { offset: number; message: string; fix: string } | null {
  const seen = new Set<string>();
  for (const pair of map.items) {
    const offset = (isNode(pair.key) && pair.key.range?.[0]) || 0;
    const [key, node] = [plainValue(pair.key), resolved(document, pair.value)];
    if (key && typeof key === 'object') return { offset, message: 'A key is in brackets', fix: 'Put it in quotes.' };
    if (!key || !known.includes(key)) continue;
    if (seen.has(key)) return { offset, message: `\`${key}\` is given twice`, fix: 'Keep one.' };
    seen.add(key);
    if (key !== 'metadata') {
      if (!isMap(node) && !isSeq(node)) continue;
      const message = `\`${key}\` is ${isSeq(node) ? 'a list' : 'a map'}, and must be text`;
      return { offset, message, fix: 'Write it as one quoted string.' };
    }
    const isEmpty = !node || (isScalar(node) && node.type === 'PLAIN' && !node.source);
    if (!isMap(node) && !isEmpty)
      return { offset, message: '`metadata` is not a map', fix: 'Give it indented `key: value` lines, or remove it.' };
    const inner = isMap(node) && misshapen(document, node, ['short-description']);
    if (inner) return inner;
  }
  return null;
}
