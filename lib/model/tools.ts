// Suites name tools and write permission rules as Claude Code does. Another host translates them.
import { isProbe } from './actions.ts';
import type { Case, Conversation } from './case.ts';
import { type Agent, findAgent, findSkill, type Skill } from './plugin.ts';

export const SHELL_TOOL = 'Bash';
export const QUESTION_TOOL = 'AskUserQuestion';

export function isShellRule(rule: string): boolean {
  return toolName(rule) === SHELL_TOOL;
}

/** Tools that can neither change anything nor reach the network, so they need no grant. */
export const HARMLESS =
  /^(Read|Glob|Grep|NotebookRead|Skill|AskUserQuestion|Agent|ToolSearch|TodoWrite|Task(Create|Get|List|Update|Output|Stop)|(Enter|Exit)PlanMode|ReportFindings|(List|Read)McpResources?Tool)$/;

export function isWebTool(rule: string): boolean {
  return /^Web(Fetch|Search)$/.test(toolName(rule));
}

/** A case that lists one of these gets it in a trusted plugin. Each is confined to the workspace. */
export function needsTrust(rule: string): boolean {
  return /^(Write|Edit|Bash)$/.test(toolName(rule));
}

/** The tool of a permission rule, such as `Bash(git *)`. */
export function toolName(rule: string): string {
  const name = rule.replace(/\(.*$/s, '');
  return name === 'Task' ? 'Agent' : name;
}

/** A rule for an MCP server covers each of its tools. */
export function covers(rule: string, tool: string): boolean {
  const name = toolName(rule);
  if (!name.startsWith('mcp__')) return name === tool;
  return name.endsWith('*') ? tool.startsWith(name.slice(0, -1)) : tool === name || tool.startsWith(`${name}__`);
}

/** An MCP server's name as it stands in the names of its tools. */
export function serverId(name: string): string {
  return name.replace(/[^\w-]/g, '_');
}

export function findSubject({ target, subject }: Case): Skill | Agent | undefined {
  if (!target) return undefined;
  if (subject.kind === 'agent') return findAgent(target, subject.name);
  return subject.kind === 'skill' ? findSkill(target, subject.name) : undefined;
}

/** The tools that the case, or the skill or agent under test, says it needs. */
export function declaredTools(testCase: Case, action: Conversation): string[] {
  // A probe runs no skill, and its tools must not depend on which one is expected.
  const subject = isProbe(action.kind) ? undefined : findSubject(testCase);
  const own = subject && ('allowedTools' in subject ? subject.allowedTools : subject.tools);
  return [...action.tools.wanted, ...(own ?? [])];
}
