import { posix } from 'node:path';
import { isHookTest } from '../model/actions.ts';
import { findAgent, findSkill, type Plugin } from '../model/plugin.ts';
import type { Failure, Snapshot, Trial } from '../model/trial.ts';
import { evidenceObjects } from '../store/contents.ts';
import type { Pool } from '../store/pool.ts';
import { relativePath } from '../system/paths.ts';
import { readDefinition } from '../target/header.ts';
import type { RunContext } from '../engine/lab.ts';
import type { PlannedArm, PlannedCase } from './experiment.ts';
import { changedPaths, type Staged } from '../workspace/stage.ts';
import { staleReason } from '../hosts/claude/stale.ts';

/** The model behind an id can drift, so a trial is not reused for ever. */
export const REUSE_DAYS = 30;
/** Loaded into every session, whatever it does. */
const ALWAYS_LOADED = /^(\.claude-plugin|hooks|monitors|output-styles|workflows)\/|^(\.mcp|\.lsp|settings)\.json$/;
/** The manifest's keys for the parts that load only when they are used. */
const LOADED_ON_USE = ['skills', 'agents', 'commands'];
const DAMAGED = 'a stored file is damaged';

/** What it takes to look for stored trials. A dry run has this much too. */
export interface Lookup extends Pick<RunContext, 'pool' | 'options' | 'runId' | 'env'> {
  stagedOf(plugin: Plugin): Pick<Staged, 'id' | 'snapshot'>;
}

export interface Found {
  /** Their ids, by repeat number. */
  trials: Map<number, string>;
  /** By repeat number, the failed attempts since the last one that finished. Trying again must not hide them. */
  failed: Map<number, Failure[]>;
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

/** Where the manifest keeps hooks, servers, output styles and the like. One that is empty today may not have been. */
function manifestPaths({ manifest }: Plugin): string[] {
  const text = JSON.stringify(Object.entries(manifest).filter(([key]) => !LOADED_ON_USE.includes(key)));
  return [...text.matchAll(/"(\.\/[^"]*)"/g)].map(([, path = '']) => posix.normalize(`${path}/.`));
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
  const within = (path: string): string => relativePath(plugin.root, path);
  const reach = new Set([
    ...manifestPaths(plugin),
    ...expected.flatMap((name) => findSkill(plugin, name) ?? []).map((skill) => within(skill.dir ?? skill.file)),
    ...trials.flatMap(({ opened }) => opened),
  ]);
  // A forked skill runs as the agent that it names, with no Agent call to show for it.
  const agents = plugin.skills
    .filter((skill) => plugin.agents.length > 0 && reach.has(within(skill.dir ?? skill.file)))
    .flatMap((skill) => findAgent(plugin, String(readDefinition(skill.file).fields.agent)) ?? []);
  return [...reach, ...agents.map(({ file }) => within(file))];
}

/** The first file that differs between two versions of a target, and that a case with this reach could have seen. */
export function reachedChange(before: Snapshot, after: Snapshot, reach: string[]): string | undefined {
  // On macOS and Windows a file opens under any case of its name.
  const parts = reach.map((part) => `${part.toLowerCase()}/`);
  return changedPaths(before, after).find(
    (path) =>
      ALWAYS_LOADED.test(path) ||
      before[path]?.head !== after[path]?.head ||
      parts.some((part) => part === './' || `${path.toLowerCase()}/`.startsWith(part)),
  );
}

/** The stored trials of one arm that still stand. */
export function findReusable(slot: string, planned: PlannedCase, arm: PlannedArm, lookup: Lookup): Found {
  const { pool, options, runId } = lookup;
  const ownOnly =
    options.reuse === 'fresh' || options.modelScript !== undefined || isHookTest(planned.case.action.kind);
  const isOwn = (trial: Trial): boolean => trial.run_id === runId;
  const damagedBefore = pool.damaged.size;
  const all = pool.trialsIn(slot).filter((trial) => isOwn(trial) || !ownOnly);
  const found: Found = {
    trials: new Map(),
    failed: new Map(),
    reason: pool.damaged.size > damagedBefore ? DAMAGED : null,
  };
  if (all.length === 0) return found;
  // The reach is that of all the trials together. Keeping only those that missed an edited skill would bias its rate.
  const staleness = arm.plugin
    ? stalenessFor(lookup.stagedOf(arm.plugin), reachOf(planned, arm.plugin, all), pool)
    : () => null;
  const outdated = (trial: Trial): string | null =>
    staleReason(trial, {
      read: (hash) => pool.getObject(hash),
      rules: planned.grants.rules,
      hasVariables: Object.keys(lookup.env).length > 0,
      hidden: planned.case.target ? [planned.case.target.root] : [],
    });
  const order = (trial: Trial): string => `${Number(isOwn(trial))} ${trial.started_at}`;
  for (const trial of all.toSorted((a, b) => (order(a) < order(b) ? -1 : 1))) {
    const attempts = trial.failure && !staleness(trial) ? [...(trial.earlier_attempts ?? []), trial.failure] : [];
    found.failed.set(
      trial.repeat,
      attempts.filter(({ kind }) => kind !== 'not-run'),
    );
  }
  const candidates = all.filter(({ failure }) => !failure).sort((a, b) => (order(a) < order(b) ? 1 : -1));
  for (const trial of candidates) {
    if (found.trials.has(trial.repeat)) continue;
    const reason =
      staleness(trial) ?? (isOwn(trial) ? null : unfitness(trial, planned)) ?? damage(trial, pool) ?? outdated(trial);
    if (reason) found.reason ??= reason;
    else found.trials.set(trial.repeat, trial.id);
  }
  return found;
}

function stalenessFor(
  staged: Pick<Staged, 'id' | 'snapshot'>,
  reach: string[],
  pool: Pool,
): (trial: Trial) => string | null {
  const reasons = new Map<string | null, string | null>([[staged.id, null]]);
  return ({ snapshot: id }) => {
    if (!reasons.has(id)) {
      const snapshot = id ? pool.getSnapshot(id) : null;
      const path = snapshot && reachedChange(snapshot, staged.snapshot, reach);
      reasons.set(id, snapshot ? (path ? `${path} changed` : null) : DAMAGED);
    }
    return reasons.get(id) ?? null;
  };
}

/** Why a trial of another run cannot stand for one made today, though its inputs were the same. */
function unfitness({ started_at, escapes, duration_ms }: Trial, { settings }: PlannedCase): string | null {
  if (Date.now() - Date.parse(started_at) > REUSE_DAYS * 86_400_000)
    return `the stored trials are over ${REUSE_DAYS} days old`;
  // What it found outside its workspace is in no snapshot.
  if (escapes.length > 0) return 'a stored trial reached outside its workspace';
  const { timeoutSeconds } = settings;
  return duration_ms > timeoutSeconds * 1000 ? `a stored trial took longer than today's ${timeoutSeconds} s` : null;
}

function damage(trial: Trial, pool: Pool): string | null {
  return evidenceObjects(trial).every((hash) => pool.hasObject(hash)) ? null : DAMAGED;
}
