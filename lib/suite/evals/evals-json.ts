import { dirname } from 'node:path';
import { problem } from '../../model/problem.ts';
import { isWithin, relativePath } from '../../system/paths.ts';
import type { Field } from '../field.ts';
import { suiteFolderOf } from '../passed-over.ts';
import { warnOfHidden } from '../probes/probe.ts';
import { isRoutingTable, readRouting } from '../probes/routing.ts';
import { type Loaded, type Reader, skillHolding } from '../reader.ts';
import { findConfig } from './config.ts';
import { type Entry, entriesIn, hasExpectation, isCase } from './entries.ts';
import { caseReader } from './read-case.ts';
import { holdsCases, isNamedAsSuite, ownedByFamily } from './recognise.ts';
import { type JsonSuite, openSuite, readCases } from './suite-file.ts';

/**
 * `evals.json` and all its relatives, trigger and routing sets among them. A case with checks is run to its end. One
 * that only says which skill should be chosen is a probe.
 */
export const evalsJsonReader: Reader = {
  claims: holdsCases,
  owns: ownedByFamily,
  read(file, context, suitesBelow) {
    const suite = openSuite(file, context, suitesBelow);
    if (isRoutingTable(suite.root)) return readRouting(suite);
    const entries = entriesIn(suite.root);
    if (entries.length === 0 && !suite.isProbeSet && suite.root.rest().some(hasNoPrompts)) {
      const message = 'Nothing that this file lists has a prompt, so it is left to its own runner.';
      const fix = 'If these are cases, give each a `prompt`, or map the key that holds it in skill-lab.yaml.';
      return { cases: [], problems: [], warnings: [problem('SUITE_UNREAD', { file }, message, fix)] };
    }
    const isGuess = !isNamedAsSuite(file);
    if (isGuess && !isAmongSuites(suite) && !isForSkill(suite, entries)) return notOurs(file);
    const config = findConfig(suite);
    const loaded = readCases(suite, entries, caseReader(suite, entries, config));
    // In a folder of suites a case that cannot run is a fault, unless the file has nothing to check, as with data.
    const isForeign = suiteFolderOf(file)
      ? loaded.problems.length === 0 && loaded.cases.every(({ skip }) => skip?.code === 'CHECKS_MISSING')
      : loaded.cases.every(({ skip }) => skip);
    if (isGuess && isForeign && !isForSkill(suite, entries)) return notOurs(file, loaded);
    return {
      ...loaded,
      cases: warnOfHidden(loaded.cases),
      warnings: [...(loaded.warnings ?? []), ...(config?.warnings ?? [])],
      isGuess,
    };
  },
};

/** A list of tests of some other kind, such as commands to run. */
function hasNoPrompts(list: Field): boolean {
  const items = Array.isArray(list.value) ? list.items() : [];
  return items.some((each) => each.keys().length > 0) && !items.some((each) => isCase(each) || hasExpectation(each));
}

/** Whether it lies where a target keeps its suites. Elsewhere it may be test data for a program or a model. */
function isAmongSuites({ file, target }: JsonSuite): boolean {
  if (!target || !isWithin(target.root, file)) return false;
  const skill = skillHolding(file, target);
  return (
    (skill && skill.dir !== target.root) ||
    /^(\.?eval\w*\/|tests?\/|benchmarks?\/|[^/]*$)/i.test(relativePath(target.root, file))
  );
}

/** Whether the file, by its place or its keys, says that it tests a skill. */
function isForSkill({ file, root, target }: JsonSuite, entries: Entry[]): boolean {
  if (!target) return false;
  const ofSkills = root.words.case.keys('skill', 'should_trigger', 'expected_skill');
  const namesSkill = (field: Field): boolean => !field.peek(...ofSkills).blank;
  const isNamedAfter = target.skills.some(({ name }) => dirname(file).split(/[\\/]/).slice(-2).includes(name));
  return isNamedAfter || namesSkill(root) || entries.some(({ field, expect }) => expect || namesSkill(field));
}

/** Another runner's cases, or data. They are named, and fail no run. */
function notOurs(file: string, loaded?: Loaded): Loaded {
  const message = 'The file holds cases, but nothing says that they test a skill, so they are not run.';
  const fix = `If they do, give the file a \`skill_name\`${loaded ? ' to learn why none of them can run' : ''}.`;
  return { cases: [], problems: [], warnings: [problem('SUITE_UNPLACED', { file }, message, fix)] };
}
