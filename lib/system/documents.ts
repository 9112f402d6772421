import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document as YamlDocument } from 'yaml';
import type * as z from 'zod';
import type { Place } from '../model/problem.ts';
import { messageOf, type Problem, problem, refuse, UserError } from '../model/problem.ts';
import { type DuplicateKey, lineIn, outlineJson } from './json-outline.ts';
import { closest, excerpt } from './text.ts';
import { isWrittenTooDeep, yamlFault } from './yaml-faults.ts';

export const MAX_DEPTH = 100;
const MAX_ALIASES = 100;

export type KeyPath = readonly PropertyKey[];

/** Parsed data that remembers where in its file each value stood. */
export interface Document {
  file: string;
  value: unknown;
  /** The line of the value at `path`, or of the nearest one above it that exists. */
  lineOf(path: KeyPath): number;
}

/** `firstLine` is where `text` begins in the file. */
export function parseYaml(text: string, file: string, firstLine = 1): Document {
  const lines = new LineCounter();
  const lineAt = (offset: number): number => lines.linePos(offset).line + firstLine - 1;
  refuseFence('YAML_INVALID', text, file, firstLine);
  if (isWrittenTooDeep(text, MAX_DEPTH)) tooDeep(file, firstLine);
  let value: unknown;
  let parsed: YamlDocument;
  try {
    // The library's own search for repeated keys takes minutes on a large map.
    const options = { lineCounter: lines, prettyErrors: false, merge: true, uniqueKeys: false };
    parsed = parseDocument(text, { ...options, logLevel: 'silent' });
    if (parsed.errors[0]?.code === 'RESOURCE_EXHAUSTION') tooDeep(file, firstLine);
    const fault = yamlFault(parsed, text);
    if (fault) refuse('YAML_INVALID', { file, line: lineAt(fault.offset) }, fault.message, fault.fix);
    value = parsed.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (error instanceof RangeError) tooDeep(file, firstLine);
    const cause = messageOf(error).replace(
      /^Excessive alias.*/s,
      `its aliases repeat a value over ${MAX_ALIASES} times`,
    );
    const fix = 'Write the values out, without aliases.';
    refuse('YAML_INVALID', { file, line: firstLine }, `The YAML does not load: ${excerpt(cause, 200)}.`, fix);
  }
  checkDepth(value, file, firstLine);
  return { file, value, lineOf: (path) => Math.max(firstLine, lineAt(offsetOf(parsed, path))) };
}

/** Where an object has a key twice, the later value stands, and `duplicates` lists the key. */
export function parseJson(text: string, file: string): Document & { duplicates: DuplicateKey[] } {
  if (text.trim() === '') refuse('JSON_INVALID', { file, line: 1 }, 'The file is empty.', 'Fill it in, or remove it.');
  refuseFence('JSON_INVALID', text, file, 1);
  const fix = 'Look there for a trailing or missing comma, a comment, or a quote that is curly or unescaped.';
  const { outline, duplicates } = outlineJson(text, {
    maxDepth: MAX_DEPTH,
    onTooDeep: (line) => tooDeep(file, line),
    onError: (cause, line) => refuse('JSON_INVALID', { file, line }, `The JSON does not parse: ${cause}.`, fix),
  });
  return { file, value: JSON.parse(text), lineOf: (path) => lineIn(outline, path), duplicates };
}

function refuseFence(code: string, text: string, file: string, line: number): void {
  if (!text.trimStart().startsWith('```')) return;
  refuse(code, { file, line }, 'The data is inside a Markdown code fence.', 'Remove the two lines of backticks.');
}

function offsetOf(document: YamlDocument, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.findLast((item) => isScalar(item.key) && item.key.value === key) : undefined;
    const marker = pair?.key ?? (isSeq(node) && typeof key === 'number' ? node.items[key] : undefined);
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}

function checkDepth(value: unknown, file: string, line: number, depth = 0): void {
  if (value === null || typeof value !== 'object') return;
  if (depth >= MAX_DEPTH) tooDeep(file, line);
  for (const child of Object.values(value)) checkDepth(child, file, line, depth + 1);
}

function tooDeep(file: string, line: number): never {
  return refuse('NESTING_TOO_DEEP', { file, line }, `The data is nested over ${MAX_DEPTH} levels deep.`, 'Flatten it.');
}

export function valueAt(value: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>((parent, key) => (parent as Record<PropertyKey, unknown> | null)?.[key], value);
}

/**
 * Checks the value at `base` against a schema, and throws every fault with its line.
 * `knownKeys` lets a misspelt key be answered with the right spelling.
 */
export function checked<T>(schema: z.ZodType<T>, document: Document, base: KeyPath = [], knownKeys: string[] = []): T {
  const result = schema.safeParse(valueAt(document.value, base));
  if (result.success) return result.data;
  const issues = result.error.issues.slice(0, 50);
  throw new UserError(
    ...issues.flatMap((issue) => describeIssue(issue, document, [...base, ...issue.path], knownKeys)),
  );
}

function describeIssue(issue: z.core.$ZodIssue, document: Document, path: KeyPath, knownKeys: string[]): Problem[] {
  const at = (where: KeyPath) => ({ file: document.file, line: document.lineOf(where) });
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.slice(0, 20).map((key) => {
      const meant = closest(key, knownKeys);
      const fix = meant && meant !== key ? `Write \`${meant}\`.` : 'Remove it, or move it to where it belongs.';
      return problem('KEY_UNKNOWN', at([...path, key]), `\`${keyName([...path, key])}\` is not a known key here.`, fix);
    });
  }
  const name = path.length > 0 ? `\`${keyName(path)}\`` : 'The file';
  const found = valueAt(document.value, path);
  if (found === undefined) return [problem('KEY_MISSING', at(path), `${name} is missing.`, 'Add it.')];
  const shown = JSON.stringify(found).slice(0, 60);
  const expected = issue.message.replace(/^Invalid (input|option): /, '').replace(/, received \w+$/, '');
  return [problem('VALUE_INVALID', at(path), `${name} is ${shown}: ${expected}.`, 'Correct the value.')];
}

export function placeIn(document: Document, ...path: KeyPath): Place {
  return { file: document.file, line: document.lineOf(path) };
}

/** For text that need not be JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function keyName(path: KeyPath): string {
  return path.map((key, i) => (typeof key === 'number' ? `[${key}]` : `${i ? '.' : ''}${String(key)}`)).join('');
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
