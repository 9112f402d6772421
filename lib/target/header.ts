import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { isRecord } from '../system/documents.ts';

export interface Definition {
  /** The frontmatter's text; null where Claude Code sees none. */
  header: string | null;
  fields: Record<string, unknown>;
  body: string;
}

/** Reads a skill or agent file as Claude Code does, which is neither strict YAML nor forgiving. */
export function readDefinition(file: string): Definition {
  const text = readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  const match = /^---[^\S\n]*\n([\s\S]*?)---[^\S\n]*\n?/.exec(text);
  if (!match) return { header: null, fields: {}, body: text };
  const header = match[1] ?? '';
  return { header, fields: tryYaml(header) ?? tryYaml(repair(header)) ?? {}, body: text.slice(match[0].length) };
}

function tryYaml(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = parse(text, { uniqueKeys: false, logLevel: 'error' });
    return isRecord(value) ? value : {};
  } catch {
    return undefined;
  }
}

/** Claude Code's second attempt: tabs become spaces, and awkward top-level values are quoted. */
function repair(header: string): string {
  return header
    .replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length))
    .replace(/^([\w-]+):[ \t]+(\S.*?)[ \t]*$/gm, (line, key: string, value: string) => {
      const awkward = /: | #|^[{}[\]*&!|>%@`]/.test(value) && !/^(["']).*\1$/.test(value);
      return awkward ? `${key}: ${JSON.stringify(value)}` : line;
    });
}

export function textField(value: unknown): string | null {
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() || null : null;
}

export function booleanField(value: unknown, fallback: boolean): boolean {
  if (/^(true|yes|on|1)$/i.test(String(value))) return true;
  return /^(false|no|off|0)$/i.test(String(value)) ? false : fallback;
}

/** A list, or a string split at commas and spaces outside brackets: `Read, Bash(git log *)`. */
export function listField(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(listField);
  return typeof value === 'string' ? (value.match(/[^\s,()]+(\([^)]*\))?/g) ?? []) : [];
}
