import * as z from 'zod';
import type { HookDecision } from '../model/hook.ts';
import { type HookRun, started } from '../model/transcript.ts';
import { tryParseJson } from '../system/attempt.ts';
import { excerpt } from '../system/text.ts';

/** On these, `continue: false` ends the turn, and a block has nothing left to act on. */
const ENDS_THE_TURN = ['PostToolUse', 'Stop', 'SubagentStop'];

const text = z.string().optional();
/** One field of the wrong type makes Claude Code ignore the whole output. */
const outputSchema = z.looseObject({
  continue: z.boolean().optional(),
  suppressOutput: z.boolean().optional(),
  stopReason: text,
  systemMessage: text,
  decision: z.enum(['approve', 'block']).optional(),
  reason: text,
  hookSpecificOutput: z.looseObject({ hookEventName: z.string(), additionalContext: text }).optional(),
});
const toolUseSchema = z.object({
  permissionDecision: z.enum(['allow', 'deny', 'ask', 'defer']).optional(),
  permissionDecisionReason: text,
  updatedInput: z.looseObject({}).optional(),
});
const permissionSchema = z.object({ decision: z.object({ behavior: z.enum(['allow', 'deny']), message: text }) });

export interface Ruling {
  decision: HookDecision;
  /** Why, and for a hook that probably meant something else, how to fix it. */
  reason: string;
}

interface Said extends Ruling {
  stops?: boolean;
  /** Its JSON is addressed to another event. */
  astray?: boolean;
}

/** What Claude Code does after a hook has ended. Each rule here is tested against the real program. */
export function hookRuling(event: string, output: Pick<HookRun, 'exit' | 'stdout' | 'stderr'>): Ruling {
  const { exit, stdout, stderr } = output;
  if (event === 'SessionStart') return none('A SessionStart hook cannot block.');
  const said = readOutput(event, stdout.trim());
  if (said?.stops && ENDS_THE_TURN.includes(event))
    return none('`continue: false` ends the turn, and overrides a block.');
  if (said?.stops && event === 'UserPromptSubmit') return { decision: 'deny', reason: 'It printed `continue: false`.' };
  if (exit === 2 && event !== 'PermissionRequest' && (event === 'PreToolUse' || !said?.astray))
    return { decision: 'deny', reason: 'It exited with 2, which blocks.' };
  if (said && said.decision !== 'none') return { decision: said.decision, reason: said.reason };
  if (!started(output))
    return none(`Its command could not be run (exit ${exit}), which does not block: ${excerpt(stderr)}`);
  const fix = event === 'PermissionRequest' ? 'print hookSpecificOutput.decision.behavior' : 'use exit 2';
  const ofExit = exit === 0 || said?.astray ? [] : [`exit ${exit} does not block; ${fix}.`];
  return none([...(said ? [said.reason] : []), ...ofExit].join(' ') || 'It exited with 0, and printed no decision.');
}

/** The words with which Claude Code tells the model of a block. */
export function blockMessage({ stdout, stderr }: Pick<HookRun, 'stdout' | 'stderr'>): string {
  const { data } = outputSchema.safeParse(tryParseJson(stdout));
  return String(data?.hookSpecificOutput?.permissionDecisionReason ?? data?.reason ?? stderr);
}

function none(reason: string): Ruling {
  return { decision: 'none', reason };
}

/** Null where stdout does not try to decide anything. */
function readOutput(event: string, stdout: string): Said | null {
  const value = tryParseJson(stdout);
  if (value === undefined) {
    return /"(permissionD|d)ecision"/.test(stdout) ? none('stdout is ignored, as it is not one JSON object.') : null;
  }
  const parsed = outputSchema.safeParse(value);
  if (!parsed.success) return stdout.startsWith('{') ? invalid(parsed.error, []) : null;
  const { decision, hookSpecificOutput: specific, permissionDecision: misplaced } = parsed.data;
  const stops = parsed.data.continue === false;
  const printed = (meant: HookDecision, what: string): Said => ({
    decision: meant,
    reason: `It printed ${what}.`,
    stops,
  });

  const toolUse = specific?.hookEventName === 'PreToolUse' ? toolUseSchema.safeParse(specific) : undefined;
  const permission = specific?.hookEventName === 'PermissionRequest' ? permissionSchema.safeParse(specific) : undefined;
  const error = toolUse?.error ?? permission?.error;
  if (error) return invalid(error, ['hookSpecificOutput']);
  const behavior = event === 'PermissionRequest' && permission?.data?.decision.behavior;
  if (behavior) return printed(behavior, `behavior "${behavior}"`);
  if (decision === 'block' && event !== 'PermissionRequest') return printed('deny', 'decision "block"');
  const verdict = event === 'PreToolUse' && toolUse?.data?.permissionDecision;
  if (verdict) return printed(verdict === 'defer' ? 'none' : verdict, `permissionDecision "${verdict}"`);
  if (decision === 'approve' && event === 'PreToolUse') return printed('allow', 'decision "approve"');

  if (specific && specific.hookEventName !== event)
    return {
      ...printed('none', `hookEventName "${specific.hookEventName}" on ${event}, which is an error`),
      astray: true,
      stops: false,
    };
  if (misplaced) return printed('none', 'permissionDecision outside hookSpecificOutput, where it is ignored');
  if (decision) return printed('none', `decision "${decision}", which ${event} ignores`);
  return stops ? printed('none', '`continue: false`, which does not block the call') : null;
}

function invalid({ issues: [issue] }: z.ZodError, base: string[]): Said {
  return none(`Its JSON is ignored, because of ${[...base, ...(issue?.path ?? [])].join('.')}: ${issue?.message}.`);
}
