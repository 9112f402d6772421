import { isRecord } from '../../system/documents.ts';
import { closest } from '../../system/text.ts';
import { launchesOf, launchOf, unquotedVariable } from './command-line.ts';
import { TOOL_EVENTS } from './hook-matcher.ts';
import { type Folders, scriptFault } from './script.ts';
import type { FaultAt, RuleViolation } from './table.ts';

const REQUIRED = new Map([
  ['command', ['command']],
  ['http', ['url']],
  ['mcp_tool', ['server', 'tool']],
  ['prompt', ['prompt']],
  ['agent', ['prompt']],
]);
const OPTIONAL = {
  timeout: 'number',
  async: 'boolean',
  asyncRewake: 'boolean',
  once: 'boolean',
  if: 'string',
  statusMessage: 'string',
};

/** Why Claude Code does not accept a handler at all. */
export function handlerFault(handler: unknown): [key: string, message: string, fix: string] | null {
  const types = `Give one of ${[...REQUIRED.keys()].join(', ')}, as in "type": "command".`;
  if (!isRecord(handler) || handler.type === undefined) return ['type', 'the handler has no "type".', types];
  const required = REQUIRED.get(String(handler.type));
  if (!required) return ['type', `${JSON.stringify(handler.type)} is not a type of handler.`, types];
  const missing = required.find((key) => typeof handler[key] !== 'string');
  if (missing) return [missing, `the handler has no "${missing}" string.`, 'Add it.'];
  const [key, type] =
    Object.entries(OPTIONAL).find(([name, wanted]) => name in handler && typeof handler[name] !== wanted) ?? [];
  if (key)
    return [key, `"${key}" is ${JSON.stringify(handler[key])}, and must be a ${type}.`, `Write it as a JSON ${type}.`];
  return Number(handler.timeout) <= 0
    ? ['timeout', '"timeout" is not above 0.', 'Give seconds, or leave it out.']
    : null;
}

/** Why a handler that loads would not run. */
export function checkHandler(
  event: string,
  handler: Record<string, unknown>,
  folders: Folders,
  at: FaultAt,
): RuleViolation[] {
  if (handler.if && !TOOL_EVENTS.includes(event)) {
    const message = `"if" is matched against a tool call, and ${event} has none, so the hook never runs.`;
    return [at('HOOK_CONDITION_INVALID', 'if', message, 'Remove "if", and test the condition in the script.')];
  }
  if (typeof handler.if === 'string' && /^[\w\s]+[|,]|\)\s*(\|\|?|,|&&|or)\s*[A-Z]\w*(\(|$)/.test(handler.if)) {
    const message = '"if" takes one permission rule, and with several the hook never runs.';
    return [at('HOOK_CONDITION_INVALID', 'if', message, 'Give each rule a handler of its own.')];
  }
  if (handler.type !== 'command' || handler.shell === 'powershell') return [];
  const command = String(handler.command);
  const { args } = handler;
  if (!Array.isArray(args) && command.includes('${user_config.')) {
    const message = 'Claude Code does not run a shell command that holds a user_config value.';
    const fix = 'Pass the value in "args", or read $CLAUDE_PLUGIN_OPTION_<KEY> in the script.';
    return [at('HOOK_VARIABLE_UNSET', 'command', message, fix)];
  }
  const launches = Array.isArray(args) ? [launchOf([command, ...args.map(String)])] : launchesOf(command);
  const found = launches.map((launch) => launch && scriptFault(launch, folders, command)).find(Boolean);
  if (found) {
    const { code, cause, fix, isUnsure } = found;
    const message = `${cause} ${isUnsure ? 'The hook fails where that file is missing.' : 'The hook fails every time.'}`;
    return [at(code, 'command', message, fix, isUnsure ? 'portability' : 'broken')];
  }
  const variable = Array.isArray(args) ? undefined : unquotedVariable(command);
  if (!variable) return [];
  const message = `${variable} is not in quotes, so the hook fails for a user whose path has a space in it.`;
  const fix = `Put double quotes around it. In JSON, write \\"${variable}\\".`;
  return [at('HOOK_VARIABLE_UNQUOTED', 'command', message, fix)];
}

/** Other tools count in milliseconds. A wait that is meant to be long is a round number of minutes or hours, such as 3600. */
export function checkTimeout({ timeout }: Record<string, unknown>, at: FaultAt): RuleViolation[] {
  if (typeof timeout !== 'number' || timeout % 1000 !== 0) return [];
  const time = timeout < 7200 ? `${Math.round(timeout / 60)} minutes` : `${Math.round(timeout / 3600)} hours`;
  const message = `"timeout" is in seconds, so ${timeout} lets a hook that hangs run for ${time}.`;
  return [at('HOOK_TIMEOUT_LONG', 'timeout', message, `Write ${timeout / 1000}.`)];
}

/** Keys of an entry and of its handlers that stand at the wrong level, or are misspelt. Claude Code ignores them. */
export function ignoredKeys(object: object, level: 'entry' | 'handler', at: FaultAt): RuleViolation[] {
  const handlerKeys = Object.keys(OPTIONAL);
  const [own, other] = level === 'entry' ? [['matcher'], handlerKeys] : [handlerKeys, ['matcher']];
  const unused = own.filter((each) => each.length > 4 && !(each in object));
  const move =
    level === 'entry' ? 'Move it into the handler, beside "type".' : 'Move it up into the entry, beside "hooks".';
  return Object.keys(object).flatMap((key) => {
    const warn = (fix: string): RuleViolation =>
      at('KEY_IGNORED', key, `Claude Code ignores "${key}" here.`, fix, 'style');
    if (other.includes(key)) return warn(move);
    const meant = own.includes(key) ? undefined : closest(key, unused);
    return meant ? warn(`Write "${meant}"${meant === 'timeout' ? ', in seconds' : ''}.`) : [];
  });
}
