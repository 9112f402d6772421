import type { Grader } from './grader.ts';
import type { HookCall, WiredCall } from './hook.ts';
import type { UnknownKey } from './key-table.ts';
import type { MockServer } from './mock.ts';
import type { Plugin } from './plugin.ts';
import type { Problem } from './problem.ts';

/** What a format with no grants of its own gets. */
export const DEFAULT_TOOLS = ['Read', 'Glob', 'Grep', 'Skill', 'Agent', 'Write', 'Edit', 'Bash'];

export interface ToolRequest {
  /** What the model is offered: all that the host usually offers, the format's own few, or what the author listed. */
  set: 'usual' | 'format' | 'listed';
  /** Granted by the format itself. Entries are tool names or permission rules such as `Bash(git *)`. */
  granted: string[];
  /** Asked for by the case. Some need trust, and some `--allow-tools`. */
  wanted: string[];
  removed: string[];
}

export interface Conversation {
  /**
   * A probe stops at the model's first choice of a skill, so that no skill runs. A wired hook test talks to a scripted
   * model of our own.
   */
  kind: 'conversation' | 'probe' | 'wired-hook';
  /** The tool call of a wired hook test. */
  call?: WiredCall;
  /** The target's agent to which Claude must hand the work. */
  delegateTo?: string;
  /** `{workspace}` is replaced as the trial starts. */
  prompt: string;
  /** Put before the prompt in the `without` arm. */
  baselinePrompt: string | null;
  /** The target's agent to run as. */
  agent: string | null;
  /** Further user messages, one after each reply. */
  turns: string[];
  /** From (part of) a question to its answer. */
  answers: Record<string, string>;
  maxTurns: number | null;
  appendSystemPrompt: string | null;
  /** A Claude Code session file to resume. */
  historyFile: string | null;
  env: Record<string, string>;
  tools: ToolRequest;
  mocks: MockServer[];
  /** Whether the plugins' MCP servers start, where no mock replaces them. */
  realServers: boolean;
}

export type Action = Conversation | HookCall;

/** A file or folder to copy, or text to write, at `to`, which is relative to the working directory. */
export type Fixture = { to: string; from: string; without?: string[] } | { to: string; content: string };

/** Runs under bash, as the user, in the working directory, after the fixtures are in place. */
export type Setup = SetupFile | { script: string };

export interface SetupFile {
  file: string;
  /** Where a staged script came from, and the state of its case's folder at that time. */
  original?: { file: string; folder: string; stamp: string; stagedIn: string };
}

export interface WorkspaceSpec {
  /** The working directory, relative to the workspace. */
  cwd: 'work' | '.';
  /**
   * The repository as the set-up script finds it. `seeded` has one commit, holding a README, and `committed` one
   * holding the fixtures. `above` is empty, and holds the working directory as a subfolder.
   */
  git: 'seeded' | 'committed' | 'empty' | 'above' | 'none';
  /** Folders to create in the workspace, by the variable that names each to the trial. */
  folders: Record<string, string>;
  /** Paths in the workspace that are kept, but never presented as output. */
  notOutput: string[];
  fixtures: Fixture[];
  /** Folders of which the trial may read a copy. */
  readable: string[];
  setup: Setup | null;
}

/** A case fails, whatever its score, when one of its rules is broken. */
export interface SelectionRule {
  expect: 'fire' | 'quiet';
  /** Any one of these counts. Empty means any skill of the target. */
  skills: string[];
}

export interface Subject {
  kind: 'skill' | 'agent' | 'hook' | 'plugin';
  name: string;
}

/** The format's defaults, or the case's own values. A flag wins over them. */
export interface CaseSettings {
  runs: number;
  threshold: number;
  /** Below the threshold is FAIL, never PARTIAL. */
  allOrNothing: boolean;
  /** Whether a `without` arm runs. */
  baseline: boolean;
  model: string;
  /** Null leaves it to the host. */
  effort: string | null;
  judgeModel: string;
  votes: number;
  timeoutSeconds: number;
}

export const DEFAULT_SETTINGS: CaseSettings = {
  runs: 3,
  threshold: 0.8,
  allOrNothing: false,
  baseline: true,
  model: 'sonnet',
  effort: null,
  judgeModel: 'sonnet',
  votes: 1,
  timeoutSeconds: 1200,
};

/** One prompt with its graders. Every format's reader gives this, so no later stage asks which format it was. */
export interface Case {
  /** Unique within a run, and the same wherever the command is run from. */
  id: string;
  name: string;
  title: string;
  /** A label for reports and filters. */
  format: string;
  file: string;
  /** Background for the judge and the reader, never for the model under test. */
  scenario: string | null;
  tags: string[];
  language: string | null;
  split: 'train' | 'validation' | 'held-out' | null;
  /** Cases with the same group are translations or paraphrases of one task, and count once. */
  group: string | null;
  /** Null where no plugin or skill was found for it. */
  target: Plugin | null;
  /** Plugins that load with the target, and are absent from the baseline as it is. */
  companions: Plugin[];
  subject: Subject;
  action: Action;
  workspace: WorkspaceSpec;
  graders: Grader[];
  selection: SelectionRule[];
  settings: CaseSettings;
  /** Where to write the latest result as Markdown. */
  resultFile: string | null;
  reviewPoints: string[];
  /** Why it cannot run, though it loads. */
  skip: Problem | null;
  warnings: Problem[];
  /** While it has any, it cannot pass. */
  unknownKeys?: UnknownKey[];
}

export function conversation(fields: Partial<Conversation> & Pick<Conversation, 'prompt'>): Conversation {
  return {
    kind: 'conversation',
    baselinePrompt: null,
    agent: null,
    turns: [],
    answers: {},
    maxTurns: null,
    appendSystemPrompt: null,
    historyFile: null,
    env: {},
    tools: { set: 'usual', granted: DEFAULT_TOOLS, wanted: [], removed: [] },
    mocks: [],
    realServers: true,
    ...fields,
  };
}

export function workspaceSpec(fields: Partial<WorkspaceSpec> = {}): WorkspaceSpec {
  return { cwd: '.', git: 'empty', folders: {}, notOutput: [], fixtures: [], readable: [], setup: null, ...fields };
}

type Essential = 'id' | 'name' | 'format' | 'file' | 'target' | 'subject' | 'action' | 'graders';

export function makeCase(fields: Partial<Case> & Pick<Case, Essential>): Case {
  return {
    title: fields.name,
    companions: [],
    scenario: null,
    tags: [],
    language: null,
    split: null,
    group: null,
    workspace: workspaceSpec(),
    selection: [],
    settings: DEFAULT_SETTINGS,
    resultFile: null,
    reviewPoints: [],
    skip: null,
    warnings: [],
    ...fields,
  };
}

/**
 * A case's id when its target is loaded alone. Two plugins may each have an `evals/smoke`, and a run of both puts the
 * plugin's name before each. What is kept between runs goes by this id, so that it does not depend on which others run.
 */
export function ownId(id: string, target: string | null, format: string): string {
  const prefix = idPrefix(target, format);
  return id.startsWith(prefix) ? id.slice(prefix.length) : id;
}

export function idPrefix(target: string | null, format: string): string {
  return `${target ?? format}:`;
}

export function promptOf(each: Case): string {
  return each.action.kind === 'hook-call' ? each.action.stdin : each.action.prompt;
}

/** The tag that tells a generated test from one that a person has written or checked. */
export const MODEL_WRITTEN = 'model-written';
/** The tag that gives a case this `split`, in a format that has no key for it. */
export const HELD_OUT = 'held-out';
