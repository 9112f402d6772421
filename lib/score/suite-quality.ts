import { isWork } from '../model/actions.ts';
import { type CaseResult, type GraderInfo, type TrialResult, trialsOf } from '../model/case-result.ts';
import type { MeasuredCase } from '../model/measurement.ts';
import type { FileUse, SuiteQuality } from '../model/suite-quality.ts';
import { groupBy } from '../stats/summary.ts';

function joined(uses: FileUse[]): FileUse {
  const read = new Set(uses.flatMap((use) => use.read));
  const unread = new Set(uses.flatMap((use) => use.unread.filter((path) => !read.has(path))));
  return { read: [...read].sort(), unread: [...unread].sort(), certain: uses.every(({ certain }) => certain) };
}

/** Over a case's trials with the target. One that did not finish could have read anything. */
export function fileUseOfCase({ arms }: MeasuredCase): FileUse | undefined {
  const trials = arms.find(({ arm }) => arm.name === 'with')?.trials ?? [];
  const uses = trials.flatMap(({ fileUse }) => fileUse ?? []);
  if (uses.length === 0) return undefined;
  const use = joined(uses);
  return { ...use, certain: use.certain && uses.length === trials.length };
}

/** Whether a grader that counts gave this result in each of the trials. An unknown trial could have given any. */
function always(result: 'pass' | 'fail', { name }: GraderInfo, trials: TrialResult[] = []): boolean {
  const gives = ({ score, hampered, verdicts }: TrialResult): boolean =>
    score !== null &&
    !(hampered && result === 'fail') &&
    verdicts.some((each) => each.grader === name && each.credit !== null && each.result === result && !each.unverified);
  return trials.length > 0 && trials.every(gives);
}

/** What the trials show of the suite itself. Undefined where no case of real work was graded. */
export function suiteQualityOf(cases: CaseResult[]): SuiteQuality | undefined {
  const worked = cases.filter(({ action }) => isWork(action));
  const assertions = worked.flatMap((result) => {
    const scored = result.arms.with.trials.flatMap(({ verdicts }) => verdicts.filter(({ credit }) => credit !== null));
    return result.graders.flatMap((grader) =>
      scored.some((each) => each.grader === grader.name) ? { result, grader } : [],
    );
  });
  if (assertions.length === 0) return undefined;
  const where = (holds: (result: CaseResult, grader: GraderInfo) => boolean): SuiteQuality['never_pass'] =>
    assertions
      .filter(({ result, grader }) => holds(result, grader))
      .map(({ result, grader }) => ({ case: result.id, grader: grader.name, text: grader.text }));
  return {
    assertions: assertions.length,
    // A negative control is meant to pass without the target.
    pass_without: where(
      ({ arms, selection }, grader) =>
        !selection.some(({ expect }) => expect === 'quiet') &&
        always('pass', grader, arms.with.trials) &&
        always('pass', grader, arms.without?.trials),
    ),
    never_pass: where((result, grader) => always('fail', grader, trialsOf(result))),
    unread_files: groupBy(worked, ({ target }) => target ?? '').flatMap((own) => {
      const { unread, certain } = joined(own.flatMap(({ skill_files }) => skill_files ?? []));
      const isSure = certain && own.every(({ skill_files }) => skill_files);
      // A script that ran may have imported its neighbours, so where there is doubt only pages are named.
      return unread
        .filter((path) => isSure || /\.md$/i.test(path))
        .map((path) => ({ target: own[0].target ?? '', path, certain: isSure }));
    }),
  };
}

/** Null where the trial could have scored otherwise. */
function creditsOf({ score, hampered, verdicts }: TrialResult): string | null {
  const scored = verdicts.flatMap(({ grader, credit }) => (credit === null ? [] : `${grader}=${credit}`));
  return score === null || hampered ? null : scored.sort().join('\n');
}

/**
 * Whether the case had room for a gain that its skill did not take: it loaded in every trial, and each missed just the
 * checks that each trial without it did. Equal means alone could be chance. A case with no room is `no_gain`.
 */
export function isIdle({ action, subject, verdict, arms }: CaseResult): boolean {
  if (!isWork(action) || subject.kind !== 'skill' || !verdict || verdict === 'PASS' || arms.with.score === 1)
    return false;
  if (!arms.without?.trials.length || !arms.with.trials.every(({ fired }) => fired)) return false;
  const outcomes = new Set([...arms.with.trials, ...arms.without.trials].map(creditsOf));
  return outcomes.size === 1 && !outcomes.has(null);
}
