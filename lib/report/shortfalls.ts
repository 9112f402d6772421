import { isHookTest, withoutProbes } from '../model/actions.ts';
import type { CaseResult, GraderInfo, GraderResult, TrialResult } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { measuredTrials } from '../score/case-result.ts';
import { missed } from '../score/unknown.ts';
import { excerpt } from '../system/text.ts';
import { evaluateCommand } from './commands.ts';
import { caseScore, firstLines } from './format.ts';
import { type Attention, grouped, type Item, itemAbout, type Mentioner } from './items.ts';

const MISSES_SHOWN = 3;
/** A short report has room for each miss's reason where so few cases fail, under a table of so few rows. */
const CASES_EXPLAINED = 2;
const ROWS_ABOVE = 10;

interface Miss {
  grader: GraderInfo;
  /** The first trial that missed it, and its verdict there. */
  trial: TrialResult;
  verdict: GraderResult;
  times: number;
  trials: number;
}

function missesIn(result: CaseResult): Miss[] {
  const trials = measuredTrials(result.arms.with);
  return result.graders.flatMap((grader) => {
    const [trial, ...others] = trials.filter((each) => missed(each, grader.name));
    const verdict = trial?.verdicts.find((each) => each.grader === grader.name);
    if (!trial || !verdict || verdict.credit === 1) return [];
    return [{ grader, trial, verdict, times: others.length + 1, trials: trials.length }];
  });
}

/** The graders that a case missed, with the judge's or the check's reason. */
export function missesOf(result: CaseResult): string[] {
  return missesIn(result).map(({ grader, verdict, times, trials }) => {
    const often = trials > 1 ? ` in ${times} of ${trials}` : '';
    const outcome = verdict.result === 'partial' ? 'partly met' : 'failed';
    return `${grader.name} ${outcome}${often}: ${excerpt(grader.text, 100)} (${excerpt(verdict.explanation, 140)})`;
  });
}

/** One trial can fail by chance, so a failure seen once is confirmed before anything is edited. */
export function confirmCommand(result: CaseResult, name: string, card: Scorecard): string | undefined {
  if (result.verdict === 'PASS' || result.arms.with.measured !== 1 || isHookTest(result.action)) return undefined;
  const shared = !/test\.md$/i.test(result.file);
  const selector = name === result.id ? result.name : name;
  const filters = { case: shared ? [selector] : undefined, scenario: undefined, tag: undefined, skill: undefined };
  const alone = { changed: undefined, against: undefined, minDelta: undefined, maxRuns: undefined };
  return evaluateCommand(card, { ...filters, ...alone, paths: [result.file], runs: 3 }) ?? undefined;
}

/** `failing` comes worst first. `unloaded` holds the cases whose skill never loaded, which explains them all. */
export function shortfalls(
  failing: CaseResult[],
  unloaded: Set<string>,
  card: Scorecard,
  mention: Mentioner,
): Attention {
  const items = failing.map((each): Item => {
    const trial = missesIn(each)[0]?.trial;
    const about = mention(each, trial && { arm: 'with', trial });
    const command = confirmCommand(each, about.name, card);
    const said = `${each.verdict} at ${caseScore(each)}.${each.reason ? ` ${each.reason}` : ''}`;
    return {
      ...itemAbout([about], said),
      details: firstLines(missesOf(each), MISSES_SHOWN),
      ...(command ? { advice: 'Seen in one trial. Confirm it before editing anything:', command } : {}),
    };
  });
  const unexplained = failing.filter(({ id }) => !unloaded.has(id));
  const isFew = unexplained.length <= CASES_EXPLAINED && withoutProbes(card.cases).length <= ROWS_ABOVE;
  return { title: 'What fell short', items, short: briefly(unexplained, isFew, mention) };
}

/** The rules that were broken, and then each case's most frequent miss. The table has the scores. */
function briefly(failing: CaseResult[], isFew: boolean, mention: Mentioner): Item[] {
  // A failed hard check is listed under the gates.
  const reasons = grouped(failing, mention, ({ reason, reason_tag }) =>
    reason && reason_tag?.kind !== 'hard-check-failed' ? [reason] : [],
  );
  const misses = failing.flatMap((each) =>
    missesIn(each)
      .sort((a, b) => b.times - a.times)
      .slice(0, isFew ? MISSES_SHOWN : 1)
      .map(({ grader, trial, verdict, times, trials }): Item => {
        const check = excerpt(grader.text || grader.name, isFew || failing.length === 1 ? 100 : 44);
        const often = trials > 1 ? ` (missed ${times} of ${trials})` : ' (missed)';
        const item = itemAbout([mention(each, { arm: 'with', trial })], check + often);
        return isFew ? { ...item, details: [excerpt(verdict.explanation, 140)] } : item;
      }),
  );
  return [...reasons, ...misses];
}
