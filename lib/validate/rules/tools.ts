import { closest } from '../../system/text.ts';

/** Claude Code's tools, with the former names that files in use still carry. */
export const TOOLS = [
  'Agent Artifact AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree',
  'ExitPlanMode ExitWorktree Glob Grep KillBash KillShell ListAgents ListMcpResourcesTool LS LSP Monitor MultiEdit',
  'NotebookEdit NotebookRead PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger ReportFindings',
  'ScheduleWakeup SendMessage SendUserFile Skill SlashCommand StructuredOutput Task TaskCreate TaskGet TaskList',
  'TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite ToolSearch WebFetch WebSearch Workflow Write',
].flatMap((line) => line.split(' '));

export function isTool(name: string): boolean {
  return TOOLS.includes(name) || name.startsWith('mcp__') || name === '*';
}

/** The tool that an unknown name is a misspelling of. */
export function meantTool(name: string): string | undefined {
  return name.length > 2 ? closest(name, TOOLS) : undefined;
}
