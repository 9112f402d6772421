import { basename, dirname, sep } from 'node:path';
import { needsModel } from '../model/actions.ts';
import type { Case } from '../model/case.ts';
import type { Blocked } from '../model/experiment.ts';
import type { Validation } from '../model/finding.ts';
import { hostIdOf } from '../model/host.ts';
import type { RunOptions } from '../model/options.ts';
import { type Problem, problem, UserError } from '../model/problem.ts';
import { namedParts } from '../plan/own-skill.ts';
import { ignoredNote } from '../report/validation-summary.ts';
import type { Suites } from '../suite/load.ts';
import { OTHER_TOOL } from '../suite/other-tools.ts';
import { isResultFolder } from '../suite/passed-over.ts';
import { peek } from '../suite/peek.ts';
import { SUITE_FILES } from '../suite/readers.ts';
import { SUITE_UNREAD } from '../suite/stray-files.ts';
import { oncePerKind } from '../suite/unused-keys.ts';
import { displayPath, isWithin, shellQuote } from '../system/paths.ts';
import type { Targets } from '../target/locate.ts';
import { silencedBy } from '../validate/ignore.ts';
import type { RuleViolation } from '../validate/rules/table.ts';
import { type Survey, survey } from '../validate/survey.ts';
import { checkTargets, countParts, existingPaths, faultsOf, reportOf } from '../validate/validate.ts';
import type { PlanRequest } from './plan.ts';

/** Validates what the run is about. Any error fails a hard gate, but only a broken part keeps its trials from running. */
export function checkPackages(
  suites: Suites,
  options: RunOptions,
  targets: Targets,
): Pick<PlanRequest, 'validation' | 'name' | 'warnings' | 'blockerOf'> & { suites: Suites } {
  const isSilenced = silencedBy(options);
  const isKept = (each: Problem): boolean => !isSilenced(each);
  const [unsharded, inScope] = [suites.cases, problemsInScope(suites, options, targets)];
  const problems = inScope.filter(isKept);
  const paths = existingPaths(options.paths);
  const scope = scopeOf(suites, options, paths, targets);
  const host = hostIdOf(options);
  const checked = checkTargets(scope, options.model, host);
  const faults = faultsOf(scope, checked, host);
  const validation = reportOf(paths, { profile: options.profile, isSilenced }, faults, {
    ...countParts(scope, host),
    cases: unsharded.length,
  });
  const isBroken = (each: RuleViolation): boolean => each.impact === 'broken' && !isSilenced(each);
  const broken = new Map(checked.map((each) => [each.plugin, each.faults.filter(isBroken)]));
  const notes = [...(suites.warnings ?? []), ...unsharded.flatMap(({ warnings }) => warnings)];
  const ignored = (validation.ignored_count ?? 0) + oncePerKind([...inScope, ...notes].filter(isSilenced)).length;
  const cases = unsharded.map((each) =>
    each.warnings.every(isKept) ? each : { ...each, warnings: each.warnings.filter(isKept) },
  );
  const isUntested = unsharded.length + problems.length === 0;
  return {
    validation,
    name: isUntested ? validation.skill_name : undefined,
    suites: { ...suites, cases, problems, warnings: suites.warnings?.filter(isKept) },
    warnings: [
      ...(isUntested ? [untested(paths, scope, validation, suites.warnings ?? [])] : []),
      ...(ignored > 0 ? [problem('FINDINGS_IGNORED', null, ignoredNote(ignored), '')] : []),
    ],
    blockerOf: (testCase) =>
      blockedBy((!options.keepGoing && testCase.target && broken.get(testCase.target)) || [], testCase),
  };
}

/** Under `--skill`, a suite that does not load counts only if it may be about a chosen skill. */
function problemsInScope({ cases, problems }: Suites, { skills }: RunOptions, targets: Targets): Problem[] {
  if (skills.length === 0 || cases.length === 0) return problems;
  const files = new Set(cases.map(({ file }) => file));
  const chosen = new Set(cases.flatMap(namedFiles));
  return problems.filter(({ file }) => {
    if (!file || files.has(file)) return true;
    const near = targets.forSuite(dirname(file))?.skills ?? [];
    // It is about the skill that holds it, that its path or its text names, or that is its plugin's only one.
    const holder = near.filter(({ dir }) => dir && isWithin(dir, file));
    const named =
      holder.length > 0 ? holder : near.filter(({ name }) => dirname(file).split(sep).slice(-2).includes(name));
    const mentioned = near.filter(({ name }) => near.length === 1 || peek(file).includes(name));
    return (named.length > 0 ? named : mentioned).some((skill) => chosen.has(skill.file));
  });
}

/** What the paths hold, unless a filter narrows the run; and in any case whatever the chosen cases are aimed at. */
function scopeOf(
  { cases: unsharded, paths: suitePaths }: Suites,
  options: RunOptions,
  paths: string[],
  targets: Targets,
): Survey {
  const isFiltered = unsharded.length > 0 && options.cases.length + options.tags.length + options.skills.length > 0;
  const suites = new Set(suitePaths);
  const found = survey(isFiltered ? [] : paths, targets, (folder) => suites.has(folder) || isResultFolder(folder));
  const plugins = new Set([...found.plugins, ...unsharded.flatMap(({ target }) => target ?? [])]);
  const aimed = new Set(unsharded.flatMap(filesUnderTest));
  const manifests = new Set(unsharded.map(({ target }) => target?.root));
  const isManifest = (file: string): boolean =>
    basename(file) === 'plugin.json' && manifests.has(dirname(dirname(file)));
  return { ...found, plugins: [...plugins], holds: (file) => aimed.has(file) || isManifest(file) || found.holds(file) };
}

function namedFiles(testCase: Case): string[] {
  return namedParts(testCase).map(({ file }) => file);
}

/** A case that names no part tests them all. */
function filesUnderTest(testCase: Case): string[] {
  const { target, subject } = testCase;
  const named = namedFiles(testCase);
  if (!target || named.length > 0) return named;
  const parts = subject.kind === 'hook' ? target.hooks : [...target.skills, ...target.agents, ...target.hooks];
  return parts.map(({ file }) => file);
}

function blockedBy(broken: RuleViolation[], testCase: Case): Blocked | null {
  if (broken.length === 0 || !needsModel(testCase.action.kind)) return null;
  const files = namedFiles(testCase);
  const cause = broken.find(({ refusesPlugin }) => refusesPlugin) ?? broken.find(({ file }) => files.includes(file));
  if (!cause) return null;
  const reason = `${displayPath(cause.file)}:${cause.line} is broken (${cause.code}). Fix it, or pass --keep-going to run the trials anyway.`;
  return { status: 'skipped', reason };
}

/** With nothing to validate either, the path was probably a mistake, and no run is made of it. */
function untested(
  paths: string[],
  { plugins, holds }: Survey,
  { passed, checked }: Validation,
  warnings: Problem[],
): Problem {
  const unread = warnings.filter(({ code }) => code === OTHER_TOOL || code === SUITE_UNREAD);
  const where = paths.map((path) => displayPath(path)).join(', ');
  const absent = `There is no ${SUITE_FILES} in ${where === '.' ? 'this folder' : where}.`;
  if (passed && checked.plugins + checked.skills + checked.agents + checked.hooks === 0) {
    throw new UserError(
      ...unread,
      problem('NO_TESTS', null, absent, 'Give the folder that holds the tests, or write one.'),
    );
  }
  const skill = plugins.flatMap((plugin) => plugin.skills).find(({ dir, file }) => dir && holds(file));
  const command = skill?.dir ? `skill-lab init ${shellQuote(displayPath(skill.dir))}` : undefined;
  const fix = command ? `Write a starter suite with \`${command}\`.` : 'Write a test.md, then evaluate again.';
  const why = unread.length > 0 ? 'its suites are in formats that Skill Lab does not run' : 'there are no cases';
  const message = `${passed ? 'Valid, untested' : 'Untested'}: ${why}, so there is no score.`;
  return { ...problem('NO_TESTS', null, message, fix), command };
}
