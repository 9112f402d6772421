// A stored trial is found by the hash of its key, so any change here makes every user pay again. Each field is written
// out for that reason. A new one must be undefined wherever it is not used.

import { basename } from 'node:path';
import { isProbe } from '../model/actions.ts';
import { type Case, type Conversation, ownId, type WorkspaceSpec } from '../model/case.ts';
import { type PlannedArm, type PlannedCase, pluginsOf } from '../model/experiment.ts';
import { unlessUsual } from '../model/host.ts';
import type { MockServer, MockTool } from '../model/mock.ts';
import { cached } from '../system/cached.ts';
import { isExecutable } from '../system/files.ts';
import { hashOfFile, hashValue } from '../system/hash.ts';
import { optionPaths, optionValues } from '../target/user-config.ts';
import { fixtureFiles, fixtureHash } from '../workspace/workspace.ts';
import { hashContent, hashPackages } from './contents.ts';
import type { Lookup } from './lookup.ts';

/** What answers a trial. */
export interface HostAndModel {
  host: string;
  /** Null, with the two below, for a hook test. */
  version: string | null;
  endpoint: string | null;
  /** The full id. */
  model: string | null;
  /** The model that answers for agent mocks, where the case has any. */
  mockModel: string | null;
}

export type TrialKey = ReturnType<typeof trialKey>;

/**
 * All that is known of a trial beforehand, except the target's files and the repeat number. Neither the arm's name nor
 * the graders are in it, so `with` and `old` share a key, and editing a grader costs no trial.
 */
export function trialKey(planned: PlannedCase, arm: PlannedArm, hostAndModel: HostAndModel, lookup: Lookup) {
  const { isolation } = lookup;
  const { case: testCase, grants } = planned;
  const { action } = testCase;
  const pluginOptions = pluginsOf(arm).flatMap((each) => Object.entries(optionValues(each, isolation.pluginOptions)));
  return {
    // Raised whenever a trial would meet something other than it did.
    harness: 4,
    case: ownIdOf(testCase),
    cacheNamespace: planned.cacheNamespace,
    task: describeTask(testCase),
    prompt: arm.prompt,
    // A probe ends at the skills that it watches for.
    watched: isProbe(action.kind) ? planned.selection.flatMap(({ skills }) => skills) : undefined,
    agent: arm.agent,
    target: arm.plugin?.name ?? null,
    lacks: arm.plugin?.lacks?.name,
    others: arm.others.map((other) => [lookup.snapshotOf(other).id, hashPackages(other, lookup)]),
    grants: {
      offered: grants.offered,
      rules: grants.rules,
      usual: grants.usual,
    },
    removed: [isolation.disallowTools, 'tools' in action ? action.tools.removed : []],
    engine: {
      host: unlessUsual(hostAndModel.host),
      claudeVersion: hostAndModel.version,
      endpoint: hostAndModel.endpoint,
      model: hostAndModel.model ?? '',
      modelSettings: hostAndModel.model === null ? undefined : lookup.account.modelSettings,
      effort: planned.settings.effort ?? undefined,
      mockModel: hostAndModel.mockModel,
    },
    settings: {
      sandbox: isolation.sandbox,
      allowDomains: isolation.allowDomains,
      allowSockets: isolation.allowSockets,
      pluginOptions: arm.plugin || arm.others.length > 0 ? pluginOptions : undefined,
      optionFiles: pluginsOf(arm)
        .flatMap((each) => optionPaths(each, isolation.pluginOptions))
        .map((path) => hashContent(path, lookup)),
      isolateConfig: isolation.isolateConfig,
      projectDir: isolation.projectDir,
      env: isolation.variables,
    },
  };
}

/** Equal for two cases that set the same task and grade it alike. */
export function caseFingerprint(testCase: Case): string {
  // Stored fingerprints lack this field, and would no longer match with it.
  const graders = testCase.graders.map((grader) => ({ ...grader, wholeAnswer: undefined }));
  return hashValue([
    describeTask(testCase),
    'prompt' in testCase.action && testCase.action.prompt,
    graders,
    testCase.selection,
  ]);
}

export function ownIdOf({ id, target, format }: Case): string {
  return ownId(id, target?.name ?? null, format);
}

const described = new WeakMap<
  Case,
  { action: ReturnType<typeof describeAction>; workspace: ReturnType<typeof describeWorkspace> }
>();

/** The task by content, with no absolute path, so that a store moved to another machine still matches. */
function describeTask(testCase: Case) {
  return cached(described, testCase, () => ({
    action: describeAction(testCase),
    workspace: describeWorkspace(testCase.workspace),
  }));
}

function describeAction(testCase: Case) {
  const { action } = testCase;
  if (action.kind === 'hook-call') return { label: action.label, stdin: action.stdin, id: ownIdOf(testCase) };
  // The type makes whoever adds a field to a conversation decide on it here.
  return {
    kind: action.kind,
    call: action.call,
    delegateTo: action.delegateTo,
    // The key has these as the arm gets them.
    prompt: null,
    baselinePrompt: null,
    tools: null,
    agent: action.agent,
    turns: action.turns,
    answers: action.answers,
    maxTurns: action.maxTurns,
    appendSystemPrompt: action.appendSystemPrompt,
    historyFile: action.historyFile && hashOfFile(action.historyFile),
    env: action.env,
    mocks: action.mocks.map(describeMock),
    realServers: action.realServers,
  } satisfies Record<keyof Conversation, unknown>;
}

function describeMock({ name, id, shadows, tools }: MockServer): Record<keyof MockServer, unknown> {
  const describeTool = (tool: MockTool): Record<keyof MockTool, unknown> => {
    const { description, inputSchema, expect, body, files, responder } = tool;
    return { name: tool.name, description, inputSchema, expect, body, files, responder };
  };
  return { name, id, shadows, tools: tools.map(describeTool) };
}

function describeWorkspace({ cwd, git, folders, notOutput, fixtures, readable, setup }: WorkspaceSpec) {
  const files = [fixtures, readable.map((from) => ({ from, to: basename(from) }))].map((list) =>
    list.flatMap(fixtureFiles).map((file) => [file.to, fixtureHash(file), 'from' in file && isExecutable(file.from)]),
  );
  const script = setup && ('file' in setup ? hashOfFile(setup.file) : setup.script);
  return { cwd, git, folders, notOutput, files, setup: script } satisfies Record<
    Exclude<keyof WorkspaceSpec, 'fixtures' | 'readable'> | 'files',
    unknown
  >;
}
