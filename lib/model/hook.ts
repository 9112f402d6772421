import * as z from 'zod';

/** A direct call of a hook script. `{workspace}` is still to be replaced in `env`. */
export interface HookCall {
  kind: 'hook-call';
  /** As the test names it, for reports. */
  label: string;
  /** The shell command, as Claude Code would run it. */
  command: string;
  pluginRoot: string;
  stdin: string;
  env: Record<string, string>;
}

export type HookStream = 'stdout' | 'stderr';

export type HookCheck =
  | { check: 'exit'; code: number }
  | { check: 'empty'; stream: HookStream }
  | { check: 'contains'; stream: HookStream; text: string; expected: boolean }
  | { check: 'regex'; stream: HookStream; pattern: string; flags: string }
  | { check: 'file-exists'; path: string; expected: boolean }
  | { check: 'file-contains'; path: string; text: string; expected: boolean };

export const hookOutputSchema = z.object({ exit: z.number().int(), stdout: z.string(), stderr: z.string() });
export type HookOutput = z.infer<typeof hookOutputSchema>;
