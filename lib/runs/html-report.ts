import { type CaseResult, caseResultSchema, trialsOf } from '../model/case-result.ts';
import { improvementSchema } from '../model/improvement.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { trimmingSchema } from '../model/trimming.ts';
import { answerOf } from '../report/answer.ts';
import { byScore } from '../report/format.ts';
import { armsOf } from '../report/html/arms.ts';
import { headingsOf, renderCase } from '../report/html/case.tsx';
import { renderPage } from '../report/html/page.tsx';
import { renderSearchPage } from '../report/html/search-page.tsx';
import { type CaseContent, FILES_SHOWN } from '../report/html/trial.tsx';
import { COMPARED_CASES, HTML_REPORT, type RunFolder } from '../store/store.ts';
import { tryReadJson, writeAtomic } from '../system/files.ts';
import { Attachments } from './attachments.ts';
import { editOf } from './edit-view.ts';
import { trendOf } from './history.ts';
import { readTrialView } from './trial-views.ts';

/** The page stays quick to open: its text is shared among the trials, and a very large run shows some of each arm's. */
const TEXT_BUDGET = 18_000_000;
const LONGEST_VIEW = 150_000;
const MOST_VIEWS = 2400;

/** Writes a run's `report.html`, and gives its path. That of an `improve` or a `trim` shows what the search found. */
export async function writeHtmlReport(card: Scorecard, run: RunFolder): Promise<string> {
  const pool = run.pool();
  const attachments = new Attachments(pool);
  const answer = answerOf(card);
  const headingOf = headingsOf(answer);
  const stored = (name: string): unknown => tryReadJson(run.path(name));
  const search =
    improvementSchema.safeParse(stored('improve.json')).data ?? trimmingSchema.safeParse(stored('trim.json')).data;
  const isTested = search && ('proof' in search ? search.proof : search.confirmation);
  const compared = (isTested && caseResultSchema.array().safeParse(stored(COMPARED_CASES)).data) || [];
  const cases = card.cases.map((each) => ({ ...(compared.find(({ id }) => id === each.id) ?? each), file: each.file }));
  const arms = cases.flatMap((each) => Object.values(each.arms)).length;
  const trials = cases.flatMap(trialsOf).length;
  const perArm = trials > MOST_VIEWS ? Math.max(1, Math.floor(MOST_VIEWS / arms)) : Infinity;
  const budget = Math.min(LONGEST_VIEW, TEXT_BUDGET / Math.min(trials, arms * perArm));
  const rendered = new Map<CaseResult, string>();
  // One case at a time, so that only its transcripts are in memory.
  for (const result of byScore(cases)) {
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
  const content = { answer, rendered, notices: attachments.notice() };
  const page = search
    ? renderSearchPage(search, content)
    : renderPage(card, { ...content, edit: editOf(card, pool), trend: trendOf(card, run) });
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
