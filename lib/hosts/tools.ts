import { isAbsolute, resolve } from 'node:path';
import { toolName } from '../model/tools.ts';
import type { Role, ToolCall } from '../model/transcript.ts';
import { isRecord } from '../system/documents.ts';
import { realPath } from '../system/paths.ts';

const ROLES: Record<string, Role> = {
  Skill: 'skill',
  Agent: 'agent',
  Bash: 'shell',
  AskUserQuestion: 'question',
  Read: 'read',
  Glob: 'read',
  Grep: 'read',
  NotebookRead: 'read',
  Write: 'write',
  Edit: 'write',
  MultiEdit: 'write',
  NotebookEdit: 'write',
};

/** What a call of one of Claude Code's tools does, and to which file or folder. */
export function describeCall(tool: string, input: Record<string, unknown>): Pick<ToolCall, 'role' | 'path'> {
  const role = (Object.hasOwn(ROLES, tool) && ROLES[tool]) || 'other';
  if (role !== 'read' && role !== 'write') return { role };
  const named = String(input.file_path ?? input.notebook_path ?? input.path ?? '.');
  const patternBase = tool === 'Glob' ? String(input.pattern ?? '').replace(/[^/]*[*?[{].*$/s, '') : '';
  return { role, path: isAbsolute(patternBase) ? patternBase : [named, patternBase].filter(Boolean).join('/') };
}

/** The file or folder that a file tool's call reaches, with links resolved. */
export function fileAccess(
  tool: string,
  input: Record<string, unknown>,
  cwd: string,
  home = '/~',
  real = realPath,
): { path: string; writes: boolean } | null {
  const { role, path } = describeCall(tool, input);
  if (path === undefined) return null;
  const expanded = path.replace(/^~(?=$|\/)/, () => home);
  return { path: real(resolve(cwd, expanded)), writes: role === 'write' };
}

/** The questions in an AskUserQuestion call. */
export function questionsIn(input: Record<string, unknown>): string[] {
  return [input.questions].flat().flatMap((each) => (isRecord(each) ? [String(each.question)] : []));
}

/** The paths that grants such as `Write(docs/**)` name; null if any grant to write has no pattern. */
export function writePatterns(rules: string[]): string[] | null {
  const writing = rules.filter((rule) => /^(Write|Edit|MultiEdit|NotebookEdit)$/.test(toolName(rule)));
  const patterns = writing.flatMap((rule) => /\((?:\.?\/)?(.+)\)$/.exec(rule)?.[1] ?? []);
  return writing.length > 0 && patterns.length === writing.length ? patterns : null;
}
