import { type CaseResult, trialsOf } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';
import type { Story, TrendPoint } from '../model/story.ts';
import { byScore, caseLabels } from '../report/format.ts';
import { renderCase } from '../report/html/case.tsx';
import { renderPage } from '../report/html/page.tsx';
import { totalled } from '../score/scorecard.ts';
import { known, mean } from '../stats/summary.ts';
import { HTML_REPORT, type RunFolder } from '../store/store.ts';
import { writeAtomic } from '../system/files.ts';
import { readStory } from './stories.ts';

/** The page stays quick to open: its text is shared among the trials, and a very large run shows the worst of each arm. */
const TEXT_BUDGET = 12_000_000;
const LONGEST_STORY = 150_000;
const MOST_STORIES = 2400;
const TREND_RUNS = 12;
const RUNS_SEARCHED = 30;

/** Writes a run's `report.html`, and gives its path. */
export async function writeHtmlReport(card: Scorecard, run: RunFolder): Promise<string> {
  const pool = run.pool();
  const labels = caseLabels(card.cases);
  const arms = card.cases.flatMap((each) => Object.values(each.arms)).length;
  const trials = card.cases.flatMap(trialsOf).length;
  const perArm = trials > MOST_STORIES ? Math.max(1, Math.floor(MOST_STORIES / arms)) : Infinity;
  const budget = Math.min(LONGEST_STORY, TEXT_BUDGET / Math.min(trials, arms * perArm));
  const rendered = { cases: [] as string[], probes: [] as string[] };
  // One case at a time, so that only its transcripts are in memory.
  for (const [index, result] of byScore(card.cases).entries()) {
    const stories = new Map<string, Story | null>();
    for (const id of shownTrials(result, perArm)) stories.set(id, await readStory(id, pool));
    rendered[result.action === 'probe' ? 'probes' : 'cases'].push(
      renderCase({ result, label: labels.get(result.id) ?? result.id, index, stories, budget }),
    );
  }
  writeAtomic(run.path(HTML_REPORT), renderPage(card, trendOf(card, run), rendered));
  return run.path(HTML_REPORT);
}

function shownTrials({ arms }: CaseResult, perArm: number): string[] {
  return Object.values(arms).flatMap((arm) =>
    (arm?.trials ?? [])
      .toSorted((a, b) => (a.score ?? -1) - (b.score ?? -1))
      .slice(0, perArm)
      .flatMap(({ id }) => id ?? []),
  );
}

/** Earlier runs that measured all of this run's cases, unedited and on the same models: any other mean would mislead. */
function trendOf(card: Scorecard, run: RunFolder): TrendPoint[] {
  const keyOf = ({ target, id, fingerprint, model, judge_model }: CaseResult): string =>
    [target, id, fingerprint, model, judge_model].join('\0');
  const measured = card.cases.filter(({ verdict }) => verdict);
  const wanted = new Set(totalled(measured).map(keyOf));
  const pointOf = (each: Scorecard | null): TrendPoint[] => {
    if (each?.scripted !== card.scripted || each.started_at > card.started_at) return [];
    const scores = known(
      each.cases.map((result) => (result.verdict && wanted.has(keyOf(result)) ? result.arms.with.score : null)),
    );
    const score = scores.length === wanted.size ? mean(scores) : null;
    return score === null ? [] : [{ runId: each.run_id, startedAt: each.started_at, score, cases: scores.length }];
  };
  const others = run
    .store()
    .runs()
    .filter(({ id }) => id !== run.id && !id.includes('-tune-'))
    .slice(0, RUNS_SEARCHED);
  return [...pointOf(card), ...others.flatMap((other) => pointOf(other.tryScorecard()))].slice(0, TREND_RUNS).reverse();
}
