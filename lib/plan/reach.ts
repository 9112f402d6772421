// Which files of a target a case could have seen, and so which edits cost its trials.

import { posix } from 'node:path';
import { isHookTest, isProbe } from '../model/actions.ts';
import type { PlannedCase } from '../model/experiment.ts';
import type { Plugin } from '../model/plugin.ts';
import { findAgent, findSkill } from '../model/plugin.ts';
import type { Snapshot, Trial } from '../model/trial.ts';
import { relativePath } from '../system/paths.ts';
import { readDefinition } from '../target/header.ts';
import { changedPaths } from '../workspace/stage.ts';

/** Loaded into every session, whatever it does. */
const ALWAYS_LOADED = /^(\.claude-plugin|hooks|monitors|output-styles|workflows)\/|^(\.mcp|\.lsp|settings)\.json$/;
/** The manifest's keys for the parts that load only when they are used. */
const LOADED_ON_USE = ['skills', 'agents', 'commands'];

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
  { case: testCase, selection }: PlannedCase,
  plugin: Plugin,
  trials: Pick<Trial, 'opened'>[],
): string[] {
  if (isOpaque(plugin) || isHookTest(testCase.action.kind)) return ['.'];
  const quiet = isProbe(testCase.action.kind) || selection.some(({ expect }) => expect === 'quiet');
  const expected = [
    ...(isProbe(testCase.action.kind)
      ? []
      : selection.flatMap(({ expect, skills }) => (expect === 'fire' ? skills : []))),
    ...(testCase.subject.kind === 'skill' && !quiet ? [testCase.subject.name] : []),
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
