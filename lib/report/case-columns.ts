import { type CaseResult, trialsOf } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { caseCostText, caseScore, NO_VALUE, percent } from './format.ts';
import { loadingOf } from './loading.ts';
import type { Column } from './terminal-text.ts';

/** The table of cases that the terminal and the Markdown share. */

export function resultOf({ verdict, status, arms }: CaseResult): string {
  if (verdict) return verdict;
  if (arms.with.score !== null) return 'unknown';
  return status === 'skipped' ? 'skipped' : 'error';
}

/** A case with no verdict shows how low and how high its unknown trials could take it. */
function score(result: CaseResult): string {
  const { score, range } = result.arms.with;
  if (result.verdict) return caseScore(result);
  return score === null || !range ? NO_VALUE : `${percent(range[0]).slice(0, -1)}-${percent(range[1])}`;
}

function loaded(result: CaseResult): string {
  const loading = loadingOf([result]);
  return loading ? `${loading.loaded}/${loading.trials}` : NO_VALUE;
}

function cost(result: CaseResult): string {
  return trialsOf(result).some(({ id }) => id) ? caseCostText(result) : NO_VALUE;
}

/** The figures that follow a case's name and result. A column that no case fills is left out. */
export function caseColumns(cases: CaseResult[], card: Scorecard): Column<CaseResult>[] {
  const own = card.comparison ? { old: 'Now', without: 'With' }[card.comparison.baseline] : 'Score';
  const others: Column<CaseResult>[] = [
    { title: 'Before', text: (each) => (each.arms.old ? caseScore(each, each.arms.old) : NO_VALUE) },
    { title: 'Without', text: (each) => (each.arms.without ? caseScore(each, each.arms.without) : NO_VALUE) },
    { title: 'Loaded', text: loaded },
    { title: 'Cost', text: cost },
  ];
  return [{ title: own, text: score }, ...others.filter(({ text }) => cases.some((each) => text(each) !== NO_VALUE))];
}
