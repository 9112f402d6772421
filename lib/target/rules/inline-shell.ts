import type { Skill } from '../../model/plugin.ts';
import { excerpt } from '../../system/text.ts';
import { INLINE_SHELL } from '../plugin.ts';
import { lineAt, type Source } from './source.ts';
import { type Fault, fault } from './table.ts';

/** Programs that Claude Code runs without a grant, at least in their usual forms. */
const READ_ONLY =
  /^(basename|cat|cd|cut|date|diff|dirname|du|echo|find|git|grep|head|jq|ls|printf|pwd|rg|sed|sort|stat|tail|test|tr|true|uname|wc|which|whoami|\[)$/;

/** Only a warning, since the user's own settings may allow the command. */
export function checkInlineShell({ file, text, body }: Source, { allowedTools, ownCode }: Skill): Fault[] {
  if (ownCode.length === 0) return [];
  const isGranted = (program: string): boolean =>
    allowedTools.some(
      (rule) =>
        /^(\*|Bash(\(\*.*)?)$/.test(rule) ||
        (rule.startsWith('Bash(') && rule.includes(program.replace(/^.*\/|["']/g, ''))) ||
        /^Bash\(.*\/\*/.test(rule),
    );
  for (const match of body.matchAll(INLINE_SHELL)) {
    const command = (match[1] ?? match[2] ?? '').trim();
    const [program = ''] = command.split(/\s/, 1);
    if (READ_ONLY.test(program) || isGranted(program)) continue;
    const place = { file, line: lineAt(text, text.length - body.length + match.index) };
    const message = `Claude Code runs \`${excerpt(command, 40)}\` as the skill loads. \`allowed-tools\` does not cover it, so the skill fails for a user who has not allowed it.`;
    const fix = `Add \`Bash(${excerpt(program, 60)} *)\` to \`allowed-tools\`. If it is only text, put a space after the "!".`;
    return [fault('SHELL_NOT_ALLOWED', place, message, fix)];
  }
  return [];
}
