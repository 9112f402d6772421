import { dirname } from 'node:path';
import { problem } from '../../model/problem.ts';
import { isWithin } from '../../system/paths.ts';
import type { Field } from '../field.ts';
import { warnOfHidden } from '../probes/probe.ts';
import { isRoutingTable, readRouting } from '../probes/routing.ts';
import type { Loaded, Reader } from '../reader.ts';
import { findConfig } from './config.ts';
import { type Entry, entriesIn } from './entries.ts';
import { caseReader } from './read-case.ts';
import { holdsCases, isNamedAsSuite, ownedByFamily } from './recognise.ts';
import { SPELLINGS } from './spellings.ts';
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
    const isGuess = !isNamedAsSuite(file);
    if (isGuess && !isAboutTarget(suite, entries)) return notOurs(file);
    const config = findConfig(suite);
    const loaded = readCases(suite, entries, caseReader(suite, entries, config));
    return {
      ...loaded,
      cases: warnOfHidden(loaded.cases),
      warnings: [...(loaded.warnings ?? []), ...(config?.warnings ?? [])],
      isGuess,
    };
  },
};

/** A project with a `.claude` folder may well keep test data for a model of its own. */
function isAboutTarget({ file, root, target }: JsonSuite, entries: Entry[]): boolean {
  if (target && isWithin(target.root, file)) return true;
  const { skill, fires, expectedSkills } = SPELLINGS;
  const namesSkill = (field: Field): boolean => !field.peek(...skill, ...fires, ...expectedSkills).blank;
  const isNamedAfter = target?.skills.some(({ name }) => dirname(file).split(/[\\/]/).slice(-2).includes(name));
  return Boolean(isNamedAfter) || namesSkill(root) || entries.some(({ field, expect }) => expect || namesSkill(field));
}

function notOurs(file: string): Loaded {
  const message = 'The file holds cases, but nothing says that they test a skill, so they are not run.';
  const fix = "If they do, move the file to the skill's evals/ folder.";
  return { cases: [], problems: [], warnings: [problem('SUITE_UNPLACED', { file }, message, fix)] };
}
