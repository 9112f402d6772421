import { posix } from 'node:path';

/** One file's part of a patch, as the call of Claude Code's that does the same. */
export interface FileEdit {
  tool: 'Write' | 'Edit';
  input: { file_path: string } & Record<string, string>;
}

const SECTION = /^\s*\*\*\* (Add|Update|Delete) File: (.+)$/;
const MOVE = /^\s*\*\*\* Move to: (.+)$/;

/** Reads the input of Codex's `apply_patch`. A move is an edit of the old path, and a write of the new one. */
export function readPatch(patch: string, cwd: string): FileEdit[] {
  const sections: { action: string; path: string; lines: string[] }[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, action, path] = SECTION.exec(line) ?? [];
    if (action && path) sections.push({ action, path, lines: [] });
    else sections.at(-1)?.lines.push(line);
  }
  return sections.flatMap(({ action, path, lines }): FileEdit[] => {
    const file_path = posix.resolve(cwd, path.trim());
    const side = (sign: string): string =>
      lines.flatMap((line) => (line.startsWith(sign) || line.startsWith(' ') ? `${line.slice(1)}\n` : [])).join('');
    if (action === 'Add') return [{ tool: 'Write', input: { file_path, content: side('+') } }];
    const moved = lines.flatMap((line) => MOVE.exec(line)?.[1] ?? []);
    return [
      { tool: 'Edit', input: { file_path, old_string: side('-'), new_string: side('+') } },
      ...moved.map((to): FileEdit => ({ tool: 'Write', input: { file_path: posix.resolve(cwd, to.trim()) } })),
    ];
  });
}

export function addFilePatch(path: string, content: string): string {
  const lines = content === '' ? [] : content.replace(/\n$/, '').split('\n');
  return ['*** Begin Patch', `*** Add File: ${path}`, ...lines.map((line) => `+${line}`), '*** End Patch'].join('\n');
}

/** Replaces whole lines. */
export function updateFilePatch(path: string, before: string, after: string): string {
  const signed = (sign: string, text: string): string[] => text.split('\n').map((line) => sign + line);
  const hunk = ['@@', ...signed('-', before), ...signed('+', after)];
  return ['*** Begin Patch', `*** Update File: ${path}`, ...hunk, '*** End Patch'].join('\n');
}
