import { messageOf, type Place } from '../../model/problem.ts';
import { type Fault, fault } from './table.ts';
import { isTool, meantTool, TOOLS } from './tools.ts';

const TOOL_EVENTS = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'PermissionRequest', 'PermissionDenied'];

/** Claude Code gives no warning for any of these: the hook just never fires. */
export function checkMatcher(event: string, matcher: string, place: () => Place): Fault[] {
  if (!TOOL_EVENTS.includes(event) || ['', '*'].includes(matcher)) return [];
  const never = (cause: string, fix: string): Fault[] => [
    fault('HOOK_MATCHER_INVALID', place(), `${cause}, so the hook never fires for it.`, fix),
  ];
  if (/^[\w ,|-]+$/.test(matcher)) {
    const names = matcher.split(/[,|]/).map((name) => name.trim());
    return names.flatMap((name) => {
      if (/^mcp__(?!.+__.)/.test(name))
        return never(`The matcher "${name}" names a server, not a tool`, `Write "${name.replace(/__$/, '')}__.*".`);
      const meant = isTool(name) ? undefined : meantTool(name);
      return meant && !names.includes(meant)
        ? never(`The matcher "${name}" is no tool's name`, `Write "${meant}".`)
        : [];
    });
  }
  try {
    new RegExp(matcher);
  } catch (error) {
    return never(
      `The matcher does not compile (${messageOf(error)})`,
      'Correct the regular expression, or list names: "Edit|Write".',
    );
  }
  // As a regular expression, `Bash(.*)` does match Bash, and `Task(Create|Stop)` two tools.
  const [, tool = '', inside = ''] = /^(\w+)\((.*)\)$/.exec(matcher) ?? [];
  if (!TOOLS.includes(tool) || /^(\.[*+]|[A-Z][A-Za-z|]*|\|.*)$/.test(inside)) return [];
  return never(
    `The matcher "${matcher}" is a permission rule, but a matcher sees only the tool's name`,
    `Write "matcher": "${tool}", and put the rule in the handler's "if".`,
  );
}
