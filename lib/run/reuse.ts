import { isHookTest } from '../model/case.ts';
import { findSkill, type Plugin } from '../model/plugin.ts';
import type { Snapshot, Trial } from '../model/trial.ts';
import { evidenceObjects } from '../store/contents.ts';
import type { Pool } from '../store/pool.ts';
import { relativePath } from '../system/paths.ts';
import type { RunContext } from './context.ts';
import type { PlannedArm, PlannedCase } from './plan.ts';
import { changedPaths, type Staged } from './stage.ts';

/** The model behind an id can drift, so a trial is not reused for ever. */
export const REUSE_DAYS = 30;
/** Loaded into every session, whatever it does. */
const ALWAYS_LOADED = /^(\.claude-plugin|hooks|monitors|output-styles|workflows)\/|^(\.mcp|\.lsp|settings)\.json$/;

export interface Found {
  /** By repeat number. */
  trials: Map<number, Trial>;
  /** Why stored trials of this task no longer stand. */
  reason: string | null;
}

/** Whether the plugin can read its own files with no trace in a transcript. */
function isOpaque({ hooks, servers, skills, agents }: Plugin): boolean {
  return (
    hooks.length + servers.length > 0 ||
    skills.some((skill) => skill.readsUnseen) ||
    agents.some((agent) => agent.preloadedSkills.length > 0)
  );
}

/** The files and folders of the target that a case depends on, beyond what is always loaded. */
export function reachOf(
  { case: of, selection }: PlannedCase,
  plugin: Plugin,
  trials: Pick<Trial, 'opened'>[],
): string[] {
  if (isOpaque(plugin) || of.action.kind === 'hook-call') return ['.'];
  const quiet = of.action.kind === 'probe' || selection.some(({ expect }) => expect === 'quiet');
  const expected = [
    ...(of.action.kind === 'probe' ? [] : selection.flatMap(({ expect, skills }) => (expect === 'fire' ? skills : []))),
    ...(of.subject.kind === 'skill' && !quiet ? [of.subject.name] : []),
  ];
  const skills = expected.flatMap((name) => findSkill(plugin, name) ?? []);
  return [
    ...skills.map((skill) => relativePath(plugin.root, skill.dir ?? skill.file)),
    ...trials.flatMap(({ opened }) => opened),
  ];
}

/** The first file that differs between two versions of a target, and that a case with this reach could have seen. */
export function reachedChange(before: Snapshot, after: Snapshot, reach: string[]): string | undefined {
  return changedPaths(before, after).find(
    (path) =>
      ALWAYS_LOADED.test(path) ||
      before[path]?.head !== after[path]?.head ||
      reach.some((part) => part === '.' || path === part || path.startsWith(`${part}/`)),
  );
}

/** The stored trials of one arm that still stand. */
export function findReusable(
  slot: string,
  planned: PlannedCase,
  arm: PlannedArm,
  context: Pick<RunContext, 'pool' | 'options' | 'runId' | 'stagedOf'>,
): Found {
  const { pool, options, runId } = context;
  const ownOnly =
    options.reuse === 'fresh' || options.modelScript !== undefined || isHookTest(planned.case.action.kind);
  const stored = pool
    .trialsIn(slot)
    .filter((trial) => trial.failure === null && (trial.run_id === runId || !ownOnly))
    .sort((a, b) => (a.started_at < b.started_at ? 1 : -1));
  // The reach is that of all the trials together. Keeping only those that missed an edited skill would bias its rate.
  const staleness = arm.plugin
    ? stalenessFor(context.stagedOf(arm.plugin), reachOf(planned, arm.plugin, stored), pool)
    : () => null;
  const found: Found = { trials: new Map(), reason: null };
  for (const trial of stored) {
    if (found.trials.has(trial.repeat)) continue;
    const reason = staleness(trial) ?? expiry(trial, runId) ?? damage(trial, pool);
    if (reason) found.reason ??= reason;
    else found.trials.set(trial.repeat, trial);
  }
  return found;
}

function stalenessFor(staged: Staged, reach: string[], pool: Pool): (trial: Trial) => string | null {
  const reasons = new Map<string | null, string | null>([[staged.id, null]]);
  return ({ snapshot: id }) => {
    if (!reasons.has(id)) {
      const snapshot = id ? pool.getSnapshot(id) : null;
      const path = snapshot && reachedChange(snapshot, staged.snapshot, reach);
      reasons.set(id, snapshot ? (path ? `${path} changed` : null) : 'a stored file is damaged');
    }
    return reasons.get(id) ?? null;
  };
}

function expiry(trial: Trial, runId: string): string | null {
  const ageDays = (Date.now() - Date.parse(trial.started_at)) / 86_400_000;
  return ageDays > REUSE_DAYS && trial.run_id !== runId ? `the stored trials are over ${REUSE_DAYS} days old` : null;
}

function damage(trial: Trial, pool: Pool): string | null {
  return evidenceObjects(trial).every((hash) => pool.hasObject(hash)) ? null : 'a stored file is damaged';
}
