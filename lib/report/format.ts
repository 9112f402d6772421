import { isHookTest } from '../model/actions.ts';
import type { CaseResult, Interval } from '../model/case-result.ts';
import type { Estimate, SkillComparison } from '../model/comparison.ts';
import type { Progress } from '../model/manifest.ts';
import { distinctTrials } from '../score/pairs.ts';
import { known, reaches, sum, sumOrUnknown } from '../stats/summary.ts';
import { excerpt, plural } from '../system/text.ts';

export const NO_VALUE = '–';

/** Only a perfect score reads as 100%, and only nothing at all as 0%. */
export function percent(share: number | null | undefined): string {
  if (share === null || share === undefined) return NO_VALUE;
  const rounded = Math.round(share * 100);
  return `${share > 1e-9 && share < 1 - 1e-9 ? Math.min(99, Math.max(1, rounded)) : rounded}%`;
}

/** A difference of two scores, in points. */
export function points(delta: number | null | undefined): string {
  if (delta === null || delta === undefined) return NO_VALUE;
  const rounded = Math.round(delta * 100);
  return rounded > 0 ? `+${rounded}` : String(rounded + 0);
}

/** A proven difference leaves 0 out, so neither it nor an end of its range is rounded to 0. */
export function pointsFor(verdict: Estimate['verdict'] | undefined, delta: number | null): string {
  if (delta === null) return NO_VALUE;
  return points(verdict === 'better' ? Math.max(0.01, delta) : verdict === 'worse' ? Math.min(-0.01, delta) : delta);
}

/** The ends of an interval, in points. */
export function span(interval: Interval | null, verdict?: Estimate['verdict']): string {
  return interval ? interval.map((end) => pointsFor(verdict, end)).join(' to ') : NO_VALUE;
}

/** Such as "+41 points; likely +22 to +58". */
export function gain({ delta, interval, verdict }: Pick<Estimate, 'delta' | 'interval' | 'verdict'>): string {
  return `${pointsFor(verdict, delta)} points; likely ${span(interval, verdict)}`;
}

/** A score that falls short of its threshold is not rounded up to it. It is the case's own, unless an arm or trial is given. */
export function caseScore({ arms, threshold }: CaseResult, { score }: { score: number | null } = arms.with): string {
  const isShort = score !== null && !reaches(score, threshold);
  return percent(isShort ? Math.min(score, (Math.round(100 * threshold) - 1) / 100) : score);
}

export function dollars(costUsd: number | null): string {
  if (costUsd === null) return 'unknown';
  return costUsd > 0 && costUsd < 0.005 ? '<$0.01' : `$${costUsd.toFixed(2)}`;
}

export function duration(ms: number): string {
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  const pad = (value: number): string => String(value % 60).padStart(2, '0');
  return minutes < 60 ? `${minutes}m${pad(seconds)}s` : `${Math.floor(minutes / 60)}h${pad(minutes)}m`;
}

/** What a case's trials and their grading cost, when they were made. */
export function caseCost(result: CaseResult): number | null {
  return sumOrUnknown(distinctTrials(result).flatMap((trial) => [trial.cost_usd, trial.judge_cost_usd]));
}

export function tokenCount(count: number): string {
  return `${new Intl.NumberFormat('en-US', { notation: 'compact' }).format(count)} tokens`;
}

/** In dollars, or where no price is known in its trials' tokens. */
export function caseCostText(result: CaseResult): string {
  const [usd, tokens] = [caseCost(result), sumOrUnknown(distinctTrials(result).map((trial) => trial.tokens))];
  return usd === null && tokens ? tokenCount(tokens) : dollars(usd);
}

export function caseDuration(result: CaseResult): number {
  return sum(known(distinctTrials(result).map((trial) => trial.duration_ms)));
}

/** The start of a case's prompt, by which a person knows it. A hook test's input is no help with that. */
export function promptHint({ action, arms }: CaseResult, length = 80): string {
  return isHookTest(action) ? '' : excerpt(arms.with.prompt.replace(/^\s*\/[\w:-]+\s+(?=\S)/, ''), length);
}

/** A skill's name on its line. It has its plugin's before it where the run has `severalTargets`. */
export function subjectLabel(
  { target, subject, probes }: Pick<SkillComparison, 'target' | 'subject' | 'probes'>,
  severalTargets: boolean,
): string {
  const prefix = severalTargets && target && target !== subject.name ? `${target}/` : '';
  return `${prefix}${subject.name || 'no plugin'}${probes ? ' (probes)' : ''}`;
}

/** Such as "a, b and c". */
export function listed(names: string[]): string {
  return names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)}` : names.join('');
}

/** Such as "a, b and 3 more". */
export function firstOf(names: string[], count: number): string {
  return names.slice(0, count).join(', ') + (names.length > count ? ` and ${names.length - count} more` : '');
}

/** The first lines, and one that counts the rest. */
export function firstLines(lines: string[], count: number): string[] {
  return lines.length > count ? [...lines.slice(0, count), `and ${lines.length - count} more`] : lines;
}

/** Such as "a and 2 more cases". */
export function andOtherCases(first: string, { length }: unknown[]): string {
  return length > 0 ? `${first} and ${plural(length, 'more case')}` : first;
}

/** Lowest score first, then the cases that have none. */
export function byScore(cases: CaseResult[]): CaseResult[] {
  const order = ({ verdict, arms }: CaseResult): number =>
    verdict ? (arms.with.score ?? 0) - (verdict === 'FAIL' ? 1 : 0) : 2;
  return cases.toSorted((a, b) => order(a) - order(b));
}

export function progressLine({ done, total, errors, reused, known_cost_usd }: Progress): string {
  const notes = [
    reused > 0 && `${reused} reused`,
    errors > 0 && plural(errors, 'error'),
    known_cost_usd > 0 && `${dollars(known_cost_usd)} so far`,
  ];
  return [`${done} of ${plural(total, 'trial')} done`, ...notes].filter(Boolean).join(', ');
}
