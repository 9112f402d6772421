import type { PlannedArm } from '../../model/experiment.ts';
import { findAgent, findSkill, type Plugin } from '../../model/plugin.ts';
import { hookRuns, started, type ToolCall, type Transcript, toolCalls } from '../../model/transcript.ts';
import type { AgentUse, Denial, SkillUse, Trial } from '../../model/trial.ts';
import { isWithin, relativePath } from '../../system/paths.ts';
import { excerpt } from '../../system/text.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Observer } from './observer.ts';
import { refusedPaths, type SandboxView } from './refusals.ts';
import { fileAccess } from './tools.ts';

/** The skills that a trial selected, in order. */
export function skillsUsed(observer: Observer, plugin: Plugin | null, builtIn: string[]): SkillUse[] {
  const named = (invoked: string): Pick<SkillUse, 'name' | 'own'> => {
    const name = invoked.trim().replace(/^\//, '');
    // A built-in wins a clash over a bare name.
    const skill = plugin && !builtIn.includes(name) ? findSkill(plugin, name) : undefined;
    return { name: skill?.name ?? name, own: skill !== undefined };
  };
  const typed = observer.commands.map(
    ({ name, position }): SkillUse => ({ ...named(name), via: 'slash', loaded: true, position }),
  );
  const called = toolCalls(observer.transcript).flatMap((call, position): SkillUse[] =>
    call.name === 'Skill'
      ? [{ ...named(String(call.input.skill)), via: 'tool', loaded: call.outcome === 'ok', position }]
      : [],
  );
  return [...typed, ...called].sort((a, b) => a.position - b.position);
}

export function agentsUsed(observer: Observer, arm: PlannedArm): AgentUse[] {
  const calls = toolCalls(observer.transcript);
  const use = (invoked: string, via: AgentUse['via'], model: string | undefined): AgentUse => {
    const agent = arm.plugin ? findAgent(arm.plugin, invoked) : undefined;
    const tools = calls.filter((call) => call.agent === (via === 'main' ? null : invoked)).map(({ name }) => name);
    return {
      name: agent?.name ?? invoked,
      own: agent !== undefined,
      via,
      model: model ?? null,
      tools: [...new Set(tools)],
    };
  };
  const delegated = calls
    .filter(({ name, outcome }) => name === 'Agent' && outcome === 'ok')
    .map(({ input }) => String(input.subagent_type ?? 'general-purpose'));
  return [
    ...(arm.agent ? [use(arm.agent, 'main', observer.init?.model)] : []),
    ...[...new Set(delegated)].map((name) => use(name, 'delegated', observer.agentModels.get(name))),
  ];
}

export function hooksRun(transcript: Transcript): string[] {
  return [
    ...new Set(
      hookRuns(transcript)
        .filter(started)
        .map(({ name }) => name),
    ),
  ];
}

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
