import type { ModelReply, Question } from '../llm/ask.ts';
import type { ResponderContext } from '../llm/mocks/responder.ts';
import type { Conversation } from '../model/case.ts';
import type { Isolation, PlannedArm, PlannedCase } from '../model/experiment.ts';
import type { Plugin } from '../model/plugin.ts';
import type { Problem } from '../model/problem.ts';
import type { Transcript } from '../model/transcript.ts';
import type { HostResult } from '../model/trial.ts';
import type { Env } from '../system/process.ts';
import type { Secrets } from '../system/redactor.ts';
import type { Installed } from '../workspace/stage.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** By name. Each gives what it found, or null if it has nothing to say here, or throws a UserError. */
export type Checks = Record<string, () => Promise<string | null>>;

/** An agent program that runs trials. Nothing outside a host's own folder knows its flags, stream, login or sandbox. */
export interface Host {
  /** Stored with its trials, to say who can read their streams. */
  id: string;
  /** Folders that it keeps in a trial's workspace, which are none of the trial's work. */
  workspaceFolders: string[];
  /** Reads files and variables only, so a dry run may call it. */
  account(): Account;
  /** The full id that an alias probably has, for a dry run. */
  guessModel(model: string): string;
  /** What a plan calls a model that a suite names. Absent where that is the name itself. */
  modelName?(model: string): string;
  /** Its version as far as its files tell, for a dry run; null if they do not. */
  guessVersion(): string | null;
  /** What a case needs that this host lacks, as a sentence; null if it can run. Absent where it can run every case. */
  lacks?(planned: PlannedCase): string | null;
  /** The levels of effort that it knows. Absent where it takes any. */
  efforts?: string[];
  /** Set where a plugin's `userConfig` means nothing to it. */
  ignoresPluginOptions?: true;
  /** Set where it may tell the model no more of a skill than its name. */
  mayOmitDescriptions?: true;
  /** Warnings of the parts of the plugins that it does not load. */
  leavesOut?(cases: readonly PlannedCase[]): Problem[];
  /**
   * Why a shell cannot be confined here; null if it can. Without `mayStart` it starts no program. Where trials that are
   * `paid` for depend on the answer, the host itself is made to run a command, for free.
   */
  sandboxProblem(request: { mayStart: boolean; paid: boolean; signal: AbortSignal }): Promise<Problem | null>;
  /** What `doctor` checks, in order. `tools` checks the programs that every host's trials need. */
  checks(newFolder: () => string, tools: Checks): Checks;
  connect(context: ConnectContext): Promise<Connection>;
}

/** How the model is reached, and who pays. */
export interface Account {
  payer: string;
  /** Present where the judge runs on another host. */
  judgePayer?: string;
  /** Trials from different endpoints are never reused for each other. */
  endpoint: string;
  /** The user's settings that choose or change a model, such as the one behind a subagent's alias. */
  modelSettings?: Record<string, unknown>;
  /** The user's own level of effort, where the host's choice of model is theirs too. */
  effort?: string;
  /** Credentials that must reach no store or report, by a name for each. */
  secrets: Secrets;
  /** The user's own files of this host, which no trial may read. */
  privatePaths: string[];
}

export interface ConnectContext {
  /** False where the run has only hook tests, which need no login. */
  needsModel: boolean;
  callerEnv: Env;
  newFolder(): string;
  /** Gives a copy of a plugin below a folder. */
  install(plugin: Plugin, folder: string): Installed;
  signal: AbortSignal;
}

/** A host that is ready for work. Only `run` and `ask` cost money. */
export interface Connection {
  /** The host's version, and the full id of a model. */
  identify(model: string): Promise<{ version: string; model: string }>;
  /** Its version, learnt without a session; null if it is missing. */
  version(): Promise<string | null>;
  /** What is wrong with an arm as the host loads it; null if nothing is. */
  checkLoads(planned: PlannedCase, arm: PlannedArm): Promise<string | null>;
  /** The skills that a probe's model is told of, each with its description as sent; null if that cannot be learnt. */
  listing(
    request: Pick<TrialRequest, 'planned' | 'arm' | 'model' | 'isolation'>,
  ): Promise<Record<string, string> | null>;
  /**
   * All that it sends a model when it starts with these plugins, less the date and its own ids; null if that cannot be
   * learnt. It must open their files as a trial does, and run none of their code.
   */
  presented(request: {
    planned: PlannedCase;
    model: string;
    folder: string;
    copies: Installed[];
  }): Promise<string | null>;
  /** Whether planted reads were recorded, when made as an arm's code would make them. True where it can run none. */
  recordsReads(planned: PlannedCase, arm: PlannedArm, isolation: Isolation): Promise<boolean>;
  run(request: TrialRequest): Promise<SessionResult>;
  ask(question: Question, onRateLimit: () => void): Promise<ModelReply>;
  /** Whether a subscription has passed into paid extra usage. Absent where the host never says so. */
  isOnExtraUsage?(): boolean;
  /** What the user should know of this machine and account, as far as it has been learnt. */
  warnings(cases: readonly PlannedCase[]): Problem[];
  close(): Promise<void>;
}

export interface SessionResult extends HostResult {
  /** Set where a command may have run that the transcript shows as another tool's call. */
  ranCode?: boolean;
  /** By the clock of the trial's files, a time before which only the host can have opened a plugin's. */
  codeFromMs?: number;
  /** How long it was held back before it started, which is no part of its time. */
  waitedMs?: number;
}

/** One session to be held, in a workspace that has been laid out. */
export interface TrialRequest {
  planned: PlannedCase;
  action: Conversation;
  arm: PlannedArm;
  /** The full id. */
  model: string;
  workspace: Workspace;
  /** This trial's own copies. */
  target: Installed | null;
  others: Installed[];
  isolation: Isolation;
  /** Answers for agent mocks. */
  askForMock: ResponderContext['ask'];
  /** Takes each line of the raw stream, to be stored. */
  onLine(line: string): void;
  /** Stores a text, and gives its object. */
  keep(text: string): string;
  onRateLimit(): void;
  signal: AbortSignal;
}

/** What a stored stream says. */
export interface StreamContent {
  transcript: Transcript;
  /** Where the trial's copies of its plugins, and their data, stood. */
  pluginDirs: string[];
  dataDirs: string[];
}
