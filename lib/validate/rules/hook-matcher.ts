import type { Impact } from '../../model/finding.ts';
import { messageOf } from '../../model/problem.ts';
import { closest } from '../../system/text.ts';
import { missingPrefix, type ServerOwner } from './server-prefix.ts';
import type { FaultAt, RuleViolation } from './table.ts';
import { isTool, meantTool, TOOLS } from './tools.ts';

export const TOOL_EVENTS = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'PermissionRequest', 'PermissionDenied'];

/** What a SessionStart matcher is compared with. A later version may add to these. */
const SOURCES = ['startup', 'resume', 'clear', 'compact', 'fork'];
const PLAIN_LIST = /^[\w ,|-]+$/;

/** Claude Code gives no warning for any of these: the hook just never fires. */
export function checkMatcher(event: string, matcher: string, plugin: ServerOwner | null, at: FaultAt): RuleViolation[] {
  if (['', '*'].includes(matcher)) return [];
  const invalid = (message: string, fix: string, impact?: Impact): RuleViolation[] => [
    at('HOOK_MATCHER_INVALID', 'matcher', message, fix, impact),
  ];
  const names = matcher.split(/[,|]/).map((name) => name.trim());
  if (event === 'SessionStart' && PLAIN_LIST.test(matcher) && !names.some((name) => SOURCES.includes(name))) {
    const meant = names.map((name) => closest(name, SOURCES)).find(Boolean);
    const message = `The matcher "${matcher}" never matches. On SessionStart it must be one of: ${SOURCES.join(', ')}.`;
    if (meant) return invalid(message, `Write "${meant}".`);
    return invalid(message, 'Choose from those, or leave the matcher out.', 'portability');
  }
  if (!TOOL_EVENTS.includes(event)) return [];
  const unprefixed = plugin ? missingPrefix(plugin, matcher, at, 'matcher') : [];
  if (unprefixed.length > 0) return unprefixed;
  const never = (cause: string, fix: string) => invalid(`${cause}, so the hook never fires for it.`, fix);
  if (PLAIN_LIST.test(matcher)) {
    const faults = names.flatMap((name) => {
      if (name.split(/ +/).length > 1 && name.split(/ +/).every(isTool))
        return never(`The matcher "${name}" is read as one name`, `Write "${name.replace(/ +/g, '|')}".`);
      if (/^mcp__(?!.+__.)/.test(name))
        return never(`The matcher "${name}" names a server, not a tool`, `Write "${name.replace(/__$/, '')}__.*".`);
      const meant = isTool(name) ? undefined : meantTool(name);
      if (!meant || names.includes(meant)) return [];
      return never(`The matcher "${name}" is no tool's name`, `Write "${meant}".`);
    });
    if (faults.length > 0 || names.some(isTool)) return faults;
    const message = `The matcher "${matcher}" names no tool that we know. Unless it is a new one, the hook never fires.`;
    return invalid(message, "Use Claude Code's name for the tool, such as Bash or Edit.", 'portability');
  }
  // As a regular expression, `Bash(.*)` does match Bash, and `Task(Create|Stop)` two tools.
  const [, tool = '', inside = ''] = /^(\w+)\((.*)\)$/.exec(matcher) ?? [];
  if (TOOLS.includes(tool) && !/^(\.[*+]|[A-Z][A-Za-z|]*|\|.*)$/.test(inside)) {
    const cause = `The matcher "${matcher}" is a permission rule, but a matcher sees only the tool's name`;
    const fix = `Write "matcher": "${tool}", and put the rule in the handler's "if".`;
    return never(cause, fix);
  }
  try {
    new RegExp(matcher);
  } catch (error) {
    const fix = 'Correct the regular expression, or list names: "Edit|Write".';
    return never(`The matcher does not compile (${messageOf(error)})`, fix);
  }
  if (!matchesNoName(matcher)) return [];
  const fix = 'Name only the tool. To look at its input, give the handler an "if" such as "Bash(git *)".';
  const message = `A matcher sees only the tool's name, and no name matches \`${matcher}\`, so the hook never fires.`;
  return invalid(message, fix);
}

/** Whether each alternative of a regular expression needs a character that no tool's name has. */
function matchesNoName(pattern: string): boolean {
  let plain = pattern
    .replace(/\\[./]/g, '/')
    .replace(/\\./g, '_')
    .replace(/\[[^\]]*\]/g, '_');
  // What a group needs is not worked out: it counts as matching.
  while (/\([^()]*\)/.test(plain)) plain = plain.replace(/\([^()]*\)/g, '_');
  return plain.split('|').every((alternative) => /[\s"':=/&](?![*?{])/.test(alternative));
}
