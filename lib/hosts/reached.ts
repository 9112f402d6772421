// What a trial's calls reached or were refused. Every host gives them Claude Code's names, so one reading serves all.
import type { ToolCall } from '../model/transcript.ts';
import type { Denial } from '../model/trial.ts';
import { isWithin, relativePath } from '../system/paths.ts';
import { excerpt } from '../system/text.ts';
import { type Objection, type SandboxView, sandboxRefusals } from './refusals.ts';
import { fileAccess } from './tools.ts';

/** `objections` are the guard's, by the id of the call. */
export function denialsIn(
  calls: ToolCall[],
  sandbox: SandboxView | null,
  objections: ReadonlyMap<string, Objection>,
): Denial[] {
  return calls.flatMap(({ id, name: tool, role, input, output, outcome, blockedHosts, deniedByRule }): Denial[] => {
    if (outcome !== 'denied' && outcome !== 'blocked') {
      const refusals =
        sandbox && role === 'shell' ? sandboxRefusals(String(input.command), output, blockedHosts, sandbox) : [];
      return refusals.map(({ kind, detail }) => ({
        tool,
        detail: excerpt(detail, 200),
        by: 'sandbox',
        kind,
        ...((kind === 'guarded-file' || kind === 'outside') && { file: true }),
      }));
    }
    const detail = excerpt(
      String(input.file_path ?? input.command ?? input.url ?? input.skill ?? input.path ?? input.query ?? ''),
      200,
    );
    const kind = objections.get(id)?.kind ?? (deniedByRule ? undefined : 'missing-tool');
    return [
      outcome === 'blocked' || kind === 'hook'
        ? { tool, detail, by: 'hook' }
        : { tool, detail, by: 'permissions', kind },
    ];
  });
}

export interface Bounds {
  cwd: string;
  home: string;
  realPath?: (path: string) => string;
  writable: string[];
  suitePaths: string[];
  sandboxed: boolean;
}

/** Writes outside the workspace and reads of the suite that succeeded. For unconfined Bash, only a read by its full path is seen. */
export function escapesIn(calls: ToolCall[], bounds: Bounds): string[] {
  return calls
    .filter(({ outcome }) => outcome === 'ok')
    .flatMap(({ name, input }) => {
      const access = fileAccess(name, input, bounds.cwd, bounds.home, bounds.realPath);
      const inside = access && bounds.writable.some((folder) => isWithin(folder, access.path));
      if (access?.writes) return inside ? [] : [`${name} wrote ${access.path}`];
      const command = name === 'Bash' && !bounds.sandboxed ? String(input.command) : '';
      const read = bounds.suitePaths.find((path) => (access ? isWithin(path, access.path) : command.includes(path)));
      return read ? [`${name} read ${access?.path ?? read}`] : [];
    });
}

/** The files and folders of the target that a trial's file tools were given. `root` is where its copy stood. */
export function openedIn(calls: ToolCall[], root: string, cwd: string): string[] {
  const named = calls.flatMap(({ name, input }) => {
    const path = fileAccess(name, input, cwd)?.path;
    if (path && isWithin(path, root)) return ['.'];
    return path && isWithin(root, path) ? [relativePath(root, path)] : [];
  });
  return [...new Set(named)].sort();
}
