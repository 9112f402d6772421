import { isHookTest } from '../../model/actions.ts';
import { type PlannedCase, pluginsOf } from '../../model/experiment.ts';
import type { CallPattern, Grader } from '../../model/grader.ts';
import type { Plugin } from '../../model/plugin.ts';
import { type Problem, problem } from '../../model/problem.ts';
import { covers, declaredTools, toolName } from '../../model/tools.ts';
import { neededSkills } from './skills.ts';

const HAS_TOOL = /^(\*|Bash|Read|Glob|Grep|Write|Edit|Skill|Agent|AskUserQuestion|WebSearch)$/;

/** The calls that a grader demands. */
function demandedBy(grader: Grader): CallPattern[] {
  if (grader.type === 'tool_order') return [grader.before, grader.after];
  return grader.type === 'tool_used' && grader.min > 0 ? [grader] : [];
}

/** What a case needs that a trial on Codex lacks, as a sentence; null if it needs nothing of the kind. */
export function whatCodexLacks(planned: PlannedCase, disallowed: string[]): string | null {
  const { action, subject, target, graders } = planned.case;
  const { rules } = planned.grants;
  const onlySkills = (what: string): string => `It needs ${what}, and only skills are loaded into Codex.`;
  if (
    action.kind === 'hook-call' ||
    isHookTest(action.kind) ||
    graders.some((each) => each.type === 'hook' || ('outcome' in each && each.outcome === 'blocked'))
  )
    return onlySkills("the plugin's hooks");
  const agent = action.agent ?? action.delegateTo ?? (subject.kind === 'agent' ? subject.name : null);
  if (agent) return onlySkills(`the agent ${agent}`);
  const command = target && neededSkills(planned, target).find(({ dir }) => !dir);
  if (command) return onlySkills(`the command /${command.name}`);
  if (target && !target.skills.some(({ dir }) => dir))
    return `${target.name} has no skill, and only skills are loaded into Codex.`;
  if (action.historyFile) return "It resumes a session of Claude Code's, which Codex cannot read.";
  if (graders.some((each) => 'target' in each && each.target.source === 'trace'))
    return "A grader searches Claude Code's raw stream, and Codex writes another.";
  if (graders.flatMap(demandedBy).some(({ tool, inputMatch }) => tool === 'Agent' && inputMatch !== null))
    return 'A grader searches what a subagent was told, which Codex hides.';
  const isMocked = (tool: string): boolean =>
    action.mocks.some(({ id }) => covers(`mcp__${id}`, toolName(tool)) || covers(tool, `mcp__${id}__`));
  const granted = [...rules, ...declaredTools(planned.case, action)].map(toolName);
  const server =
    action.realServers &&
    target?.servers.some(({ kind }) => kind === 'mcp') &&
    granted.find((tool) => tool.startsWith('mcp__') && !isMocked(tool));
  if (server) return onlySkills(`the server behind ${server}`);
  const tool = [
    ...graders.flatMap(demandedBy).map((each) => each.tool),
    ...rules.map(toolName).filter((name) => name === 'WebFetch'),
  ].find((name) => !HAS_TOOL.test(name) && !isMocked(name));
  if (tool) return `It needs the tool ${tool}, which Codex lacks.`;
  const pattern = [...action.tools.removed, ...disallowed].find((rule) => rule.includes('('));
  return pattern ? `It forbids ${pattern}, and Codex cannot be held to such a rule.` : null;
}

/** The cases that do run are measured without these. */
export function unloadedParts(cases: readonly PlannedCase[]): Problem[] {
  const plugins = cases.filter(({ blocked }) => !blocked).flatMap(({ arms }) => arms.flatMap(pluginsOf));
  const partsOf = ({ hooks, agents, servers, skills, manifest }: Plugin): string[] =>
    Object.entries({
      hooks,
      agents,
      servers,
      commands: skills.filter(({ dir }) => !dir),
      options: Object.keys(manifest.userConfig ?? {}),
    }).flatMap(([kind, list]) => (list.length > 0 ? kind : []));
  return [...new Map(plugins.map((plugin) => [plugin.name, partsOf(plugin)]))].flatMap(([name, parts]) => {
    const message = `On Codex, ${name}'s skills are measured without its ${new Intl.ListFormat('en').format(parts)}.`;
    return parts.length > 0 ? problem('HOST_LOADS_LESS', null, message, '') : [];
  });
}
