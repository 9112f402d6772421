import { isHookTest } from '../model/case.ts';
import type { CaseResult } from '../model/case-result.ts';
import type { RunComparison } from '../model/comparison.ts';
import { type Problem, problem, refuse } from '../model/problem.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { known, mean } from '../stats/summary.ts';
import { plural } from '../system/text.ts';
import { compareCases } from './comparison.ts';
import { weightedScore } from './trial-result.ts';

interface Match {
  before: CaseResult;
  now: CaseResult;
}

/** Sets the `with` arm of one stored run against that of another, on the cases that are the same in both. */
export function compareRuns(older: Scorecard, newer: Scorecard, minDelta: number | null): RunComparison {
  if (older.scripted !== newer.scripted) {
    const message = `${(older.scripted ? older : newer).run_id} is a rehearsal against a scripted model, and the other run is real.`;
    refuse('RUNS_UNLIKE', null, message, 'Compare two real runs, or two rehearsals.');
  }
  const earlier = new Map(older.cases.map((each) => [each.id, each]));
  const common = newer.cases.flatMap((now) => {
    const before = earlier.get(now.id);
    return before ? [{ before, now }] : [];
  });
  const matches = common.filter(isSameCase).map(scoredAlike);
  // A run that stopped once it was settled has already looked at its trials that often.
  const looks = Math.max(older.decision.looks, newer.decision.looks);
  const decision = { min_delta: minDelta, max_runs: null, looks, thresholds: false };
  const comparison = compareCases(matches.map(asArms), decision) ?? refuseDisjoint(common.length);
  const missingFrom = (card: Scorecard, other: Scorecard): string[] => {
    const present = new Set(card.cases.map(({ id }) => id));
    return other.cases.map(({ id }) => id).filter((id) => !present.has(id));
  };
  return {
    format_version: 1,
    old_run: older.run_id,
    new_run: newer.run_id,
    scripted: newer.scripted,
    decision,
    comparison,
    only_in_old: missingFrom(newer, older),
    only_in_new: missingFrom(older, newer),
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

function isSameCase({ before, now }: Match): boolean {
  return before.fingerprint === now.fingerprint;
}

/** A grader that is only an indicator beside a baseline is scored without one, so both runs are scored on what both scored. */
function scoredAlike({ before, now }: Match): Match {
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
      const rows = verdicts.map(({ grader, credit }) => ({ weight: weights.get(grader) ?? 0, credit }));
      return { ...trial, verdicts, score: trial.score === null ? null : weightedScore(rows, trial.empty) };
    });
    const scores = known(trials.map(({ score }) => score));
    return { ...result, arms: { with: { ...result.arms.with, trials, score: mean(scores), measured: scores.length } } };
  };
  return { before: rescored(before), now: rescored(now) };
}

function asArms({ before, now }: Match): CaseResult {
  return { ...now, arms: { with: now.arms.with, old: before.arms.with } };
}

function differences(older: Scorecard, newer: Scorecard, matches: Match[]): Problem[] {
  const settings: [string, (string | null)[][]][] = [
    ['model', matches.map(({ before, now }) => [before.model, now.model])],
    ['judge', matches.map(({ before, now }) => [before.judge_model, now.judge_model])],
    ['version of Claude Code', [[older.provenance.claude_version, newer.provenance.claude_version]]],
  ];
  return settings.flatMap(([what, values]) => {
    const changes = new Set(values.flatMap(([was, is]) => (was && is && was !== is ? `${was}, then ${is}` : [])));
    const message = `The ${what} differs: ${[...changes].join('; ')}.`;
    return changes.size > 0 ? problem('RUNS_DIFFER', null, message, 'Δ may come from that, and not from an edit.') : [];
  });
}
