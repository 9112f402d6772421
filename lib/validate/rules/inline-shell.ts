import { dirname } from 'node:path';
import type { Skill } from '../../model/plugin.ts';
import { excerpt } from '../../system/text.ts';
import { INLINE_SHELL } from '../../target/plugin.ts';
import { launchesOf } from './command-line.ts';
import { scriptFault } from './script.ts';
import { type DefinitionFile, placeInBody } from './source.ts';
import { fault, type RuleViolation } from './table.ts';

/** Programs that Claude Code runs without a grant, at least in their usual forms. */
const READ_ONLY =
  `[ basename cat cd cut date diff dirname du echo find git grep head jq ls printf pwd rg sed sort stat tail
  test tr true uname wc which whoami`.split(/\s+/);
const ANY_COMMAND = /^(\*|Bash(\(\*.*)?)$/;

/** The first of a skill's inline commands that would stop it from loading. These are warnings: a user's own settings and files decide. */
export function checkInlineShell(source: DefinitionFile, { allowedTools, ownCode }: Skill): RuleViolation[] {
  for (const match of ownCode.length > 0 ? source.body.matchAll(INLINE_SHELL) : []) {
    const command = (match[1] ?? match[2] ?? '').replace(/^\s*#.*$/gm, '').trim();
    // Inside a longer span of code it is only shown.
    if (/``\s*$/.test(source.body.slice(source.body.lastIndexOf('\n', match.index) + 1, match.index))) continue;
    const refusal = whyRefused(command, allowedTools);
    const [cause, fix] = refusal ?? whyFails(command, source) ?? [];
    if (!cause || !fix) continue;
    const place = placeInBody(source, match.index);
    const message = `Claude Code runs \`${excerpt(command, 40)}\` first, and does not load the skill if that fails. ${cause}`;
    return [fault(refusal ? 'SHELL_NOT_ALLOWED' : 'SHELL_SCRIPT_FAILS', place, message, fix)];
  }
  return [];
}

function whyRefused(command: string, allowedTools: string[]): [cause: string, fix: string] | null {
  if (allowedTools.some((rule) => ANY_COMMAND.test(rule))) return null;
  if (/\$\((?!\()/.test(command))
    return ['It refuses a command that holds `$(…)`.', 'Move the command into a script, and allow that script.'];
  const [program = ''] = command.replace(/^(\w+=\S*\s+)+/, '').split(/\s/, 1);
  const name = program.replace(/^.*\/|["']/g, '');
  const isGranted = allowedTools.some(
    (rule) => rule.startsWith('Bash(') && (rule.includes(name) || rule.includes('/*')),
  );
  if (READ_ONLY.includes(program) || isGranted) return null;
  const fix = `Add \`Bash(${excerpt(program, 60)} *)\` to \`allowed-tools\`. If it is only text, put a space after the "!".`;
  return ['`allowed-tools` does not allow it.', fix];
}

function whyFails(command: string, { file, role }: DefinitionFile): [cause: string, fix: string] | null {
  if (role !== 'skill') return null;
  for (const launch of launchesOf(command)) {
    const found = scriptFault(launch, { plugin: [], project: null, skill: dirname(file) }, command);
    if (found?.code !== 'HOOK_SCRIPT_RELATIVE') continue;
    return [found.cause, `Write \${CLAUDE_SKILL_DIR}/${launch.script.replace(/^\.\//, '')}.`];
  }
  return null;
}
