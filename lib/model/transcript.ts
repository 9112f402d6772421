/**
 * `blocked` is the doing of a target's hook, and `denied` that of our own permissions. `stopped` is a call at which we
 * ended the trial, or one that never got a result.
 */
export type Outcome = 'ok' | 'error' | 'blocked' | 'denied' | 'stopped';

/** What a call does, whatever the host calls its tool. */
export type Role = 'skill' | 'agent' | 'shell' | 'read' | 'write' | 'question' | 'other';

export interface ToolCall {
  kind: 'tool';
  id: string;
  /** The name by which suites know the tool. */
  name: string;
  role: Role;
  /** The file or folder that it reads or writes, as the model gave it. */
  path?: string;
  input: Record<string, unknown>;
  output: string;
  outcome: Outcome;
  /** Hosts that the sandbox refused. */
  blockedHosts: string[];
  /** Set where a deny rule refused it: one of ours, or one of a managed policy. */
  deniedByRule?: true;
  /** Set where it only names what the shell command before it read. It counts for graders, and is no further step. */
  partOfCommand?: true;
  /** Its output also holds files of a plugin, which the same command read. */
  showsPlugin?: true;
  /** The subagent that made the call. */
  agent: string | null;
}

export interface Message {
  kind: 'user' | 'assistant';
  text: string;
  agent: string | null;
  /** It goes on from the message before, which the limit on output tokens cut off, perhaps within a word. */
  continues?: true;
  /** A note to the user between tool calls, which the API gives in summary. */
  summary?: true;
}

export interface HookRun {
  kind: 'hook';
  event: string;
  name: string;
  exit: number | null;
  stdout: string;
  stderr: string;
}

export type Step = (Message & { kind: 'user' }) | (Message & { kind: 'assistant' }) | ToolCall | HookRun;

/** What happened in a trial, in order. It is read from the stored stream whenever it is needed. */
export type Transcript = Step[];

export function toolCalls(transcript: Transcript): ToolCall[] {
  return transcript.filter((step) => step.kind === 'tool');
}

export function hookRuns(transcript: Transcript): HookRun[] {
  return transcript.filter((step) => step.kind === 'hook');
}

/** A shell exits with 126 or 127 when it cannot run the hook's command at all. */
export function started({ exit }: Pick<HookRun, 'exit'>): boolean {
  return exit !== 126 && exit !== 127;
}

/** Makes one message of a message that ran out of tokens and its continuation. */
export function joinContinued(transcript: Transcript): Transcript {
  const joined: Transcript = [];
  for (const step of transcript) {
    const before = joined.at(-1);
    const mayGoOn = before?.kind === 'assistant' && !before.summary;
    if (step.kind === 'assistant' && step.continues && mayGoOn && before.agent === step.agent)
      joined[joined.length - 1] = { ...before, text: before.text + step.text };
    else joined.push(step);
  }
  return joined;
}
