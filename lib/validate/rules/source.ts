import type { Plugin } from '../../model/plugin.ts';
import type { Place } from '../../model/problem.ts';
import type { Definition } from '../../target/header.ts';
import { type FaultAt, fault } from './table.ts';

/** A skill's or agent's file, as the rules see it. */
export interface DefinitionFile extends Definition {
  file: string;
  role: 'skill' | 'command' | 'agent';
  /** The target that loads it. */
  owner: Pick<Plugin, 'kind' | 'root' | 'name' | 'skills' | 'agents' | 'servers'>;
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/** The key of a header's line, if it opens one at the top level. */
export function keyOf(line: string): string | undefined {
  return /^["']?([\w.-]+)["']? *:/.exec(line)?.[1];
}

/** Where a top-level key was last given, which is the one that counts; else the first line. */
export function placeOfKey({ file, header }: DefinitionFile, key: string): Place {
  return { file, line: (header ?? '').split('\n').findLastIndex((line) => keyOf(line) === key) + 2 };
}

export function faultsAt(source: DefinitionFile): FaultAt {
  return (code, key, ...rest) => fault(code, placeOfKey(source, String(key)), ...rest);
}

export function placeInBody({ file, text, body }: DefinitionFile, offset: number): Place {
  return { file, line: lineAt(text, text.length - body.length + offset) };
}

export const FENCE = /^[ \t]*(`{3,}|~{3,})[^\n`]*\n[\s\S]*?(?:^[ \t]*\1[`~]*[ \t]*$|(?![\s\S]))/gm;
const CODE = new RegExp(`${FENCE.source}|\`\`[^\\n]+?\`\`|\`[^\`\\n]+\``, 'gm');

/** Fills fenced and inline code with underscores, and so keeps every offset. */
export function withoutCode(text: string): string {
  return text.replace(CODE, (code) => '_'.repeat(code.length));
}
