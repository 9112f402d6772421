// A conversation that a user held with a host, whatever its format. Times are in milliseconds since the epoch.
// What may be large is a function, which reads it from the history again.

/** One sight of a file, or one change to it. */
export interface FileEvent {
  /** Absolute. */
  path: string;
  at: number;
  kind: 'read' | 'changed' | 'created';
  /** Its whole content when it was read, or before it was changed. Text has LF line endings. Null if not recorded. */
  content: () => string | Buffer | null;
  /** For a change, the one passage that it replaced. */
  edit?: { before: string; after: string };
}

export interface ShellCommand {
  command: string;
  cwd: string;
  endedAt: number;
}

/** What a search or a command printed, which may name files. */
export interface Listing {
  command: string;
  cwd: string;
  text: () => string;
}

export interface SkillLoad {
  id: string;
  name: string;
  /** `preloaded` is by an agent's `skills:`. */
  how: 'typed' | 'chosen' | 'preloaded';
  /** Null for a skill without a folder of its own. */
  dir: string | null;
}

/** One message of the user's, and all that followed from it. */
export interface PastTurn {
  /** The same in a copy of the conversation. */
  id: string;
  text: string;
  at: number;
  /** Whether a program sent it, and not a person. */
  scripted: boolean;
  interrupted: boolean;
  model: string | null;
  /** How many times the model replied. */
  steps: number;
  /** `topic` is the question's short heading. */
  answers: { question: string; topic: string | null; answer: string }[];
  skills: SkillLoad[];
  tools: string[];
  commands: ShellCommand[];
  listings: Listing[];
  files: FileEvent[];
  /** The project's instructions that the host loaded, which hold for later turns too. */
  instructions: FileEvent[];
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
  /** Where it keeps the user's own skills. */
  personalSkills: string;
  /** Without those that were rewound, and those that asked for a capture. */
  turns: PastTurn[];
  allTurns: PastTurn[];
}

/** The conversations that a host has kept, of every folder. */
export interface History {
  folder: string;
  /** The one that is going on, then the latest first. */
  files: string[];
  isLive(file: string): boolean;
  /** A `brief` one has its turns and their skills, and not what other tools did. */
  read(file: string, options?: { brief?: boolean }): PastConversation;
}
