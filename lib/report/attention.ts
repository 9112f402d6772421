import { isHookTest, isWork, withoutProbes } from '../model/actions.ts';
import { type CaseResult, trialsOf } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { describeFailure } from '../model/trial.ts';
import { measuredTrials } from '../score/case-result.ts';
import { missed } from '../score/unknown.ts';
import { known, median, reaches } from '../stats/summary.ts';
import { shellQuote } from '../system/paths.ts';
import { excerpt, plural } from '../system/text.ts';
import { attemptsOf, hamperingOf, questionsOf } from './conditions.ts';
import { byScore, caseCost, caseDuration, caseLabels, dollars, duration, percent } from './format.ts';
import { doubtsAboutJudge, splitVotes } from './judge-attention.ts';

export interface Item {
  text: string;
  details?: string[];
  /** A command to run next. */
  command?: string;
}

/** A list of things that need the author's attention. Every kind of report shows the same lists. */
export interface Attention {
  title: string;
  items: Item[];
}

const WATCH_BELOW = 0.9;
const OUTLIER_FACTOR = 3;
const OUTLIERS_FROM_CASES = 5;
const MISSES_SHOWN = 3;

/** The graders that a case missed, with the judge's or the check's reason. */
export function missesOf(result: CaseResult): string[] {
  const trials = measuredTrials(result.arms.with);
  return result.graders.flatMap(({ name, text }) => {
    const misses = trials.filter((trial) => missed(trial, name));
    const verdict = misses[0]?.verdicts.find(({ grader }) => grader === name);
    if (!verdict || verdict.credit === 1) return [];
    const often = trials.length > 1 ? ` in ${misses.length} of ${trials.length}` : '';
    return [
      `${name} ${verdict.result === 'partial' ? 'partly met' : 'failed'}${often}: ${excerpt(text, 100)} (${excerpt(verdict.explanation, 140)})`,
    ];
  });
}

/** One trial can fail by chance, so a failure seen once is confirmed before anything is edited. */
export function confirmCommand(result: CaseResult, card: Scorecard): string | undefined {
  if (result.verdict === 'PASS' || result.arms.with.measured !== 1 || isHookTest(result.action)) return undefined;
  const shared = !/test\.md$/i.test(result.file);
  return [
    'skill-lab',
    'evaluate',
    result.file,
    ...(shared ? ['--case', result.name] : []),
    '--runs',
    '3',
    ...card.flags,
  ]
    .map(shellQuote)
    .join(' ');
}

/** Joins the cases of which the same thing is said. */
function grouped(
  cases: CaseResult[],
  label: (each: CaseResult) => string,
  say: (each: CaseResult) => string[],
): Item[] {
  const groups = new Map<string, string[]>();
  for (const each of cases)
    for (const said of new Set(say(each))) groups.set(said, [...(groups.get(said) ?? []), label(each)]);
  return [...groups].map(([said, labels]) => {
    const more = labels.length > 4 ? ` and ${labels.length - 3} more` : '';
    return { text: `${labels.slice(0, more ? 3 : 4).join(', ')}${more}: ${said}` };
  });
}

export function errorsOf(result: CaseResult): string[] {
  if (!result.verdict) return [`${result.status}. ${result.reason ?? ''}`];
  return Object.entries(result.arms).flatMap(([name, arm]) => {
    const cause = arm?.trials.find(({ failure }) => failure)?.failure;
    if (!arm || !cause) return [];
    return [`${arm.errors} of ${plural(arm.trials.length, `"${name}" trial`)} not measured. ${describeFailure(cause)}`];
  });
}

function outliers(cases: CaseResult[], label: (each: CaseResult) => string): Item[] {
  const sessions = cases.filter(({ action, verdict }) => isWork(action) && verdict);
  if (sessions.length < OUTLIERS_FROM_CASES) return [];
  const measures = [
    { of: caseCost, show: dollars, floor: 0.01 },
    { of: caseDuration, show: duration, floor: 5000 },
  ];
  return measures.flatMap(({ of, show, floor }) => {
    const perTrial = (each: CaseResult): number | null => {
      const total = of(each);
      return total === null ? null : total / trialsOf(each).length;
    };
    const typical = median(known(sessions.map(perTrial))) ?? 0;
    return sessions
      .filter((each) => (perTrial(each) ?? 0) > Math.max(floor, OUTLIER_FACTOR * typical))
      .map((each) => ({
        text: `${label(each)}: ${show(perTrial(each) ?? 0)} a trial, against a median of ${show(typical)}`,
      }));
  });
}

/** `compared` holds what a comparison has to say. It follows whatever failed or went unmeasured. */
export function attentionFor(card: Scorecard, compared: Attention[]): Attention[] {
  // The routing report explains the probes, except for those that were not measured.
  const cases = byScore(withoutProbes(card.cases));
  const labels = caseLabels(card.cases);
  const label = (each: CaseResult): string => labels.get(each.id) ?? each.id;
  const scored = (each: CaseResult): string => `${label(each)} ${percent(each.arms.with.score)}`;
  const say = (what: (each: CaseResult) => string[] | false | null): Item[] =>
    grouped(cases, label, (each) => what(each) || []);
  const failure = (each: CaseResult): Item => {
    const misses = missesOf(each);
    const more = misses.length > MISSES_SHOWN ? [`and ${misses.length - MISSES_SHOWN} more`] : [];
    const text = `${scored(each)} ${each.verdict}${each.reason ? `: ${each.reason}` : ''}`;
    return { text, details: [...misses.slice(0, MISSES_SHOWN), ...more], command: confirmCommand(each, card) };
  };
  const neverLoaded = ({ subject, selection, arms, verdict, action }: CaseResult): boolean =>
    verdict !== null &&
    isWork(action) &&
    subject.kind !== 'plugin' &&
    arms.with.trials.some(({ fired }) => fired === false) &&
    arms.with.fired === 0 &&
    !selection.some(({ expect }) => expect === 'quiet');
  const lists: Attention[] = [
    {
      title: 'Hard gates that failed',
      items: card.criteria
        .filter(
          ({ severity, passed, criterion_id }) => severity === 'hard' && !passed && criterion_id !== 'gate:suites-load',
        )
        .map(({ expected, evidence }) => ({
          text: `Expected: ${String(expected)}`,
          details: evidence.slice(0, 10).map(String),
        })),
    },
    { title: 'Failures', items: cases.filter(({ verdict }) => verdict && verdict !== 'PASS').map(failure) },
    { title: 'Not measured', items: grouped(byScore(card.cases), label, errorsOf) },
    { title: 'Could have scored more', items: say(hamperingOf) },
    { title: 'Attempts that were made again', items: grouped(byScore(card.cases), label, attemptsOf) },
    { title: 'Stopped to ask', items: say(questionsOf) },
    {
      title: 'Hooks that went wrong',
      items: say(({ arms }) => arms.with.trials.flatMap((trial) => trial.hook_faults ?? [])),
    },
    ...compared,
    {
      title: 'Passed, but under 90%',
      items: cases
        .filter(({ verdict, arms }) => verdict === 'PASS' && !reaches(arms.with.score ?? 0, WATCH_BELOW))
        .map((each) => ({ text: scored(each) })),
    },
    {
      title: 'Passed last time',
      items: cases
        .filter(({ verdict, previous }) => verdict && verdict !== 'PASS' && previous?.verdict === 'PASS')
        .map((each) => ({
          text: `${scored(each)}, from ${percent(each.previous?.score)} in ${each.previous?.run_id}`,
        })),
    },
    {
      title: 'Not compared with the last run',
      items: say(({ verdict, previous_unlike: why }) => (verdict && verdict !== 'PASS' && why ? [why] : [])),
    },
    {
      title: 'Denied tools',
      items: say(
        (each) =>
          !isHookTest(each.action) &&
          trialsOf(each).flatMap(({ denials }) =>
            denials.map(
              ({ tool, detail, by }) => `${tool} ${excerpt(detail, 60)} (by ${by === 'hook' ? 'a hook' : `the ${by}`})`,
            ),
          ),
      ),
    },
    {
      title: 'Never loaded, so the score says nothing of the skill',
      items: say((each) => neverLoaded(each) && [`the ${each.subject.kind} did not load in any trial`]),
    },
    { title: 'No gain', items: say(({ no_gain }) => no_gain && ['passes as well without the target']) },
    {
      title: 'Stopped by the turn cap',
      items: say((each) => trialsOf(each).some(({ ending }) => ending === 'turn-cap') && ['graded on unfinished work']),
    },
    { title: 'Outliers in cost or time', items: outliers(cases, label) },
    { title: 'The judge disagreed with itself', items: say(splitVotes) },
    { title: 'Worth testing the judge, with `skill-lab calibrate`', items: say(doubtsAboutJudge) },
    {
      title: 'Measured on an earlier Claude Code',
      items: grouped(card.cases, label, ({ claude_version }) => (claude_version ? [`version ${claude_version}`] : [])),
    },
    {
      title: 'Not reused',
      items: say(({ arms }) => Object.values(arms).flatMap((arm) => arm?.rerun_reason ?? [])),
    },
    { title: 'For human review', items: card.remaining_human_review_points.map((text) => ({ text })) },
  ];
  return lists.filter(({ items }) => items.length > 0);
}
