import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { messageOf } from '../model/problem.ts';
import { type Header, parseHeader } from './header-yaml.ts';

export interface Definition extends Header {
  /** The whole file, less a BOM, with Windows line ends made plain. */
  text: string;
  /** The frontmatter's text, which begins on line 2; null where Claude Code sees none. */
  header: string | null;
  body: string;
  /** False where some bytes were not UTF-8, and became U+FFFD. */
  isUtf8: boolean;
  /** Why the file could not be read. */
  unreadable: string | null;
}

/** Reads a skill or agent file as Claude Code does, which is neither strict YAML nor forgiving. */
export function readDefinition(file: string): Definition {
  try {
    const text = readFileSync(file, 'utf8');
    return { ...parseDefinition(text), isUtf8: !text.includes('\uFFFD') || isUtf8(readFileSync(file)) };
  } catch (error) {
    return { ...parseDefinition(''), unreadable: messageOf(error) };
  }
}

export function parseDefinition(source: string): Definition {
  const text = source.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  // The block ends at the next three dashes, even in the middle of a line.
  const match = /^---[^\S\n]*\n([\s\S]*?)---[^\S\n]*\n?/.exec(text);
  const header = match?.[1] ?? null;
  const body = text.slice(match?.[0].length ?? 0);
  return { text, header, body, isUtf8: true, unreadable: null, ...parseHeader(header ?? '', /^.*\r\n/.test(source)) };
}

export function textField(value: unknown): string | null {
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value).trim() || null : null;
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
