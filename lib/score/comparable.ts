import { ownId } from '../model/case.ts';
import type { CaseResult } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';

/** What decides whether two runs measured alike. */
export type Conditions = Pick<Scorecard, 'scripted' | 'provenance'>;
export type ComparedCase = Pick<
  CaseResult,
  'id' | 'target' | 'format' | 'fingerprint' | 'model' | 'effort' | 'judge_model'
>;

export interface ComparedResult {
  run: Conditions;
  result: ComparedCase;
}

export interface Unlikeness {
  in: 'rehearsal' | 'case' | 'model' | 'effort' | 'judge' | 'evidence';
  reason: string;
}

/** The same for a case in every run, whatever else was loaded. */
export function caseIdentity({ id, target, format }: Pick<ComparedCase, 'id' | 'target' | 'format'>): string {
  return JSON.stringify([target, ownId(id, target, format)]);
}

/**
 * The one rule for whether an earlier result of a case is comparable with a later one: it is if this finds nothing.
 * The host's version is left out, since it changes every few days.
 */
export function unlikenesses(earlier: ComparedResult, later: ComparedResult): Unlikeness[] {
  const [before, now] = [earlier.result, later.result];
  const judgeVersion = ({ run }: ComparedResult): number => run.provenance.judge_version ?? 1;
  const differs = (what: Unlikeness['in'], was?: string | null, is?: string | null): Unlikeness[] =>
    was && is && was !== is ? [{ in: what, reason: `the ${what} differs: ${was}, then ${is}` }] : [];
  const when = (holds: unknown, found: Unlikeness): Unlikeness[] => (holds ? [found] : []);
  return [
    ...when(earlier.run.scripted !== later.run.scripted, { in: 'rehearsal', reason: 'only one run is a rehearsal' }),
    ...when(before.fingerprint !== now.fingerprint, { in: 'case', reason: 'its task or its graders changed' }),
    ...differs('model', before.model, now.model),
    ...differs('effort', before.effort, now.effort),
    ...differs('judge', before.judge_model, now.judge_model),
    ...when(before.judge_model && now.judge_model && judgeVersion(earlier) !== judgeVersion(later), {
      in: 'evidence',
      reason: 'the judge was shown other evidence, by another release of Skill Lab',
    }),
  ];
}

/** The results in `other` of all these cases of a run. Null if any is missing there, has no verdict or is not comparable. */
export function counterparts(run: Conditions, results: CaseResult[], other: Scorecard): CaseResult[] | null {
  const theirs = new Map(other.cases.map((each) => [caseIdentity(each), each]));
  const found = results.flatMap((result) => {
    const match = theirs.get(caseIdentity(result));
    return match?.verdict && unlikenesses({ run: other, result: match }, { run, result }).length === 0 ? [match] : [];
  });
  return found.length === results.length ? found : null;
}
