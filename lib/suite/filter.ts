import picomatch from 'picomatch';
import type { Case } from '../model/case.ts';
import { caseNames, named, namesOf } from '../model/case-name.ts';
import { shardKey } from '../model/comparison.ts';
import type { RunOptions } from '../model/options.ts';
import { type Problem, problem, UserError } from '../model/problem.ts';
import { shardFor } from '../system/hash.ts';

type Filters = Pick<RunOptions, 'cases' | 'scenarios' | 'tags' | 'skills'>;

interface Filter {
  key: keyof Filters;
  flag: string;
  valuesOf(each: Case): string[];
  /** Tried only for a pattern that matches no value, so that a glob for names does not take in a whole skill. */
  aliasesOf?(each: Case): string[];
}

const FILTERS: Filter[] = [
  { key: 'cases', flag: '--case', valuesOf: (each) => [each.name, each.id], aliasesOf: (each) => namesOf(named(each)) },
  { key: 'scenarios', flag: '--scenario', valuesOf: (each) => [each.name] },
  { key: 'tags', flag: '--tag', valuesOf: (each) => each.tags },
  {
    key: 'skills',
    flag: '--skill',
    valuesOf: ({ subject, target, selection }) =>
      [...(subject.kind === 'plugin' ? [] : [subject.name]), ...selection.flatMap((rule) => rule.skills)].flatMap(
        (name) => [name, `${target?.name}:${name}`],
      ),
  },
];

/** A filter's value is a name as it stands, or a glob. */
export function patternTest(pattern: string): (value: string) => boolean {
  const glob = picomatch(pattern || '\0', { dot: true });
  return (value) => value === pattern || glob(value);
}

/**
 * Keeps the cases that meet any value of every filter. A value that matches nothing is an error, which comes with
 * the faults of `unloaded` cases, since it may have meant one of them.
 */
export function filterCases(cases: Case[], filters: Filters, unloaded: Problem[] = []): Case[] {
  const problems: Problem[] = [];
  let kept = cases;
  for (const { key, flag, valuesOf, aliasesOf = valuesOf } of FILTERS) {
    if (filters[key].length === 0) continue;
    const tests = filters[key].map((pattern) => {
      const fits = patternTest(pattern);
      const candidates = cases.some((each) => valuesOf(each).some(fits)) ? valuesOf : aliasesOf;
      return { pattern, matches: (each: Case) => candidates(each).some(fits) };
    });
    for (const { pattern } of tests.filter(({ matches }) => !cases.some(matches))) {
      const choices =
        key === 'cases'
          ? [...caseNames(cases.map(named)).values()]
          : [...new Set(cases.flatMap((each) => (key === 'tags' ? each.tags : valuesOf(each).slice(0, 1))))];
      const list = choices.slice(0, 12).join(', ') + (choices.length > 12 ? ', …' : '');
      const fix = list ? `Choose from: ${list}.` : 'Drop the flag.';
      problems.push(problem('FILTER_EMPTY', null, `${flag} ${pattern} matches no case.`, fix));
    }
    kept = kept.filter((each) => tests.some(({ matches }) => matches(each)));
  }
  if (problems.length === 0 && kept.length === 0 && cases.length > 0) {
    problems.push(problem('FILTER_EMPTY', null, 'No case meets all the filters together.', 'Drop one of them.'));
  }
  if (problems.length > 0) throw new UserError(...unloaded, ...problems);
  return kept;
}

/** A case's shard depends on its id alone, or on its skill, so adding a case moves no other, and each shard's cache stays useful. */
export function shardOf(cases: Case[], shard: RunOptions['shard'], bySkill = false): Case[] {
  if (!shard) return cases;
  const keyOf = ({ id, target, subject }: Case): string =>
    bySkill ? shardKey({ target: target?.name ?? null, subject }) : id;
  return cases.filter((each) => shardFor(keyOf(each), shard.count) === shard.index);
}
