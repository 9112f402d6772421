import { type Comparison, type Estimate, type Loss, lossesIn, type SkillComparison } from '../model/comparison.ts';
import { plural } from '../system/text.ts';
import { dollars, duration, gain, percent, points, span } from './format.ts';

/** A comparison's figures in plain words. */

export type Tone = 'good' | 'warn' | 'bad' | 'neutral';

/** `better` and `worse` are against either baseline. `unknown` is a verdict that hangs on trials that are unknown. */
export type EstimateKind = 'better' | 'worse' | 'suspected' | 'unchanged' | 'unclear' | 'unknown' | 'not-measured';

export interface Statement<Kind extends string = EstimateKind> {
  kind: Kind;
  tone: Tone;
  /** The result in a few words, such as "Helps". */
  result: string;
  /** What it rests on, such as "83% with it, 37% without (+46 points; likely +13 to +67)". */
  detail: string;
}

type Baseline = Comparison['baseline'];

const WORDS = {
  without: { better: 'Helps', worse: 'Hurts', unclear: 'No clear effect', now: 'with it', before: 'without' },
  old: { better: 'Better', worse: 'Worse', unclear: 'No loss found', now: 'now', before: 'before' },
};

export function textOf({ result, detail }: Statement<string>): string {
  return detail ? `${result}: ${detail}` : result;
}

/** Such as "83% with it, 37% without". */
export function bothScores({ score }: Pick<Estimate, 'score'>, baseline: Baseline): string {
  return `${percent(score.with)} ${WORDS[baseline].now}, ${percent(score.baseline)} ${WORDS[baseline].before}`;
}

export function statementOf(estimate: Estimate, baseline: Baseline): Statement {
  const { verdict, range } = estimate;
  const scores = bothScores(estimate, baseline);
  if (verdict === null && range) {
    const detail = `the unknown trials leave the difference anywhere from ${span(range)} points`;
    return { kind: 'unknown', tone: 'warn', result: 'No verdict', detail };
  }
  if (verdict === null)
    return { kind: 'not-measured', tone: 'warn', result: 'Not compared', detail: 'no case was measured both ways' };
  if (verdict === 'unchanged')
    return { kind: verdict, tone: 'neutral', result: 'Unchanged', detail: 'its cases use nothing that was edited' };
  if (estimate.too_few_trials)
    return { kind: 'unclear', tone: 'neutral', result: 'Too few trials to tell', detail: scores };
  const missed = baseline === 'old' && verdict === 'inconclusive' && missedLoss(estimate.interval?.[0] ?? 0);
  const detail = missed ? `${scores}; ${missed}` : `${scores} (${gain(estimate)})`;
  if (verdict === 'inconclusive') return { kind: 'unclear', tone: 'neutral', result: WORDS[baseline].unclear, detail };
  return { kind: verdict, tone: verdict === 'better' ? 'good' : 'bad', result: WORDS[baseline][verdict], detail };
}

/** `low` is the lower end of a difference's range. */
export function missedLoss(low: number): string | null {
  if (low > -0.005) return null;
  return low < -0.995
    ? 'even a large loss could have been missed'
    : `a mean loss of up to ${points(low).slice(1)} points could have been missed`;
}

/** A skill's mean does not speak for it where some of its cases are worse, or may be. */
export function skillStatement(skill: SkillComparison, comparison: Comparison): Statement {
  const statement = statementOf(skill, comparison.baseline);
  const among = (state: Loss['state']): Loss[] =>
    lossesIn(comparison, state).filter(({ cases }) => cases.some((id) => skill.cases.includes(id)));
  const which = (losses: Loss[]): string => {
    const count = skill.cases.filter((id) => losses.some(({ cases }) => cases.includes(id))).length;
    const isJoint = losses.some(({ cases }) => cases.some((id) => !skill.cases.includes(id)));
    return `in ${count} of ${plural(skill.cases.length, skill.probes ? 'probe' : 'case')}${isJoint ? ", taken with other skills' cases" : ''}`;
  };
  const [proven, suspected, unknown] = [among('proven'), among('suspected'), among('unknown')];
  // A loss over several skills is put down only to those that score lower.
  const isOwn = (loss: Loss): boolean => (skill.delta ?? -1) < 0 || loss.cases.every((id) => skill.cases.includes(id));
  if (skill.verdict === 'worse') return statement;
  if (proven.some(isOwn)) return { kind: 'worse', tone: 'bad', result: 'Worse', detail: which(proven) };
  if (suspected.some(isOwn))
    return { kind: 'suspected', tone: 'warn', result: 'Loss suspected', detail: which(suspected) };
  if (unknown.length === 0 || skill.verdict === null) return statement;
  return {
    kind: 'unknown',
    tone: 'warn',
    result: 'No verdict',
    detail: `unknown trials could hide a loss ${which(unknown)}`,
  };
}

/** Whether today's version was used in none of the trials that were compared. */
export function neverLoaded({ findings, firing }: SkillComparison): boolean {
  return findings.includes('never-fired') || (findings.includes('mend-description') && firing?.fired.trials === 0);
}

/** Whether a verdict on these cases carries over to others. Null where there is no verdict to carry over. */
export function beyondTheseCases({ tasks, paired, verdict }: Estimate): string | null {
  if (!tasks || (verdict !== 'better' && verdict !== 'worse')) return null;
  if (tasks.verdict === verdict) return 'Expect the same on other requests like these.';
  const these = paired === 1 ? 'this case' : `these ${paired} cases`;
  const twins = tasks.n < paired ? `, which are ${plural(tasks.n, 'request')} in different words` : '';
  const needed = tasks.cases_needed
    ? `To speak for other requests too, it takes about ${tasks.cases_needed} different cases.`
    : 'They differ too much to speak for other requests.';
  return `That is shown for ${these} only${twins}. ${needed}`;
}

const cents = (usd: number): string => (usd >= 0.0005 && usd < 0.1 ? `$${usd.toFixed(3)}` : dollars(usd));
const tokens = (count: number): string => `${count < 1000 ? count.toFixed(0) : `${(count / 1000).toFixed(1)}k`} tokens`;

/** What a task takes in each arm. Null where that is not the skill's doing, and for probes, which do no task. */
export function costInUse(skill: SkillComparison, baseline: Comparison['baseline']): string | null {
  if (skill.probes || skill.verdict === 'unchanged' || neverLoaded(skill)) return null;
  // What was paid depends on which trial filled the prompt cache, so it is not `cost_usd` that is compared.
  const measures = [
    [skill.tokens, tokens],
    [skill.cold_cost_usd, cents],
    [skill.duration_ms, duration],
  ] as const;
  const both = measures.flatMap(([arms, show]) =>
    arms?.with && arms.baseline ? { now: show(arms.with), before: show(arms.baseline) } : [],
  );
  const [now, before] = [both.map((each) => each.now).join(', '), both.map((each) => each.before).join(', ')];
  const arms = baseline === 'old' ? `${now} now; ${before} before` : `${now} with it; ${before} without`;
  return both.length > 0 ? `Per task${skill.complete ? '' : ', in the trials that were measured'}: ${arms}.` : null;
}
