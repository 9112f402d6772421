import { isHookTest } from '../model/actions.ts';
import type { CaseResult } from '../model/case-result.ts';
import type { RunComparison } from '../model/comparison.ts';
import { hostName, hostVersion } from '../model/host.ts';
import { type Problem, problem, refuse } from '../model/problem.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { mean } from '../stats/summary.ts';
import { plural } from '../system/text.ts';
import { caseIdentity, type Unlikeness, unlikenesses } from './comparable.ts';
import { compareCases } from './comparison.ts';
import { scoresOf } from './pairs.ts';
import { trialScores } from './trial-result.ts';

interface Match {
  before: CaseResult;
  now: CaseResult;
  unlike: Unlikeness[];
}

/** Sets the `with` arm of one stored run against that of another, on the cases that are the same in both. */
export function compareRuns(older: Scorecard, newer: Scorecard, minDelta: number | null): RunComparison {
  if (older.scripted !== newer.scripted) {
    const message = `${(older.scripted ? older : newer).run_id} is a rehearsal against a scripted model, and the other run is real.`;
    refuse('RUNS_UNLIKE', null, message, 'Compare two real runs, or two rehearsals.');
  }
  const earlier = new Map(older.cases.map((each) => [caseIdentity(each), each]));
  // A plugin that was renamed keeps its cases.
  const targets = new Set(newer.cases.map(({ target }) => target));
  const renamed = new Map(older.cases.flatMap((each) => (targets.has(each.target) ? [] : [[each.id, each] as const])));
  const common = newer.cases.flatMap((now): Match[] => {
    const before = earlier.get(caseIdentity(now)) ?? renamed.get(now.id);
    return before
      ? [{ before, now, unlike: unlikenesses({ run: older, result: before }, { run: newer, result: now }) }]
      : [];
  });
  const matches = common.filter(isSameCase).map(scoredAlike);
  // A run that stopped once it was settled has already looked at its trials that often.
  const looks = Math.max(older.decision.looks, newer.decision.looks);
  // Only a run against an old version knows what was edited.
  const edited = newer.decision.staging?.edited.filter(({ has_case }) => has_case) ?? [];
  const decision = { min_delta: minDelta, max_runs: null, looks, thresholds: false, staging: { edited, shards: 1 } };
  const comparison = compareCases(matches.map(asArms), decision) ?? refuseDisjoint(common.length);
  const matched = new Set(common.flatMap(({ before, now }) => [before, now]));
  const onlyIn = ({ cases }: Scorecard): string[] => cases.filter((each) => !matched.has(each)).map(({ id }) => id);
  return {
    format_version: 1,
    old_run: older.run_id,
    new_run: newer.run_id,
    scripted: newer.scripted,
    decision,
    comparison,
    only_in_old: onlyIn(older),
    only_in_new: onlyIn(newer),
    changed: common.filter((match) => !isSameCase(match)).map(({ now }) => now.id),
    broken_hooks: matches
      .filter(({ before, now }) => isHookTest(now.action) && before.verdict === 'PASS' && now.verdict === 'FAIL')
      .map(({ now }) => now.id),
    warnings: differences(older, newer, matches),
  };
}

function refuseDisjoint(changed: number): never {
  const why = changed > 0 ? `: in ${plural(changed, 'case')} of the same name, the task or its graders differ` : '';
  const fix = "To run both versions on today's suite, use `skill-lab evaluate --against REF`.";
  return refuse('RUNS_UNLIKE', null, `The runs have no case in common${why}.`, fix);
}

function isSameCase({ unlike }: Match): boolean {
  return !unlike.some((each) => each.in === 'case');
}

/** A grader that is only an indicator beside a baseline is scored without one, so both runs are scored on what both scored. */
function scoredAlike({ before, now, unlike }: Match): Match {
  const decided = [before, now].flatMap(({ arms }) => arms.with.trials.flatMap(({ verdicts }) => verdicts));
  const unscored = new Set(
    decided
      .filter(({ credit, result }) => credit === null && result !== 'skipped' && result !== 'error')
      .map(({ grader }) => grader),
  );
  const weights = new Map(now.graders.map(({ name, weight }) => [name, weight]));
  const rescored = (result: CaseResult): CaseResult => {
    const trials = result.arms.with.trials.map((trial) => {
      const verdicts = trial.verdicts.map((each) => (unscored.has(each.grader) ? { ...each, credit: null } : each));
      const rows = verdicts.map((each) => ({ ...each, weight: weights.get(each.grader) ?? 0 }));
      return { ...trial, verdicts, ...trialScores(trial.score === null ? [] : rows, trial.empty) };
    });
    const scores = scoresOf(trials);
    return { ...result, arms: { with: { ...result.arms.with, trials, score: mean(scores), measured: scores.length } } };
  };
  return { before: rescored(before), now: rescored(now), unlike };
}

function asArms({ before, now }: Match): CaseResult {
  return { ...now, arms: { with: now.arms.with, old: before.arms.with } };
}

/** The user has asked for these two runs, so a difference other than the case's own is only warned of. */
function differences(older: Scorecard, newer: Scorecard, matches: Match[]): Problem[] {
  const updateOf = ({ before, now }: Match): string[] => {
    const was = before.claude_version ?? hostVersion(older.provenance);
    const is = now.claude_version ?? hostVersion(newer.provenance);
    const [from, to] = [hostName(older.provenance), hostName(newer.provenance)];
    if (from !== to) return [`the host differs: ${from}, then ${to}`];
    return was && is && was !== is ? [`the version of ${to} differs: ${was}, then ${is}`] : [];
  };
  const reasons = new Set([
    ...matches.flatMap(({ unlike }) => unlike.map(({ reason }) => reason)),
    ...matches.flatMap(updateOf),
  ]);
  const caution = 'A difference in scores may come from that, and not from an edit.';
  return [...reasons].map((reason) => problem('RUNS_DIFFER', null, `Between the two runs, ${reason}.`, caution));
}
