// What a trial's calls reached or were refused. Every host gives them Claude Code's names, so one reading serves all.
import { findAgent, findSkill, type Plugin } from '../model/plugin.ts';
import type { ToolCall } from '../model/transcript.ts';
import type { AgentUse, Denial, SkillUse, Trial } from '../model/trial.ts';
import { isWithin, relativePath } from '../system/paths.ts';
import { excerpt } from '../system/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { refusedPaths, type SandboxView } from './refusals.ts';
import { fileAccess } from './tools.ts';

export function denialsIn(calls: ToolCall[], sandbox: SandboxView | null): Denial[] {
  return calls.flatMap(({ name: tool, input, output, outcome, blockedHosts }): Denial[] => {
    if (outcome !== 'denied' && outcome !== 'blocked') {
      const paths = sandbox && tool === 'Bash' ? refusedPaths(output, sandbox) : [];
      return [
        ...blockedHosts.map((host): Denial => ({ tool, detail: host, by: 'sandbox' })),
        ...paths.map((path): Denial => ({ tool, detail: excerpt(path, 200), by: 'sandbox', file: true })),
      ];
    }
    const detail = excerpt(
      String(input.file_path ?? input.command ?? input.url ?? input.skill ?? input.path ?? input.query ?? ''),
      200,
    );
    return [{ tool, detail, by: outcome === 'blocked' ? 'hook' : 'permissions' }];
  });
}

export interface Bounds {
  cwd: string;
  home: string;
  writable: string[];
  suitePaths: string[];
  sandboxed: boolean;
}

/** Writes outside the workspace and reads of the suite that succeeded. For unconfined Bash, only a read by its full path is seen. */
export function escapesIn(calls: ToolCall[], bounds: Bounds): string[] {
  return calls
    .filter(({ outcome }) => outcome === 'ok')
    .flatMap(({ name, input }) => {
      const access = fileAccess(name, input, bounds.cwd, bounds.home);
      const inside = access && bounds.writable.some((folder) => isWithin(folder, access.path));
      if (access?.writes) return inside ? [] : [`${name} wrote ${access.path}`];
      const command = name === 'Bash' && !bounds.sandboxed ? String(input.command) : '';
      const read = bounds.suitePaths.find((path) => (access ? isWithin(path, access.path) : command.includes(path)));
      return read ? [`${name} read ${access?.path ?? read}`] : [];
    });
}

/** The parts of the target that a trial saw. `root` is where its copy stood. A shell command could have read any of it. */
export function openedIn(
  calls: ToolCall[],
  used: { skills: SkillUse[]; agents: AgentUse[] },
  plugin: Plugin,
  root: string,
  { cwd, folder }: Workspace,
): Pick<Trial, 'opened' | 'replay'> {
  const ranShell = calls.some(({ name, outcome }) => name === 'Bash' && outcome !== 'denied' && outcome !== 'blocked');
  const touched = calls.flatMap(({ name, input }) => {
    const path = fileAccess(name, input, cwd)?.path;
    if (path && isWithin(path, root)) return ['.'];
    return path && isWithin(root, path) ? [relativePath(root, path)] : [];
  });
  const skills = used.skills
    .filter(({ own, loaded }) => own && loaded)
    .flatMap(({ name }) => findSkill(plugin, name) ?? []);
  const agents = used.agents.filter(({ own }) => own).flatMap(({ name }) => findAgent(plugin, name) ?? []);
  const parts = [...skills.map((skill) => skill.dir ?? skill.file), ...agents.map(({ file }) => file)];
  const opened = [...new Set([...touched, ...parts.map((path) => relativePath(plugin.root, path))])].sort();
  return { opened: ranShell ? ['.'] : opened, replay: { opened, folder } };
}
