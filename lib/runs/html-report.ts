import { type CaseResult, trialsOf } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { answerOf } from '../report/answer.ts';
import { byScore } from '../report/format.ts';
import { armsOf } from '../report/html/arms.ts';
import { headingsOf, renderCase } from '../report/html/case.tsx';
import { renderPage } from '../report/html/page.tsx';
import { type CaseContent, FILES_SHOWN } from '../report/html/trial.tsx';
import { HTML_REPORT, type RunFolder } from '../store/store.ts';
import { writeAtomic } from '../system/files.ts';
import { Attachments } from './attachments.ts';
import { editOf } from './edit-view.ts';
import { trendOf } from './history.ts';
import { readTrialView } from './trial-views.ts';

/** The page stays quick to open: its text is shared among the trials, and a very large run shows some of each arm's. */
const TEXT_BUDGET = 18_000_000;
const LONGEST_VIEW = 150_000;
const MOST_VIEWS = 2400;

/** Writes a run's `report.html`, and gives its path. */
export async function writeHtmlReport(card: Scorecard, run: RunFolder): Promise<string> {
  const pool = run.pool();
  const attachments = new Attachments(pool);
  const answer = answerOf(card);
  const headingOf = headingsOf(answer);
  const arms = card.cases.flatMap((each) => Object.values(each.arms)).length;
  const trials = card.cases.flatMap(trialsOf).length;
  const perArm = trials > MOST_VIEWS ? Math.max(1, Math.floor(MOST_VIEWS / arms)) : Infinity;
  const budget = Math.min(LONGEST_VIEW, TEXT_BUDGET / Math.min(trials, arms * perArm));
  const rendered = new Map<CaseResult, string>();
  // One case at a time, so that only its transcripts are in memory.
  for (const result of byScore(card.cases)) {
    const content: CaseContent = { views: new Map(), attachments: new Map(), budget };
    for (const id of shownTrials(result, perArm)) {
      const view = await readTrialView(id, pool);
      content.views.set(id, view);
      for (const file of view?.files.slice(0, FILES_SHOWN) ?? [])
        content.attachments.set(file, await attachments.read(file));
    }
    // The markup is a chain of thousands of small strings, which the collector would have to carry. Trimming joins them.
    rendered.set(result, renderCase(result, headingOf(result), content).trim());
  }
  const [edit, trend] = [editOf(card, pool), trendOf(card, run)];
  const page = renderPage(card, { answer, edit, trend, rendered, notices: attachments.notice() });
  writeAtomic(run.path(HTML_REPORT), page);
  return run.path(HTML_REPORT);
}

/** In each arm the trial that opens first, and then the worst. */
function shownTrials(result: CaseResult, perArm: number): string[] {
  return armsOf(result).flatMap(({ arm, first }) => {
    const worstFirst = arm.trials.toSorted((a, b) => (a.score ?? -1) - (b.score ?? -1));
    return [...new Set([first, ...worstFirst])].slice(0, perArm).flatMap((trial) => trial?.id ?? []);
  });
}
