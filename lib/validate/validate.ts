import { basename, dirname, join } from 'node:path';
import type { Finding, Profile, Validation } from '../model/finding.ts';
import { HOSTS, type HostId, hostIdOf } from '../model/host.ts';
import type { Plugin } from '../model/plugin.ts';
import { problem, UserError } from '../model/problem.ts';
import { isResultFolder } from '../suite/passed-over.ts';
import { ancestors, isDirectory, isWithin, realPath, statOf } from '../system/paths.ts';
import { MARKETPLACE } from '../target/dependencies.ts';
import { ownAgents, Targets } from '../target/locate.ts';
import { countHooks, MANIFEST, readPlugin } from '../target/plugin.ts';
import { CHECKS } from './hosts.ts';
import type { IsSilenced } from './ignore.ts';
import { missingSkillFile } from './rules/layout.ts';
import { fault, type RuleViolation, underProfile } from './rules/table.ts';
import { checkSuites } from './suites.ts';
import { type Survey, skillsLeftOut, survey } from './survey.ts';

const WHAT_TO_GIVE = 'Give a skill, agent, plugin or marketplace, or a folder above them.';

export interface ValidateOptions {
  profile?: Profile;
  /** Whose way of loading applies. */
  host?: HostId;
  /** Whose listing budget applies. */
  model?: string;
  /** Give the caller's own, so that no target is read twice. */
  targets?: Targets;
  /** `shape` reads only the path's own trigger-evals.json and output-evals.json, and `none` no suite. */
  suites?: 'all' | 'shape' | 'none';
  isSilenced?: IsSilenced;
  /** As `skill-lab-validate` does it: one skill, that tool's rules, and a finding for every place. */
  isCompat?: boolean;
}

/** Static checks of the marketplaces, plugins, skills, agents and suites at some paths. It executes nothing. */
export async function validate(given: string[], options: ValidateOptions = {}): Promise<Validation> {
  const { targets = new Targets(), isCompat } = options;
  const host = hostIdOf(options);
  const paths = existingPaths(given);
  const found = survey([...CHECKS[host].foldersIn(paths), ...paths], targets, isResultFolder);
  const suites = await checkSuites(paths, targets, options.suites ?? 'all');
  const inPlace = faultsOf(found, checkTargets({ ...found, isCompat }, options.model, host), host);
  const grouped = new Set(
    found.plugins.flatMap((each) => CHECKS[host].moreSkills(each, () => false)).map(({ dir }) => dir),
  );
  const leftOut = isCompat ? [] : skillsLeftOut(paths, found, isResultFolder).filter((dir) => !grouped.has(dir));
  const loose = leftOut.map((dir) => readPlugin(dir, 'skill'));
  const faults = [
    ...inPlace,
    ...checkTargets({ plugins: loose, holds: () => true }, options.model, host).flatMap((each) => each.faults),
    ...found.settings.flatMap((file) => CHECKS[host].checkSettings(file)),
  ];
  const strays = emptyPaths(paths, { ...found, plugins: [...found.plugins, ...loose] }, faults, suites.files);
  const looseAgents = strays.filter((path) => !isDirectory(path) && /(?<!^skill)\.md$/i.test(basename(path)));
  const stray = strays.flatMap((path) => {
    if (looseAgents.includes(path)) return CHECKS[host].checkLooseAgent(path);
    return missingSkillFile(isDirectory(path) ? path : dirname(path), HOSTS[host].name);
  });
  const counts = countParts(found, host);
  const hooks = found.settings.reduce((total, file) => total + countHooks(file), counts.hooks);
  const [skills, agents] = [counts.skills + loose.length, counts.agents + looseAgents.length];
  const checked = { ...counts, skills, agents, hooks, cases: suites.cases };
  const report = reportOf(paths, options, [...faults, ...stray, ...suites.faults], checked);
  const empty = report.passed ? nothingChecked(paths, found, checked) : null;
  return empty ? reportOf(paths, options, [...faults, ...stray, ...suites.faults, empty], checked) : report;
}

/** A marketplace of remote plugins counts as something checked only where its file was asked for by name. */
function nothingChecked(
  paths: string[],
  found: Survey,
  { marketplaces, ...parts }: Validation['checked'],
): RuleViolation | null {
  const isListAsked = marketplaces > 0 && paths.some((path) => basename(path) === 'marketplace.json');
  const hasOwnPlugins = found.marketplaces.some(({ local }) => local?.plugins.length);
  if (isListAsked || hasOwnPlugins || Object.values(parts).some(Boolean)) return null;
  const [marketplace] = found.marketplaces;
  if (marketplace) {
    const message = 'None of the plugins of this marketplace is in this folder, so none was checked.';
    const fix = `Validate each plugin in its own repository. To check only the list, give the path of this file.`;
    return fault('NOTHING_CHECKED', { file: join(marketplace.root, MARKETPLACE) }, message, fix);
  }
  const message = 'Nothing here belongs to a plugin, skill, agent or suite, so nothing was checked.';
  return fault('NOTHING_CHECKED', { file: paths[0] ?? '' }, message, WHAT_TO_GIVE);
}

/** A path that holds nothing to check must not pass, and nor must a skill's folder that has only its suites. */
function emptyPaths(paths: string[], found: Survey, faults: RuleViolation[], suiteFiles: string[]): string[] {
  const parts = found.plugins.flatMap(({ skills, agents, hooks }) => [...skills, ...agents, ...hooks]);
  const roots = [...found.marketplaces, ...found.plugins].map(({ root }) => root);
  const known = [...roots, ...found.settings, ...[...parts, ...faults].map(({ file }) => file)];
  return paths.filter((path) => {
    if (isManifest(path) || known.some((each) => isWithin(path, each))) return false;
    return isDirectory(join(path, 'evals')) || !suiteFiles.some((file) => isWithin(path, file));
  });
}

export function countParts(found: Survey, host: HostId): Omit<Validation['checked'], 'cases'> {
  const { marketplaces, plugins, holds } = found;
  const isCheckedApart = checkedApart(found);
  const count = (partsOf: (plugin: Plugin) => { file: string }[]): number =>
    plugins.flatMap(partsOf).filter(({ file }) => holds(file)).length;
  return {
    marketplaces: marketplaces.length,
    plugins: plugins.filter(
      ({ kind, root }) =>
        kind === 'plugin' &&
        CHECKS[host].isPlugin(root) &&
        [MANIFEST, '.mcp.json', '.lsp.json'].some((file) => holds(join(root, file))),
    ).length,
    skills: count((each) => [...each.skills, ...CHECKS[host].moreSkills(each, isCheckedApart)]),
    agents: count(ownAgents),
    hooks: count(({ hooks }) => hooks),
  };
}

type Scope = Pick<Survey, 'plugins' | 'holds'> & Partial<Survey> & Pick<ValidateOptions, 'isCompat'>;

export function checkTargets(
  scope: Scope,
  model: string | undefined,
  host: HostId,
): { plugin: Plugin; faults: RuleViolation[] }[] {
  const check = CHECKS[host].checkPlugin;
  const [{ plugins, holds }, isCheckedApart] = [scope, checkedApart(scope)];
  return plugins.map((plugin) => ({
    plugin,
    faults: check(plugin, { model: model ?? 'sonnet', holds, isCheckedApart, isCompat: scope.isCompat }),
  }));
}

export function faultsOf(
  { marketplaces }: Survey,
  checked: { faults: RuleViolation[] }[],
  host: HostId,
): RuleViolation[] {
  return [...(CHECKS[host].readsMarketplaces ? marketplaces : []), ...checked].flatMap((each) => each.faults);
}

function checkedApart({ plugins, marketplaces = [] }: Scope): (dir: string) => boolean {
  const roots = new Set(plugins.flatMap((each) => [each.root, ...each.skills.map(({ dir }) => dir)]));
  for (const folder of marketplaces.flatMap(({ local }) => local?.others ?? [])) roots.add(folder);
  return (dir) => roots.has(dir);
}

export function reportOf(
  paths: string[],
  { profile = 'default', isSilenced = () => false, isCompat }: ValidateOptions,
  faults: RuleViolation[],
  checked: Validation['checked'],
): Validation {
  const findingsOf = (list: RuleViolation[]): Finding[] =>
    (isCompat ? list : oncePerRule(list)).flatMap((each) => underProfile(each, profile) ?? []);
  const findings = findingsOf(faults.filter((each) => !isSilenced(each)));
  const ignored = findingsOf(faults.filter(isSilenced)).length;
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
    ...(ignored > 0 && { ignored_count: ignored }),
    profile,
    checked,
  };
}

/**
 * An author who makes a mistake makes it in many files and many wordings, so the first place stands for the rest.
 * What does not load must be mended one by one, so there each message is a finding.
 */
function oncePerRule(faults: RuleViolation[]): RuleViolation[] {
  const firsts = new Map<string, RuleViolation>();
  const seen = new Set<string>();
  for (const each of faults) {
    const { code, impact, errorUnder, isIdle, file, line, message, fix } = each;
    const key = [code, impact, errorUnder, impact === 'broken' && message].join('\0');
    const place = [key, file, line, message].join('\0');
    if (isIdle || seen.has(place)) continue;
    seen.add(place);
    const first = firsts.get(key);
    if (!first) firsts.set(key, { ...each });
    else if (first.others) first.others.push({ file, line, message, fix });
    else first.others = [{ file, line, message, fix }];
  }
  return [...firsts.values()];
}

export function existingPaths(given: string[]): string[] {
  const missing = given.filter((path) => !statOf(path));
  if (missing.length > 0)
    throw new UserError(
      ...missing.map((file) => problem('PATH_MISSING', { file }, 'There is no such file or folder.', WHAT_TO_GIVE)),
    );
  return [...new Set(given.map(realPath).map((path) => (basename(path) === 'SKILL.md' ? dirname(path) : path)))];
}

function isManifest(path: string): boolean {
  return /[\\/]\.claude-plugin([\\/](plugin|marketplace)\.json)?$|[\\/](hooks|\.mcp|\.lsp)\.json$/.test(path);
}
