import type { ArmResult, CaseResult } from '../model/case-result.ts';
import type { Aggregates } from '../model/scorecard.ts';
import { known, mean, reaches } from '../stats/summary.ts';

export interface CaseAggregates {
  score: number | null;
  passRate: number | null;
  scoreWithout?: number;
  passRateWithout?: number;
  delta?: number;
}

/** A case's totals as `claude plugin eval` defines them. A case with no verdict has no score either. */
export function caseAggregates({ verdict, arms }: CaseResult): CaseAggregates {
  const scoreOf = (arm: ArmResult | undefined): number | null => (verdict && arm ? arm.score : null);
  const passRateOf = (arm: ArmResult | undefined): number | null =>
    verdict && arm ? mean(known(arm.trials.map(({ score }) => score)).map((each) => Number(reaches(each, 1)))) : null;
  const [score, scoreWithout] = [scoreOf(arms.with), scoreOf(arms.without)];
  return {
    score,
    passRate: passRateOf(arms.with),
    scoreWithout: scoreWithout ?? undefined,
    passRateWithout: passRateOf(arms.without) ?? undefined,
    delta: score !== null && scoreWithout !== null ? score - scoreWithout : undefined,
  };
}

export function aggregatesOf(cases: CaseResult[]): Aggregates {
  const each = cases.map(caseAggregates);
  const meanOf = (key: keyof CaseAggregates): number | null => mean(known(each.map((totals) => totals[key])));
  const meanDelta = meanOf('delta');
  return {
    casesTotal: cases.length,
    casesPassed: cases.filter(({ verdict }) => verdict === 'PASS').length,
    overallScore: meanOf('score'),
    overallPassRate: meanOf('passRate'),
    ...(meanDelta === null ? {} : { meanDelta }),
  };
}
