import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Case, WorkspaceSpec } from '../model/case.ts';
import { isExecutable } from '../system/files.ts';
import { hashOf, hashValue } from '../system/hash.ts';
import type { RunContext } from './context.ts';
import type { PlannedArm, PlannedCase } from './plan.ts';
import { fixtureContent, fixtureFiles } from './workspace.ts';

/** Raise this when a change to how trials are run makes earlier ones unlike today's. */
const HARNESS = 1;

export interface Engine {
  claudeVersion: string | null;
  endpoint: string | null;
  /** The full id. */
  model: string;
}

const described = new WeakMap<Case, unknown>();

/** The task by content, with no absolute path, so that a store moved to another machine still matches. */
function describeTask(of: Case): unknown {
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

function describeWorkspace({ fixtures, readable, setup, ...layout }: WorkspaceSpec): unknown {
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
  return hashValue([describeTask(of), 'prompt' in of.action && of.action.prompt, of.graders, of.selection]);
}

/**
 * Names all that is known of a trial beforehand, except the target's files and the repeat number. Neither the arm's
 * name nor the graders are in it, so `with` and `old` share a slot, and editing a grader costs no trial.
 */
export function slotOf(
  planned: PlannedCase,
  arm: PlannedArm,
  engine: Engine,
  context: Pick<RunContext, 'options' | 'env' | 'stagedOf'>,
): string {
  const { sandbox, allowDomains, disallowTools, isolateConfig, projectDir } = context.options;
  const { action, id } = planned.case;
  return hashValue({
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
  });
}
