// Suites name tools and write permission rules as Claude Code does. Another host translates them.

export const SHELL_TOOL = 'Bash';
export const QUESTION_TOOL = 'AskUserQuestion';

export function isShellRule(rule: string): boolean {
  return toolName(rule) === SHELL_TOOL;
}

/** Tools that can neither change anything nor reach the network, so declaring one is enough. */
export const HARMLESS =
  /^(Read|Glob|Grep|NotebookRead|Skill|AskUserQuestion|Agent|TodoWrite|Task(Create|Get|List|Update|Stop))$/;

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
