import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Finding, Profile, Validation } from '../model/finding.ts';
import type { Plugin } from '../model/plugin.ts';
import { problem, UserError } from '../model/problem.ts';
import { ancestors, isDirectory, isWithin, realPath } from '../system/paths.ts';
import { Targets } from '../target/locate.ts';
import { readAgent } from '../target/plugin.ts';
import { checkAgent } from '../target/rules/agent.ts';
import { missingSkillFile } from '../target/rules/layout.ts';
import { checkPlugin } from '../target/rules/plugin.ts';
import { type Fault, underProfile } from '../target/rules/table.ts';
import { type Survey, survey } from '../target/survey.ts';
import { checkSuites } from './validate-suites.ts';

export interface ValidateOptions {
  profile?: Profile;
  /** Whose listing budget applies. */
  model?: string;
  /** Give the caller's own, so that no target is read twice. */
  targets?: Targets;
  /** `shape` reads only the path's own trigger-evals.json and output-evals.json, and `none` no suite. */
  suites?: 'all' | 'shape' | 'none';
}

/** Static checks of the marketplaces, plugins, skills, agents and suites at some paths. It executes nothing. */
export async function validate(given: string[], options: ValidateOptions = {}): Promise<Validation> {
  const { targets = new Targets(), profile = 'default' } = options;
  const paths = existingPaths(given);
  const found = survey(paths, targets);
  const suites = await checkSuites(paths, targets, options.suites ?? 'all');
  const held = <T extends { file: string }>(parts: (plugin: Plugin) => T[]): T[] =>
    found.plugins.flatMap(parts).filter(({ file }) => found.holds(file));
  const [skills, agents, hooks] = [
    held((each) => each.skills),
    held((each) => each.agents),
    held((each) => each.hooks),
  ];
  const faults = [
    ...found.marketplaces.flatMap((each) => each.faults),
    ...checkTargets(found, options.model).flatMap((each) => each.faults),
  ];

  // A path that holds nothing to check must not pass.
  const known = [...found.marketplaces, ...found.plugins].map(({ root }) => root);
  const files = [...skills, ...agents, ...hooks, ...faults].map(({ file }) => file);
  const isEmpty = (path: string): boolean =>
    ![known, files, suites.files].some((list) => list.some((each) => isWithin(path, each))) && !isManifest(path);
  const strays = paths.filter((path) => isEmpty(path) || lacksSkillFile(path, [...known, ...files]));
  const looseAgents = strays.filter((path) => !isDirectory(path) && /(?<!^skill)\.md$/i.test(basename(path)));
  for (const path of strays) {
    const folder = isDirectory(path) ? path : dirname(path);
    if (!looseAgents.includes(path)) faults.push(missingSkillFile(folder));
    else faults.push(...checkAgent({ kind: 'skill', root: folder }, readAgent(path, basename(path, '.md'))));
  }

  return reportOf(paths, profile, [...faults, ...suites.faults], {
    marketplaces: found.marketplaces.length,
    plugins: found.plugins.filter(({ kind, root }) => kind === 'plugin' && found.holds(root)).length,
    skills: skills.length,
    agents: agents.length + looseAgents.length,
    hooks: hooks.length,
    cases: suites.cases,
  });
}

export function checkTargets(
  { plugins, holds }: Pick<Survey, 'plugins' | 'holds'>,
  model = 'sonnet',
): { plugin: Plugin; faults: Fault[] }[] {
  const roots = new Set(plugins.flatMap((each) => [each.root, ...each.skills.map(({ dir }) => dir)]));
  const isCheckedApart = (dir: string): boolean => roots.has(dir);
  return plugins.map((plugin) => ({ plugin, faults: checkPlugin(plugin, { model, holds, isCheckedApart }) }));
}

export function reportOf(
  paths: string[],
  profile: Profile,
  faults: Fault[],
  checked: Validation['checked'],
): Validation {
  const findings = faults.flatMap((each): Finding | [] => underProfile(each, profile) ?? []);
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const folders = paths.map((path) => (isDirectory(path) ? path : dirname(path)));
  const top = ancestors(folders[0] ?? '/').find((each) => folders.every((folder) => isWithin(each, folder))) ?? '/';
  const [only, second] = paths;
  return {
    skill_dir: top,
    skill_name: only && !second && only.endsWith('.md') ? basename(only, '.md') : basename(top),
    passed: errors === 0,
    error_count: errors,
    findings,
    warning_count: findings.length - errors,
    profile,
    checked,
  };
}

function existingPaths(given: string[]): string[] {
  const missing = given.filter((path) => !existsSync(path));
  const fix = 'Give a skill, agent, plugin or marketplace, or a folder above them.';
  if (missing.length > 0)
    throw new UserError(
      ...missing.map((file) => problem('PATH_MISSING', { file }, 'There is no such file or folder.', fix)),
    );
  return [...new Set(given.map(realPath).map((path) => (basename(path) === 'SKILL.md' ? dirname(path) : path)))];
}

function isManifest(path: string): boolean {
  return /[\\/]\.claude-plugin([\\/](plugin|marketplace)\.json)?$|[\\/]hooks\.json$/.test(path);
}

/** A folder with a skill's own suites, and nothing for them to test. */
function lacksSkillFile(path: string, known: string[]): boolean {
  return isDirectory(join(path, 'evals')) && !known.some((each) => isWithin(path, each));
}
