import { basename, dirname, join } from 'node:path';
import { unlessRefused } from '../../model/problem.ts';
import { isFile } from '../../system/paths.ts';
import { DATA_FILE } from '../data-file.ts';
import type { Field } from '../field.ts';
import { isResultFile, mayBeSuite, suiteFolderOf } from '../passed-over.ts';
import { peek } from '../peek.ts';
import { isRoutingTable } from '../probes/routing.ts';
import { entriesIn, hasExpectation, isCase, isResult } from './entries.ts';
import { isInEvalsFolder, ownedByJsonSuite, readRoot } from './suite-file.ts';

const TRIGGER_SET = /^(trigger[-_]evals?|(eval|train|validation)[-_]queries)\.json$/i;

/** A file of such a name and place is a suite whatever it holds, so that a broken one is reported. */
function mustBeSuite(file: string): boolean {
  const name = basename(file).toLowerCase();
  if (name === 'evals.json') return isInEvalsFolder(file) || isFile(join(dirname(file), 'SKILL.md'));
  return TRIGGER_SET.test(name) || (isInEvalsFolder(file) && ['eval_set.json', 'routing.json'].includes(name));
}

export function isNamedAsSuite(file: string): boolean {
  return mustBeSuite(file) || /^(evals|routing)\.json$|(trigger|quer(y|ies)).*\.json$/i.test(basename(file));
}

/** Tells by content whether a file holds cases, and not another program's data or the results of a run. */
export function holdsCases(file: string): boolean {
  if (!DATA_FILE.test(file)) return false;
  if (mustBeSuite(file)) return true;
  const isEvalsJson = basename(file).toLowerCase() === 'evals.json';
  if (!(isEvalsJson || mayBeSuite(file)) || isResultFile(file)) return false;
  const seemsTo = (): boolean =>
    /\.json$/i.test(file) &&
    /["“](prompts?|query|question)["”]\s*:/.test(peek(file)) &&
    /should_trigger|assertions|expect/.test(peek(file));
  return unlessRefused(() => hasCases(readRoot(file), isEvalsJson), seemsTo);
}

function hasCases(root: Field, isEvalsJson: boolean): boolean {
  if (isRoutingTable(root)) return true;
  const entries = entriesIn(root).slice(0, 100);
  if (entries.some(({ field, isInResult }) => isInResult || isResult(field))) return false;
  const isOfSkill = isEvalsJson || !root.peek('skill_name', 'skill', 'skill_path').blank;
  return entries.some(({ field, expect, skill }) => {
    // A lone list of `triggers` is a skill's keywords.
    if (typeof field.value === 'string')
      return skill || expect === 'quiet' || (expect && !/^triggers?$/i.test(field.key));
    const isTask = isOfSkill && !field.peek('prompt', 'task').blank;
    return isCase(field) && (expect || skill || hasExpectation(field) || isTask);
  });
}

export function ownedByFamily(file: string): string[] {
  if (basename(file).toLowerCase() === 'evals.json') return ownedByJsonSuite(file);
  return [file, suiteFolderOf(file) ?? []].flat();
}
