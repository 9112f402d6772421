import type { Part, PartResult, Trimming, TrimPlan } from '../model/trimming.ts';
import { groupBy, sum } from '../stats/summary.ts';
import { shellQuote } from '../system/paths.ts';
import { plural } from '../system/text.ts';
import { percent } from './format.ts';
import { freshTable, renderSearch, renderSearchPlan, type SearchView } from './search.ts';
import { type Column, cut, inert, type Terminal, table, wrap } from './terminal-text.ts';

export const REASONS: Record<NonNullable<PartResult['reason']>, string> = {
  'no-check': 'no check covers it',
  'not-read': 'its cases did not load it',
  'checks-fail': 'its checks fail either way',
  'hard-check': 'a hard check covers it',
  'inline-shell': 'it holds inline shell',
  invalid: '`validate` needs it',
};

const tokensIn = (parts: Part[]): number => sum(parts.map(({ tokens }) => tokens));

/** The place, the tokens and the first words of each part, around a report's own columns. */
function partsTable<Row extends Part>(parts: Row[], own: Column<Row>[], terminal: Terminal): string {
  const columns: Column<Row>[] = [
    { title: 'Part', text: ({ file, line }) => `${file}:${line}` },
    { title: 'Tokens', right: true, text: ({ tokens }) => String(tokens) },
    ...own,
  ];
  const taken = sum(
    columns.map(({ title, text }) => 2 + Math.max(title.length, ...parts.map((each) => text(each).length))),
  );
  const begins = { title: 'Begins', text: ({ text }: Row) => cut(inert(text), Math.max(20, terminal.width - taken)) };
  return table(terminal, [...columns, begins], parts);
}

export function renderTrimPlan(plan: TrimPlan, terminal: Terminal, isDryRun = false): string {
  const task = `trim ${plan.skill} (${plural(plan.parts.length, 'part')}, about ${plan.size.before} tokens) on ${plural(plan.cases, 'case')}`;
  return [...(isDryRun ? [partsTable(plan.parts, [], terminal)] : []), renderSearchPlan(task, plan, terminal)].join(
    '\n\n',
  );
}

export function renderTrimming(result: Trimming, terminal: Terminal, location?: string): string {
  const { parts, names } = result;
  const view = trimmingView(result);
  const status: Column<PartResult> = { title: 'Status', text: (part) => part.status };
  const why = ({ reason, evidence: seen, cases }: PartResult): string => {
    if (!seen) return reason ? REASONS[reason] : cut(cases.join(', '), 30);
    const [before, after] = [seen.with, seen.without].map(({ passed, trials }) => `${passed}/${trials}`);
    return `${cut(names[seen.case] ?? seen.case, 20)}: ${before} to ${after}`;
  };
  const sections = [
    wrap(terminal, view.conclusion.join(' ')),
    result.models.length > 0 && partsTable(parts, [status, { title: 'Why', text: why }], terminal),
    view.fresh && table(terminal, view.fresh.columns, view.fresh.cases),
    ...view.remarks.map((text) => wrap(terminal, text)),
  ];
  return renderSearch(result, { ...view, sections }, terminal, location);
}

export function trimmingView(result: Trimming): SearchView {
  const { skill, file, parts, proof, names } = result;
  const counts = groupBy(parts, ({ status }) => status).map((each) => `${each.length} ${each[0].status}`);
  const folder = file.replace(/[^/\\]*$/, '');
  const uncovered = parts.filter(({ reason }) => reason === 'no-check');
  const advice = `No check covers ${plural(uncovered.length, 'part')} (${tokensIn(uncovered)} tokens). \`/plugin-curator:trim\` offers to draft a case for each, or add your own with \`skill-lab init ${shellQuote(file)} --from FILE\`.`;
  return {
    heading: `${skill}: ${plural(parts.length, 'part')} (${counts.join(', ')})`,
    conclusion: conclusion(result),
    fresh: proof && freshTable(['Tested whole', 'Fresh trials', 'Shorter'], proof.cases, names),
    remarks: uncovered.length > 0 ? [advice] : [],
    edited: [...new Set(parts.flatMap((part) => (part.removed ? folder + part.file : [])))].join(', '),
  };
}

function conclusion(result: Trimming): SearchView['conclusion'] {
  const { verdict, reason, stop, parts, size, proof, models, names, min_delta } = result;
  if (verdict === null) return ['Stopped early, with no result.', stop?.message];
  if (!proof) return ['Nothing to remove: no part was shown to be redundant or harmful.'];
  const none = 'No shorter version is offered.';
  if (reason === 'worse')
    return [none, `Tested whole, it did worse on ${proof.worse.map((id) => names[id] ?? id).join(', ')}.`];
  // Rounded up, so that the bound still holds as it is printed.
  const most = Math.ceil(100 * proof.largest_loss);
  const bound = most > 0 ? `a loss of up to ${plural(most, 'point')} is still possible` : 'any loss is ruled out';
  if (verdict === 'none') return [none, `No case was worse, but ${bound}, and --min-delta is ${min_delta}.`];
  const saved = size.before - size.after;
  const removed = plural(parts.filter((part) => part.removed).length, 'part');
  return [
    'Shorter.',
    `Without ${removed} it saves about ${saved} of ${size.before} tokens (${percent(saved / size.before)}). No case is worse, and at 95% confidence ${bound}. That is shown for these cases on ${models.join(' and ')}, and for nothing else.`,
  ];
}
