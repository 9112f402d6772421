import { parseDocument } from 'yaml';
import { messageOf } from '../model/problem.ts';
import { isRecord } from '../system/documents.ts';
import { plainHeader } from './plain-header.ts';

export interface YamlFault {
  message: string;
  /** Within the header, from 1. */
  line: number;
}

export interface Header {
  fields: Record<string, unknown>;
  /** Why it is not YAML as written. */
  fault: YamlFault | null;
  /** Why Claude Code's repairs failed too. Every field is then dropped. */
  fatal: YamlFault | null;
}

export function parseHeader(header: string, hadCrlf: boolean): Header {
  const fields = plainHeader(header);
  if (fields) return { fields, fault: null, fatal: null };
  const first = tryYaml(header);
  let last = first;
  for (const repaired of first.fault ? repairs(header, hadCrlf) : []) {
    if (last.fault) last = tryYaml(repaired);
  }
  return { fields: isRecord(last.value) ? last.value : {}, fault: first.fault, fatal: last.fault };
}

export const TOO_DEEP = /(?:[[{]\s*){200}|(?:- ){200}/;

/** Throws on an alias that contains itself, and leaves nothing that cannot be turned into text. */
function plainData(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value ?? null, (key, each) => (key === 'toString' ? undefined : each)));
}

function tryYaml(text: string): { value?: unknown; fault: YamlFault | null } {
  if (TOO_DEEP.test(text)) return { fault: { message: 'It is nested too deeply', line: 1 } };
  try {
    const document = parseDocument(text, { uniqueKeys: false, merge: true, prettyErrors: false, logLevel: 'silent' });
    // Claude Code's parser lets a value begin with a comma.
    const error = document.errors.find(({ code, pos }) => !(code === 'BAD_SCALAR_START' && text[pos[0]] === ','));
    if (!error) return { value: plainData(document.toJS()), fault: null };
    const line = text.trimEnd().slice(0, error.pos[0]).split('\n').length;
    return { fault: { message: error.message, line } };
  } catch (error) {
    return { fault: { message: messageOf(error), line: 1 } };
  }
}

const TOP_LEVEL = /^([a-z_-]+):[ \t]+(\S.*)$/gim;
const TOO_AWKWARD_FOR_CRLF = /^[>|!&"'#]| #|^\[.*[^\] ] *$/;

/**
 * Claude Code's further attempts: tabs become spaces, and awkward top-level values are quoted, block headers included.
 * A line that ends in CRLF is passed over at first, and then quoted only if no value is too awkward.
 */
function repairs(header: string, hadCrlf: boolean): string[] {
  const spaced = header.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
  if (!hadCrlf) return [quoted(spaced)];
  const end = spaced.lastIndexOf('\n') + 1;
  const givesUp = [...spaced.matchAll(TOP_LEVEL)].some(
    ([, , value = '']) => isAwkward(value) && TOO_AWKWARD_FOR_CRLF.test(value),
  );
  return [spaced.slice(0, end) + quoted(spaced.slice(end)), ...(givesUp ? [] : [quoted(spaced)])];
}

function quoted(lines: string): string {
  return lines.replace(TOP_LEVEL, (line, key: string, value: string) =>
    isAwkward(value) ? `${key}: ${JSON.stringify(value)}` : line,
  );
}

function isAwkward(value: string): boolean {
  const stands = /^(["']).*\1$/.test(value) || (/^["'[]/.test(value) && isWholeValue(value));
  return !stands && /: |[{}[\]*&#!|>%@`]/.test(value);
}

function isWholeValue(text: string): boolean {
  const { value, fault } = tryYaml(text);
  return !fault && !isRecord(value);
}
