import { isHookTest, isWork, withoutProbes } from '../model/actions.ts';
import { type CaseResult, type TrialResult, trialsOf } from '../model/case-result.ts';
import { hostName } from '../model/host.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { measuredTrials } from '../score/case-result.ts';
import { remarksOf, withId } from '../score/gates.ts';
import { isIdle } from '../score/suite-quality.ts';
import { known, median, reaches } from '../stats/summary.ts';
import { excerpt, plural } from '../system/text.ts';
import { attemptsOf, describeRestricted, ownModelsOf, questionsOf } from './conditions.ts';
import { byScore, caseCost, caseDuration, dollars, duration, percent } from './format.ts';
import {
  type ArmName,
  type Attention,
  grouped,
  type Item,
  itemAbout,
  type Mentioner,
  namesOnly,
  placedTrials,
  type Remark,
} from './items.ts';
import { wantsItsSubject } from './loading.ts';
import { shortfalls } from './shortfalls.ts';
import { unmeasuredItems } from './unmeasured.ts';

const WATCH_BELOW = 0.9;
const OUTLIER_FACTOR = 3;
const OUTLIERS_FROM_CASES = 5;
const REVIEW_POINTS_SHOWN = 2;

/** Whether there is nothing to say of a case's result. */
export function passesCleanly({ verdict, arms }: CaseResult): boolean {
  return verdict === 'PASS' && reaches(arms.with.score ?? 0, WATCH_BELOW);
}

function outliers(cases: CaseResult[], mention: Mentioner): Item[] {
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
      .map((each) =>
        itemAbout([mention(each)], `${show(perTrial(each) ?? 0)} a trial, against a usual ${show(typical)}`),
      );
  });
}

/** Gives a line of the scorecard's lists as an item, with its case where it is a case's remark. */
function namer(cases: CaseResult[], mention: Mentioner): (line: string) => Item {
  const remarks = cases.flatMap((result) =>
    Object.values(remarksOf(result))
      .flat()
      .map((text) => ({ result, text })),
  );
  const byLine = new Map(remarks.map((each) => [withId(each.result, each.text), each]));
  return (line) => {
    const found = byLine.get(line);
    return found ? itemAbout([mention(found.result)], found.text) : { text: line };
  };
}

function failedGates({ criteria, cases }: Scorecard, mention: Mentioner): Item[] {
  return criteria
    .filter(
      ({ severity, passed, criterion_id }) => severity === 'hard' && !passed && criterion_id !== 'gate:suites-load',
    )
    .map(({ expected, evidence }) => {
      const found = evidence.slice(0, 10).map(String).map(namer(cases, mention));
      const about = found.flatMap((each) => each.about ?? []);
      return { text: `Expected: ${String(expected)}`, about, details: found.map(({ text }) => text) };
    });
}

function inTrials(result: CaseResult, say: (trial: TrialResult, arm: ArmName) => string[]): Remark[] {
  return placedTrials(result).flatMap((at) => say(at.trial, at.arm).map((said) => ({ said, at })));
}

function denialsOf(result: CaseResult): Remark[] {
  if (isHookTest(result.action)) return [];
  return inTrials(result, ({ denials }) =>
    denials.map(
      ({ tool, detail, by }) => `${tool} ${excerpt(detail, 60)} (by ${by === 'hook' ? 'a hook' : `the ${by}`})`,
    ),
  );
}

function isUnused(result: CaseResult): boolean {
  const { verdict, subject, arms } = result;
  const isKnown = verdict !== null && arms.with.trials.some(({ fired }) => fired === false);
  return isKnown && wantsItsSubject(result) && subject.kind !== 'plugin' && arms.with.fired === 0;
}

/**
 * `compared` holds what a comparison has to say. It follows whatever failed or went unmeasured. `unloaded` holds the
 * cases of skills that never loaded, of which the skill's own line has said enough.
 */
export function attentionFor(
  card: Scorecard,
  compared: Attention[],
  unloaded: Set<string>,
  mention: Mentioner,
): Attention[] {
  // The routing report explains the probes, except for those that were not measured.
  const cases = byScore(withoutProbes(card.cases));
  const loaded = cases.filter(({ id }) => !unloaded.has(id));
  const failing = cases.filter(({ verdict }) => verdict && verdict !== 'PASS');
  const say = (what: (each: CaseResult) => Remark[] | false, among = cases): Item[] =>
    grouped(among, mention, (each) => what(each) || []);
  const byName = (title: string, items: Item[]): Attention => ({ title, items, short: namesOnly(items) });
  const inFullOnly = (title: string, items: Item[]): Attention => ({ title, items, short: [] });
  const points = card.remaining_human_review_points.map(namer(card.cases, mention));
  const lists: Attention[] = [
    { title: 'Hard gates that failed', items: failedGates(card, mention) },
    shortfalls(failing, unloaded, card, mention),
    { title: 'Not measured', items: unmeasuredItems(card, mention) },
    { title: 'Could have scored more', items: say(describeRestricted, byScore(card.cases)) },
    byName('Attempts that were made again', say(attemptsOf, byScore(card.cases))),
    { title: 'Ran on another model', items: say(ownModelsOf) },
    { title: 'Stopped to ask', items: say(questionsOf) },
    {
      title: 'Hooks that went wrong',
      items: say((each) => inTrials(each, (trial, arm) => (arm === 'with' && trial.hook_faults) || [])),
    },
    ...compared,
    byName(
      'Passed, but under 90%',
      say((each) => each.verdict === 'PASS' && !passesCleanly(each) && [percent(each.arms.with.score)]),
    ),
    byName(
      'Passed last time',
      say(
        ({ previous }) => previous?.verdict === 'PASS' && [`${percent(previous.score)} in ${previous.run_id}`],
        failing,
      ),
    ),
    inFullOnly(
      'Not compared with the last run',
      say(({ previous_unlike: why }) => (why ? [why] : []), failing),
    ),
    { title: 'Denied tools', items: say(denialsOf) },
    byName(
      'Never loaded, so the score says nothing of the skill',
      say((each) => isUnused(each) && [`the ${each.subject.kind} was used in no trial`], loaded),
    ),
    byName(
      'Easy case, with no gain since it passes as well without',
      namesOnly(say(({ no_gain }) => no_gain && ['no gain'], loaded)),
    ),
    byName(
      'Idle skill, which loaded and missed the same checks as no skill',
      namesOnly(say((each) => isIdle(each) && ['no gain'])),
    ),
    byName(
      'Stopped by the turn cap',
      say((each) => inTrials(each, ({ ending }) => (ending === 'turn-cap' ? ['graded on unfinished work'] : []))),
    ),
    { title: 'Outliers in cost or time', items: outliers(cases, mention) },
    byName('The judge disagreed with itself', say(splitVotes)),
    inFullOnly('Worth testing the judge, with `skill-lab calibrate`', say(doubtsAboutJudge)),
    {
      title: `Measured on an earlier ${hostName(card.provenance)}`,
      items: say(({ claude_version }) => (claude_version ? [`version ${claude_version}`] : []), card.cases),
    },
    inFullOnly(
      'Not reused',
      say(({ arms }) => Object.values(arms).flatMap((arm) => arm?.rerun_reason ?? [])),
    ),
    {
      title: 'For human review',
      items: points,
      short:
        points.length > REVIEW_POINTS_SHOWN
          ? [{ text: `${plural(points.length, 'point')}, which --verbose lists` }]
          : points,
    },
  ];
  return lists.filter(({ items }) => items.length > 0);
}

/** The criteria of a case on which the judge's votes differed. */
function splitVotes(result: CaseResult): string[] {
  const verdicts = trialsOf(result).flatMap((trial) => trial.verdicts);
  return result.graders.flatMap(({ name, text }) => {
    const voted = verdicts.filter(({ grader, votes }) => grader === name && (votes?.length ?? 0) > 1);
    const split = voted.filter(({ votes }) => new Set(votes).size > 1).length;
    return split > 0 ? [`${name} in ${split} of ${plural(voted.length, 'trial')} (${excerpt(text, 80)})`] : [];
  });
}

/** Signs that a difference between the arms is the judge's own making. */
function doubtsAboutJudge(result: CaseResult): string[] {
  const judged = new Set(result.graders.filter(({ type }) => type === 'judge').map(({ name }) => name));
  const baseline = measuredTrials(result.arms.without).flatMap(({ verdicts }) =>
    verdicts.filter(({ grader }) => judged.has(grader)),
  );
  if (baseline.length === 0 || result.delta === null) return [];
  if (result.delta < -1e-9 && result.arms.with.fired > 0)
    return ['it scores lower with the skill, though the skill fired'];
  return baseline.every((verdict) => verdict.result === 'fail') ? ['the baseline fails every judged check'] : [];
}
