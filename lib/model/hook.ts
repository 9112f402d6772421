import * as z from 'zod';

/** A direct call of a hook script. `{workspace}` is still to be replaced in `env`. */
export interface HookCall {
  kind: 'hook-call';
  /** As the test names it, for reports. */
  label: string;
  /** The shell command, as Claude Code would run it. */
  command: string;
  /** The event that the call stands for, where the test or the plugin says. */
  event: string | null;
  pluginRoot: string;
  stdin: string;
  env: Record<string, string>;
}

/** The call that the scripted model makes in a wired test. `{workspace}` is still to be replaced in `input`. */
export interface WiredCall {
  tool: string;
  input: Record<string, unknown>;
}

export const HOOK_EVENTS = `SessionStart Setup SessionEnd UserPromptSubmit UserPromptExpansion PreToolUse
  PermissionRequest PermissionDenied PostToolUse PostToolUseFailure PostToolBatch Notification MessageDisplay
  SubagentStart SubagentStop TaskCreated TaskCompleted Stop StopFailure TeammateIdle InstructionsLoaded ConfigChange
  CwdChanged DirectoryAdded FileChanged WorktreeCreate WorktreeRemove PreCompact PostCompact Elicitation
  ElicitationResult PreSkillShellCommand`.split(/\s+/);

/** In the order in which they prevail over one another. */
export const DECISIONS = ['deny', 'ask', 'allow', 'none'] as const;
export type HookDecision = (typeof DECISIONS)[number];

/** The events whose decision is known, each with the decisions that a hook can take on it. */
export const DECISIONS_BY_EVENT: Record<string, HookDecision[]> = {
  PreToolUse: ['deny', 'ask', 'allow', 'none'],
  PermissionRequest: ['deny', 'allow', 'none'],
  PostToolUse: ['deny', 'none'],
  PostToolUseFailure: ['deny', 'none'],
  UserPromptSubmit: ['deny', 'none'],
  Stop: ['deny', 'none'],
  SubagentStop: ['deny', 'none'],
  SessionStart: ['none'],
};

export type HookStream = 'stdout' | 'stderr';

export type JsonExpectation = { equals: unknown } | { contains: string } | { exists: boolean };

export type FileCheck =
  | { check: 'file-exists'; path: string; expected: boolean }
  | { check: 'file-contains'; path: string; substring: string; expected: boolean };

export type DecisionCheck = { check: 'decision'; event: string; decision: HookDecision };

export type DirectCheck =
  | { check: 'exit'; code: number }
  | { check: 'empty'; stream: HookStream; expected: boolean }
  | { check: 'contains'; stream: HookStream; substring: string; expected: boolean }
  | { check: 'regex'; stream: HookStream; pattern: string; flags: string; expected: boolean }
  | ({ check: 'json'; path: (string | number)[] } & JsonExpectation);

export type WiredCheck =
  | { check: 'tool-blocked' }
  | { check: 'tool-ran' }
  | { check: 'prompt-blocked' }
  | { check: 'hook-ran'; event: string; expected: boolean }
  | { check: 'model-sees'; substring: string; expected: boolean };

export type HookCheck = FileCheck | DecisionCheck | DirectCheck | WiredCheck;

export const hookOutputSchema = z.object({ exit: z.number().int(), stdout: z.string(), stderr: z.string() });
export type HookOutput = z.infer<typeof hookOutputSchema>;

/** What a wired test finds out. */
export const wiringSchema = z.object({
  /** Why Claude Code refused the whole plugin, if it did. */
  refused: z.string().nullable(),
  /** Each hook that fired, as Claude Code names it. */
  runs: z.array(hookOutputSchema.extend({ name: z.string(), exit: z.number().nullable() })),
  /** The object that holds the messages that reached the model; null if it was never called. */
  seen: z.string().nullable(),
  /** Events on which a `prompt` or `agent` hook asked the model, whose answer was only scripted. */
  asked_model: z.array(z.string()),
});
export type Wiring = z.infer<typeof wiringSchema>;
