import { basename, dirname, join } from 'node:path';
import type { Case } from '../model/case.ts';
import { gathering, type Problem, problem } from '../model/problem.ts';
import { ancestors, isDirectory, isFile } from '../system/paths.ts';
import { DATA_FILE, readData } from './data-file.ts';
import type { SuiteFile } from './discover.ts';
import { DRAFT_CASES, otherToolReader } from './other-tools.ts';
import { isResultFile, isTop, mayBeSuite, suiteFolderOf } from './passed-over.ts';
import { peek } from './peek.ts';

export const SUITE_UNREAD = 'SUITE_UNREAD';

const SCRIPT = /\.(py|sh|bash|ps1|[cm]?[jt]s|rb|go)$/i;
/** Files that explain a suite, or that belong to its runner or to a project's tooling. */
const NO_PART_OF_A_CASE =
  /^\.|^(readme|licen[sc]e|changelog|notes|contributing|agents|claude|makefile|dockerfile|requirements|package(-lock)?|pyproject|tsconfig|config|summary_infeasible|instructions)(\.|$)|schema\.json$|\.(lock|log|pyc|html)$/i;
const TEXT = /\.(md|txt|json|jsonl|ya?ml|toml|csv|tsv)$/i;
const ASKS =
  /^[\s#*>|"'<{[,-]*(user[ _]?)?(prompts?|query|question|task|input|scenario)\b|[,"'|\t]\s*(prompt|query|question)\s*(["',|\t]|$)/im;
const EXPECTS = /expect|assert|criteri|should|must|rubric/i;
const RESULTS = /"((trigger|pass)_rate|passed|triggered|actual\w*|duration\w*)"\s*:/;
const MODEL_SCRIPT = /^(agent|judge):\s*(#.*\s*)*[-[]/m;

/**
 * Names the files that their author may think are in use: each one beside a suite that no case needs, and each one
 * that looks like a suite and that no reader knows.
 */
export function strayFiles(unclaimed: string[], suites: SuiteFile[], cases: Case[]): Problem[] {
  const ours = suites.filter(({ reader }) => reader !== otherToolReader);
  const theirs = new Set(suites.filter(({ reader }) => reader === otherToolReader).map(({ file }) => dirname(file)));
  const beside = new Map<string, string[]>();
  const used = inputsOf(cases);
  for (const { file, parts = [] } of ours) {
    for (const part of parts) used.add(part);
    for (const folder of new Set(
      [dirname(file), suiteFolderOf(file) ?? [], ...parts.map((part) => dirname(part))].flat(),
    )) {
      if (!beside.has(folder)) beside.set(folder, []);
      beside.get(folder)?.push(file, ...parts);
    }
  }
  const candidates = unclaimed.filter(
    (file) => !used.has(file) && (beside.has(dirname(file)) || (TEXT.test(file) && mayBeSuite(file))),
  );
  const scripts = candidates.filter((file) => SCRIPT.test(file));
  const texts = new Map<string, string>();
  /** A file that a suite or a script beside it names is an input of theirs, or is reported as one that is not staged. */
  const isNamed = (file: string): boolean =>
    ancestors(dirname(file)).some((folder) => {
      const readers = beside.get(folder);
      if (!readers) return false;
      const text =
        texts.get(folder) ?? [...readers, ...scripts.filter((each) => dirname(each) === folder)].map(peek).join('\n');
      texts.set(folder, text);
      return text.includes(basename(file));
    });

  return candidates.flatMap((file) => {
    if (SCRIPT.test(file) || NO_PART_OF_A_CASE.test(basename(file)) || isResultFile(file)) return [];
    if (ancestors(file).some((path) => used.has(path) || (theirs.has(path) && !beside.has(path) && !isTop(path))))
      return [];
    const text = TEXT.test(file) ? peek(file) : '';
    if (MODEL_SCRIPT.test(text) || RESULTS.test(text) || isNamed(file)) return [];
    // Prose about testing is common among a skill's own pages, so Markdown counts only in a suite's folder.
    const mayBe = /\.(md|txt)$/i.test(file)
      ? suiteFolderOf(file) !== undefined
      : /eval|trigger/i.test(basename(file)) || suiteFolderOf(file) !== undefined;
    const isPromptOfCase = mayBeSuite(file) && /^prompt\.txt$/i.test(basename(file)) && !beside.has(dirname(file));
    if (isPromptOfCase || (mayBe && mayBeSuite(file) && ASKS.test(text) && EXPECTS.test(text))) {
      const message = 'This looks like a suite, in no format that Skill Lab runs.';
      const faults: Problem[] = [];
      if (DATA_FILE.test(file)) gathering(faults, () => readData(file));
      return faults.length > 0 ? faults : [problem(SUITE_UNREAD, { file }, message, DRAFT_CASES)];
    }
    if (!beside.has(dirname(file)) || isShared(dirname(file))) return [];
    const fix = 'If it is an input, name it in a case or move it to the fixtures. Notes can go in a README.';
    return [problem('FILE_UNUSED', { file }, 'This file lies beside a suite, and no case uses it.', fix)];
  });
}

/** A folder that holds more than a suite. */
function isShared(folder: string): boolean {
  return (
    isTop(folder) ||
    /^(hooks|agents|skills|commands|tests?)$/.test(basename(folder)) ||
    isFile(join(folder, 'package.json')) ||
    (isDirectory(join(folder, 'skills')) && !suiteFolderOf(join(folder, 'x')))
  );
}

/** The files and folders that are given to some trial. */
export function inputsOf(cases: Case[]): Set<string> {
  return new Set(
    cases.flatMap(({ workspace: { fixtures, readable, setup, git }, action }) => [
      // A clone holds whatever the repository does, which says nothing of what a file is for.
      ...(git === 'committed' ? [] : fixtures.flatMap((each) => ('from' in each ? each.from : []))),
      ...readable,
      ...(setup && 'file' in setup ? [setup.file] : []),
      ...(action.kind !== 'hook-call' && action.historyFile ? [action.historyFile] : []),
    ]),
  );
}
