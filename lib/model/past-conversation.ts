// A conversation that a user held with a host, as plain data. Times are in milliseconds since the epoch.

/** One sight of a file, or one change to it. */
export interface FileEvent {
  /** Absolute. */
  path: string;
  at: number;
  kind: 'read' | 'changed' | 'created';
  /** Its whole content when it was read, or before it was changed. Text has LF line endings. Null if not recorded. */
  content: string | Buffer | null;
  /** For a change, the one passage that it replaced. */
  edit?: { before: string; after: string };
}

export interface ShellCommand {
  command: string;
  cwd: string;
  endedAt: number;
}

/** One message of the user's, and all that followed from it. */
export interface PastTurn {
  text: string;
  at: number;
  model: string | null;
  /** How many times the model replied. */
  steps: number;
  /** `topic` is the question's short heading. */
  answers: { question: string; topic: string | null; answer: string }[];
  /** `dir` is null for a skill without a folder of its own. */
  skills: { name: string; typed: boolean; dir: string | null }[];
  tools: string[];
  commands: ShellCommand[];
  files: FileEvent[];
  /** Sentences on what happened here that no case can repeat. */
  gaps: string[];
}

export interface PastConversation {
  id: string;
  file: string;
  /** The folder in which it began. */
  cwd: string;
  /** Where the host keeps its copies of installed plugins. */
  installedPlugins: string;
  /** Without those that were rewound, and those that asked for a capture. */
  turns: PastTurn[];
}
