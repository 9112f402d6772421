// Which files of a target a case is known to have seen, and which of its trials may have seen more.

import { posix } from 'node:path';
import { isHookTest, isProbe } from '../model/actions.ts';
import type { PlannedArm, PlannedCase } from '../model/experiment.ts';
import { findAgent, findSkill, type Plugin } from '../model/plugin.ts';
import type { Snapshot, Trial } from '../model/trial.ts';
import { relativePath } from '../system/paths.ts';
import { readDefinition } from '../target/header.ts';
import { changedPaths } from '../workspace/stage.ts';

/** Loaded into every session, whatever it does. */
const ALWAYS_LOADED = /^(\.claude-plugin|hooks|monitors|output-styles|workflows)\/|^(\.mcp|\.lsp|settings)\.json$/;
/** The manifest's keys for the parts that load only when they are used. */
const LOADED_ON_USE = ['skills', 'agents', 'commands'];
const EVERYTHING = '.';

/** Whether any session of an arm can read the target's files with no trace in its transcript. */
export function isOpaque({ plugin, others }: PlannedArm): boolean {
  return (
    plugin !== null &&
    ([plugin, ...others].some(({ hooks, servers }) => hooks.length + servers.length > 0) ||
      plugin.skills.some((skill) => skill.readsUnseen) ||
      plugin.agents.some((agent) => agent.preloadedSkills.length > 0))
  );
}

/** Whether a trial may have read files beyond its case's reach. */
export function leavesDoubt({ opened }: Trial, arm: PlannedArm): boolean {
  return opened.includes(EVERYTHING) || isOpaque(arm);
}

/** Where the manifest keeps hooks, servers, output styles and the like. One that is empty today may not have been. */
function manifestPaths({ manifest }: Plugin): string[] {
  const text = JSON.stringify(Object.entries(manifest).filter(([key]) => !LOADED_ON_USE.includes(key)));
  return [...text.matchAll(/"(\.\/[^"]*)"/g)].map(([, path = '']) => posix.normalize(`${path}/.`));
}

/** The files and folders of the target that a case is sure to depend on, beyond what is always loaded. */
export function reachOf({ case: testCase, selection }: PlannedCase, plugin: Plugin, trials: Trial[]): string[] {
  const { action, subject } = testCase;
  if (isHookTest(action.kind)) return [EVERYTHING];
  const quiet = isProbe(action.kind) || selection.some(({ expect }) => expect === 'quiet');
  const expected = [
    ...(isProbe(action.kind) ? [] : selection.flatMap(({ expect, skills }) => (expect === 'fire' ? skills : []))),
    ...(subject.kind === 'skill' && !quiet ? [subject.name] : []),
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

/** The first file that differs between two versions of a target, and that lies within a case's reach. */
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
