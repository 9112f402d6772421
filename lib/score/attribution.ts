import { isWork } from '../model/actions.ts';
import type { GraderInfo, TrialResult } from '../model/case-result.ts';
import type { Firing, GraderDelta, SkillComparison } from '../model/comparison.ts';
import { average, groupBy, known, mean, sum, tidy } from '../stats/summary.ts';
import { type Pair, scoresOf } from './pairs.ts';

/** Checks of a reply's shape, which may be one that only the skill describes. */
const FORMAT_GRADERS = new Set(['regex', 'json_schema']);
/** How much better the trials that fired must score before the misses are worth fixing. */
const TELLING_GAP = 0.2;

type Attribution = Pick<SkillComparison, 'graders' | 'firing' | 'findings'>;

/** Where one skill's Δ comes from. */
export function attribute(pairs: Pair[], delta: number | null): Attribution {
  const graders = byGrader(pairs);
  const wanted = pairs.filter(
    ({ result }) => isWork(result.action) && !result.selection.some(({ expect }) => expect === 'quiet'),
  );
  const firing = firingOf(wanted.flatMap((pair) => pair.with));
  const firedBefore = wanted.some(({ baseline }) => baseline.some(({ fired }) => fired));
  // A plugin can also act through its hooks and servers, with no skill firing.
  const isPlugin = pairs.some(({ result }) => result.subject.kind === 'plugin');
  const findings: Attribution['findings'] = [];
  if (firing?.fired.trials === 0) {
    if (firedBefore) findings.push('mend-description');
    else if (!isPlugin || wanted.every(({ result }) => result.selection.length > 0)) findings.push('never-fired');
  } else if (gainFromFiring(wanted, firing) >= TELLING_GAP) findings.push('mend-description');
  if (isMostlyFormat(graders, delta ?? 0)) findings.push('format-only');
  return { graders, firing, findings };
}

export function formatGraders(graders: GraderDelta[]): GraderDelta[] {
  return graders.filter(({ type }) => FORMAT_GRADERS.has(type));
}

function isMostlyFormat(graders: GraderDelta[], delta: number): boolean {
  const format = formatGraders(graders);
  const gain = sum(format.map(({ contribution }) => contribution));
  return delta > 0 && format.length < graders.length && gain > delta / 2 + 1e-9;
}

function firingOf(trials: TrialResult[]): Firing | null {
  const share = (wanted: boolean): Firing['fired'] => {
    const scores = scoresOf(trials.filter(({ fired }) => fired === wanted));
    return { trials: scores.length, score: mean(scores) };
  };
  return trials.some(({ fired }) => fired !== null) ? { fired: share(true), not_fired: share(false) } : null;
}

/** Within cases where it can be, since a skill may fire on just the easy ones. */
function gainFromFiring(pairs: Pair[], overall: Firing | null): number {
  const gap = (firing: Firing | null): number | null => {
    const [fired, missed] = known([firing?.fired.score, firing?.not_fired.score]);
    return fired === undefined || missed === undefined ? null : fired - missed;
  };
  return mean(known(pairs.map((pair) => gap(firingOf(pair.with))))) ?? gap(overall) ?? 0;
}

function creditOf(trial: TrialResult, name: string): number | null {
  const credit = trial.verdicts.find(({ grader }) => grader === name)?.credit ?? null;
  return credit !== null && trial.empty ? 0 : credit;
}

/** The mean part of a trial's score that one grader earned. */
function earned(trials: TrialResult[], grader: GraderInfo, all: GraderInfo[]): number {
  const parts = trials.map((trial) => {
    const possible = sum(all.map(({ name, weight }) => (creditOf(trial, name) === null ? 0 : weight)));
    return possible > 0 ? (grader.weight * (creditOf(trial, grader.name) ?? 0)) / possible : 0;
  });
  return average(parts);
}

function byGrader(pairs: Pair[]): GraderDelta[] {
  const rows = pairs.flatMap((pair) => pair.result.graders.map((grader) => ({ pair, grader })));
  return groupBy(rows, ({ grader }) => JSON.stringify([grader.type, grader.name, grader.text]))
    .map((same) => {
      const { name, type, text } = same[0].grader;
      const rate = (arm: 'with' | 'baseline'): number | null =>
        mean(known(same.map(({ pair }) => mean(known(pair[arm].map((trial) => creditOf(trial, name)))))));
      const gains = same.map(({ pair, grader }) => {
        const { graders } = pair.result;
        return pair.stratum ? earned(pair.with, grader, graders) - earned(pair.baseline, grader, graders) : 0;
      });
      return {
        name,
        type,
        text,
        cases: same.map(({ pair }) => pair.result.id),
        with: rate('with'),
        baseline: rate('baseline'),
        contribution: tidy(sum(gains) / pairs.length),
      };
    })
    .filter((row) => row.with !== null || row.baseline !== null)
    .sort((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution));
}
