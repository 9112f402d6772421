import type { Calibration, Proportion } from '../model/calibration.ts';
import type { CaseResult, GraderResult } from '../model/case-result.ts';
import { clopperPearson } from '../stats/proportion.ts';
import { measuredTrials } from './case-result.ts';

/** Two judges' verdicts on one criterion of one trial. */
export interface Pairing {
  case: string;
  arm: string;
  trial: string;
  grader: string;
  criterion: string;
  first: GraderResult;
  second: GraderResult;
}

export interface Label {
  trial: string;
  grader: string;
  passes: boolean;
}

/** `first` and `second` are one case, with the same trials, as each judge graded it. */
export function pairingsOf(first: CaseResult, second: CaseResult): Pairing[] {
  const judged = first.graders.filter(({ type }) => type === 'judge');
  return Object.entries(first.arms).flatMap(([arm, result]) =>
    // An empty trial fails by rule, and no judge reads it.
    measuredTrials(result)
      .filter(({ empty }) => !empty)
      .flatMap((trial) => {
        const again = second.arms[arm as keyof CaseResult['arms']]?.trials.find(({ id }) => id === trial.id);
        return judged.flatMap(({ name, text }) => {
          const [one, two] = [trial, again].map((each) => each?.verdicts.find(({ grader }) => grader === name));
          return one && two && trial.id
            ? [{ case: first.id, arm, trial: trial.id, grader: name, criterion: text, first: one, second: two }]
            : [];
        });
      }),
  );
}

/** By credit, since PASS and PARTIAL earn the same on a criterion whose ceiling is PARTIAL. */
export function worth({ credit, result }: GraderResult): number {
  return credit ?? (result === 'pass' ? 1 : result === 'partial' ? 0.5 : 0);
}

export function disagrees({ first, second }: Pairing): boolean {
  return worth(first) !== worth(second);
}

function byArm(pairings: Pairing[]): [string, Pairing[]][] {
  return [...new Set(pairings.map(({ arm }) => arm))].map((arm) => [arm, pairings.filter((each) => each.arm === arm)]);
}

export function agreementOf(pairings: Pairing[]): Calibration['agreement'] {
  return byArm(pairings).map(([arm, own]) => ({
    arm,
    verdicts: own.length,
    agreed: own.filter((each) => !disagrees(each)).length,
    first_kinder: own.filter(({ first, second }) => worth(first) > worth(second)).length,
    second_kinder: own.filter(({ first, second }) => worth(first) < worth(second)).length,
  }));
}

function rateOf(outcomes: boolean[]): Proportion {
  const [hits, of] = [outcomes.filter(Boolean).length, outcomes.length];
  return { hits, of, rate: of > 0 ? hits / of : null, interval: of > 0 ? clopperPearson(hits, of) : null };
}

/** A verdict counts as a pass only with full credit. */
export function accuracyOf(pairings: Pairing[], labels: Label[]): NonNullable<Calibration['accuracy']> {
  const truth = new Map(labels.map(({ trial, grader, passes }) => [`${trial} ${grader}`, passes]));
  const labelOf = ({ trial, grader }: Pairing): boolean | undefined => truth.get(`${trial} ${grader}`);
  return byArm(pairings.filter((each) => labelOf(each) !== undefined)).flatMap(([arm, own]) =>
    (['first', 'second'] as const).map((judge) => {
      const right = (passes: boolean): Proportion =>
        rateOf(own.filter((each) => labelOf(each) === passes).map((each) => (worth(each[judge]) === 1) === passes));
      return { arm, judge, sensitivity: right(true), specificity: right(false) };
    }),
  );
}
