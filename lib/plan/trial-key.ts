import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Case, WorkspaceSpec } from '../model/case.ts';
import type { Memo } from '../model/last-seen.ts';
import { valueAt } from '../system/documents.ts';
import { isExecutable } from '../system/files.ts';
import { hashOf, hashValue } from '../system/hash.ts';
import type { PlannedArm, PlannedCase } from './experiment.ts';
import type { Lookup } from './reuse.ts';
import { fixtureContent, fixtureFiles } from '../workspace/workspace.ts';

/** Raise this when a change to how trials are run makes earlier ones unlike today's. */
const HARNESS = 1;

export interface Engine {
  claudeVersion: string | null;
  endpoint: string | null;
  /** The full id. */
  model: string;
  /** The model that answers for agent mocks, where the case has any. */
  mockModel?: string | null;
}

interface Task {
  action: unknown;
  workspace: ReturnType<typeof describeWorkspace>;
}

const described = new WeakMap<Case, Task>();

/** The task by content, with no absolute path, so that a store moved to another machine still matches. */
function describeTask(of: Case): Task {
  const { action, workspace } = of;
  const ownAction =
    action.kind === 'hook-call'
      ? { label: action.label, stdin: action.stdin, id: of.id }
      : {
          ...action,
          prompt: null,
          baselinePrompt: null,
          tools: null,
          historyFile: action.historyFile && hashOf(readFileSync(action.historyFile)),
        };
  const task = described.get(of) ?? { action: ownAction, workspace: describeWorkspace(workspace) };
  described.set(of, task);
  return task;
}

function describeWorkspace({ fixtures, readable, setup, ...layout }: WorkspaceSpec) {
  const folders = readable.map((from) => ({ from, to: basename(from) }));
  const files = [fixtures, folders].map((list) =>
    list
      .flatMap(fixtureFiles)
      .map((file) => [file.to, hashOf(fixtureContent(file)), 'from' in file && isExecutable(file.from)]),
  );
  return { ...layout, files, setup: setup && ('file' in setup ? hashOf(readFileSync(setup.file)) : setup.script) };
}

/** Equal for two cases that set the same task and grade it alike. */
export function caseFingerprint(of: Case): string {
  // Stored fingerprints lack this field, and would no longer match with it.
  const graders = of.graders.map((grader) => ({ ...grader, wholeAnswer: undefined }));
  return hashValue([describeTask(of), 'prompt' in of.action && of.action.prompt, graders, of.selection]);
}

/**
 * All that is known of a trial beforehand, except the target's files and the repeat number. Its hash names a slot of
 * the pool. Neither the arm's name nor the graders are in it, so `with` and `old` share a slot, and editing a grader
 * costs no trial.
 */
export function setupOf(planned: PlannedCase, arm: PlannedArm, engine: Engine, context: Lookup) {
  const { sandbox, allowDomains, disallowTools, isolateConfig, projectDir } = context.options;
  const { action, id } = planned.case;
  return {
    harness: HARNESS,
    // Two cases with one prompt must not share trials: a comparison takes its cases to be independent.
    case: id,
    task: describeTask(planned.case),
    prompt: arm.prompt,
    // A probe ends at the skills that it watches for.
    ...(action.kind === 'probe' ? { watched: planned.selection.flatMap(({ skills }) => skills) } : {}),
    agent: arm.agent,
    target: arm.plugin?.name ?? null,
    others: arm.others.map((plugin) => context.stagedOf(plugin).id),
    grants: planned.grants,
    removed: [disallowTools, action.kind === 'hook-call' ? [] : action.tools.removed],
    engine,
    settings: { sandbox, allowDomains, isolateConfig, projectDir, env: context.env },
  };
}

/** These are kept as they are, and shown. The others are hashes, since they may hold a secret. */
const SHOWN = ['the model', 'Claude Code'];

/** The parts of a set-up that a user would know by name, the likeliest cause of a change first. */
export function traitsOf(setup: ReturnType<typeof setupOf>): Memo['traits'] {
  const { engine, task } = setup;
  const fixtures = task.workspace.files.flat().map(([path, ...content]) => [`the fixture ${path}`, content]);
  const hashed = {
    'the endpoint': engine.endpoint,
    'the prompt': setup.prompt,
    ...Object.fromEntries(fixtures),
    'the set-up script': task.workspace.setup,
    'a mock': [valueAt(task.action, ['mocks']), engine.mockModel],
    'the tools granted': [setup.grants, setup.removed],
    'another loaded plugin': setup.others,
    'a variable or an isolation flag': setup.settings,
    'the way that Skill Lab runs trials': setup.harness,
  };
  return {
    'the model': engine.model,
    'Claude Code': engine.claudeVersion ?? '',
    ...Object.fromEntries(Object.entries(hashed).map(([name, value]) => [name, hashValue(value).slice(0, 12)])),
  };
}

/** Why two set-ups that are known to differ do so. */
export function changeBetween(before: Memo['traits'], after: Memo['traits']): string {
  const name = Object.keys({ ...after, ...before }).find((each) => before[each] !== after[each]);
  if (!name) return "the case's set-up changed";
  return SHOWN.includes(name) ? `${name} changed from ${before[name]} to ${after[name]}` : `${name} changed`;
}
