import { isProbe } from '../model/actions.ts';
import { type CaseResult, trialsOf } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';
import type { TrialView } from '../model/trial-view.ts';
import { byScore, caseLabels } from '../report/format.ts';
import { renderCase } from '../report/html/case.tsx';
import { renderPage } from '../report/html/page.tsx';
import { HTML_REPORT, type RunFolder } from '../store/store.ts';
import { writeAtomic } from '../system/files.ts';
import { trendOf } from './history.ts';
import { readTrialView } from './trial-views.ts';

/** The page stays quick to open: its text is shared among the trials, and a very large run shows the worst of each arm. */
const TEXT_BUDGET = 12_000_000;
const LONGEST_VIEW = 150_000;
const MOST_VIEWS = 2400;

/** Writes a run's `report.html`, and gives its path. */
export async function writeHtmlReport(card: Scorecard, run: RunFolder): Promise<string> {
  const pool = run.pool();
  const labels = caseLabels(card.cases);
  const arms = card.cases.flatMap((each) => Object.values(each.arms)).length;
  const trials = card.cases.flatMap(trialsOf).length;
  const perArm = trials > MOST_VIEWS ? Math.max(1, Math.floor(MOST_VIEWS / arms)) : Infinity;
  const budget = Math.min(LONGEST_VIEW, TEXT_BUDGET / Math.min(trials, arms * perArm));
  const rendered = { cases: [] as string[], probes: [] as string[] };
  // One case at a time, so that only its transcripts are in memory.
  for (const [index, result] of byScore(card.cases).entries()) {
    const views = new Map<string, TrialView | null>();
    for (const id of shownTrials(result, perArm)) views.set(id, await readTrialView(id, pool));
    rendered[isProbe(result.action) ? 'probes' : 'cases'].push(
      renderCase({ result, label: labels.get(result.id) ?? result.id, index, views, budget }),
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
