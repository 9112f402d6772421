import { parseDocument } from 'yaml';
import { messageOf } from '../model/problem.ts';
import { isRecord } from '../system/documents.ts';

export interface YamlFault {
  message: string;
  /** Within the header, from 1. */
  line: number;
}

export interface Header {
  fields: Record<string, unknown>;
  /** Why it is not YAML as written. */
  fault: YamlFault | null;
  /** Why Claude Code's second attempt failed too. Every field is then dropped. */
  fatal: YamlFault | null;
}

export function parseHeader(header: string): Header {
  const plain = plainFields(header);
  if (plain) return { fields: plain, fault: null, fatal: null };
  const first = tryYaml(header);
  const second = first.fault ? tryYaml(repair(header)) : first;
  return { fields: isRecord(second.value) ? second.value : {}, fault: first.fault, fatal: second.fault };
}

const PLAIN_LINE = /^([a-z][\w-]*): +(?:"([^"\\]*)"|([a-z].*?)) *$/i;
const NOT_PLAIN_TEXT = /: |:$| #|^(?:null|true|false)$/i;

/** Most headers are lines of `key: text`. The YAML library reads those twenty times slower, to the same result. */
export function plainFields(header: string): Record<string, unknown> | null {
  if (/[^\P{Cc}\n]|[\u2028\u2029\ufeff]/u.test(header)) return null;
  const fields: Record<string, unknown> = {};
  for (const line of header.split('\n').filter(Boolean)) {
    const [, key, quoted, bare = ''] = (line.length < 4000 && PLAIN_LINE.exec(line)) || [];
    if (!key || key.length > 100 || NOT_PLAIN_TEXT.test(key)) return null;
    if (bare === 'true' || bare === 'false') fields[key] = bare === 'true';
    else if (NOT_PLAIN_TEXT.test(bare)) return null;
    else fields[key] = quoted ?? bare;
  }
  return fields;
}

function tryYaml(text: string): { value?: unknown; fault: YamlFault | null } {
  try {
    const document = parseDocument(text, { uniqueKeys: false, merge: true, prettyErrors: false, logLevel: 'silent' });
    // Claude Code's parser lets a value begin with a comma.
    const error = document.errors.find(({ code, pos }) => !(code === 'BAD_SCALAR_START' && text[pos[0]] === ','));
    if (!error) return { value: document.toJS(), fault: null };
    const line = text.trimEnd().slice(0, error.pos[0]).split('\n').length;
    return { fault: { message: error.message, line } };
  } catch (error) {
    return { fault: { message: messageOf(error), line: 1 } };
  }
}

/** Claude Code's second attempt: tabs become spaces, and awkward top-level values are quoted, block headers included. */
function repair(header: string): string {
  return header
    .replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length))
    .replace(/^([a-z_-]+):[ \t]+(\S.*)$/gim, (line, key: string, rest: string) => {
      const value = rest.trimEnd();
      const stands = /^(["']).*\1$/.test(value) || (/^["'[]/.test(value) && isWholeValue(value));
      return /: |[{}[\]*&#!|>%@`]/.test(value) && !stands ? `${key}: ${JSON.stringify(value)}` : line;
    });
}

function isWholeValue(text: string): boolean {
  const { value, fault } = tryYaml(text);
  return !fault && !isRecord(value);
}
