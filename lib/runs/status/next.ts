import type { Case } from '../../model/case.ts';
import type { Options } from '../../model/option-table.ts';
import { isSame, mapPaths, toFlags } from '../../model/request.ts';
import type { Status, StatusRow } from '../../model/status.ts';
import { commandLine, printRequest } from '../../report/commands.ts';
import { byScore } from '../../report/format.ts';
import type { Store } from '../../store/store.ts';
import { displayPath } from '../../system/paths.ts';
import { plural } from '../../system/text.ts';
import { hasManifest } from '../../target/plugin.ts';
import { storeOption } from '../request.ts';
import type { Tested } from './last-results.ts';

type Row = Tested & { row: StatusRow };

/** What is wrong comes before what is unknown, and what has cases before what has none. */
export function nextStep(
  rows: Row[],
  { problems, listing }: Pick<Status, 'problems' | 'listing'>,
  given: string[],
  kept: Store,
): Status['next'] {
  const [paths, store] = [given.map((path) => displayPath(path)), storeOption(kept.root)];
  const first = (holds: (row: StatusRow, each: Row) => unknown): Row | undefined =>
    rows.find((each) => holds(each.row, each));
  const evaluate = (each: Row, one: string, all: string): Status['next'] => {
    const tested = rows.filter(({ cases }) => cases.length > 0);
    const isAll = tested.every(
      ({ row, last }) => row.state === each.row.state && isSame(last?.flags, each.last?.flags),
    );
    const flags = mapPaths(each.last?.flags ?? {}, (path) => displayPath(path));
    const options = { ...flags, paths, store, ...(isAll ? {} : choiceOf(each, rows)) };
    return { text: isAll && tested.length > 1 ? all : one, command: printRequest({ command: 'evaluate', options }) };
  };

  if (problems.length > 0) {
    const text = `Fix ${plural(problems.length, 'fault')} in the suites. A case that does not load is in no row.`;
    return { text, command: printRequest({ command: 'evaluate', options: { paths, dryRun: true } }) };
  }
  const [failing] = rows
    .filter(({ row }) => (row.state === 'current' || row.unverified) && row.passed < row.measured)
    .sort((a, b) => (a.row.score ?? 0) - (b.row.score ?? 0));
  if (failing) {
    const found = [...(failing.last?.byCase.values() ?? [])].filter(({ result }) => result.verdict !== 'PASS');
    const [worst] = byScore(found.map(({ result }) => result));
    const runId = found.find(({ result }) => result === worst)?.run.run_id ?? '';
    const text = `${failing.row.name} falls short in ${found.length} of ${plural(failing.row.cases, 'case')}. See why.`;
    return { text, command: commandLine('report', runId, ...toFlags({ case: [worst?.id ?? ''], store })) };
  }
  const stale = first(({ state, unverified }) => state === 'stale' && !unverified);
  if (stale) return evaluate(stale, `Evaluate ${stale.row.name} again.`, 'No result stands. Evaluate again.');
  const unrun = first(({ state }) => state === 'never-run');
  if (unrun) {
    const manifests = kept.runs().flatMap((run) => run.tryManifest() ?? []);
    const hasOthers = manifests.some(({ workflow, scripted }) => scripted || workflow !== 'evaluate');
    const why = hasOthers ? ' Only `evaluate` gives one, and not in a rehearsal.' : '';
    return evaluate(unrun, `No case of ${unrun.row.name} has a result.${why}`, `No case has a result.${why}`);
  }
  // The plugins of a marketplace, and the skills of a collection with no manifest, may never be installed together.
  const [only, other] = new Set(rows.map(({ plugin }) => plugin));
  if (listing?.names_only.length && only && !other && (only.kind === 'project' || hasManifest(only.root))) {
    const text = 'Shorten the descriptions, until the host lists them all.';
    return { text, command: printRequest({ command: 'validate', options: { paths } }) };
  }
  const untested = first(({ state }, { part }) => state === 'untested' && part && 'dir' in part && part.dir);
  if (untested) return { text: `${untested.row.name} has no case.`, command: commandLine('init', untested.row.path) };
  const unsure = first(({ unverified }) => unverified);
  const check = 'Check whether the results stand. That is free if they do.';
  if (unsure) return evaluate(unsure, check, check);
  const bare = first(({ state }) => state === 'untested');
  return {
    text: bare ? `Write a case for ${bare.row.name}.` : 'Nothing: every row is current, and passes.',
    command: null,
  };
}

/** The shortest way to ask for all the cases of one row. */
function choiceOf({ row, cases, plugin }: Row, rows: Row[]): Options {
  const isNamed = ({ subject, selection }: Case): boolean =>
    (subject.kind === row.kind && subject.name === row.name) ||
    selection.some(({ skills }) => skills.includes(row.name));
  const isShared = rows.some((other) => other.row !== row && other.row.name === row.name);
  if (row.kind !== 'plugin' && cases.every(isNamed))
    return { skill: [isShared ? `${row.target}:${row.name}` : row.name] };
  return row.kind === 'skill' && plugin.skills.length === 1
    ? { paths: [row.path] }
    : { case: cases.map(({ id }) => id) };
}
