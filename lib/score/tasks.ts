import { isProbe } from '../model/actions.ts';
import type { CaseResult } from '../model/case-result.ts';
import { groupBy } from '../stats/summary.ts';

/**
 * Joins the cases of a target that are one task, and so count once: those with the same group, the case that a group
 * names, and a probe's request that two suites both hold.
 */
export function byTask<T extends { result: CaseResult }>(cases: T[]): T[][] {
  const labelOf = ({ target }: CaseResult, name: string): string => JSON.stringify([target, name]);
  const groups = new Set(cases.flatMap(({ result }) => (result.group ? labelOf(result, result.group) : [])));
  const joined = new Map<string, string>();
  const rootOf = (label: string): string => {
    const next = joined.get(label);
    return next ? rootOf(next) : label;
  };
  const labelsOf = ({ result }: T): string[] =>
    [result.name, result.group]
      .flatMap((name) => (name ? labelOf(result, name) : []))
      .filter((each) => groups.has(each));
  for (const each of cases) {
    const [own, twin] = labelsOf(each).map(rootOf);
    if (own && twin && own !== twin) joined.set(own, twin);
  }
  const ownLabel = ({ result }: T): string =>
    isProbe(result.action) ? labelOf(result, result.arms.with.prompt) : result.id;
  return groupBy(cases, (each) => rootOf(labelsOf(each)[0] ?? ownLabel(each)));
}
