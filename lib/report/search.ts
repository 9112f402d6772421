import type { SearchOutcome, SearchPlan } from '../model/search.ts';
import type { TrimProof } from '../model/trimming.ts';
import { plural } from '../system/text.ts';
import { REHEARSAL_NOTICE } from './answer.ts';
import { dollars, percent } from './format.ts';
import { renderOwnCode } from './plan.ts';
import { type Column, inert, paint, type Terminal, verbatim, wrap } from './terminal-text.ts';

/** What the terminal and the page both say of a search. */
export interface SearchView {
  heading: string;
  /** The verdict, and what it rests on. */
  conclusion: [verdict: string, detail?: string];
  /** The winner beside the current version. */
  fresh: { winner: string; columns: Column<FreshCase>[]; cases: FreshCase[] } | null;
  remarks: string[];
  /** The files that `--apply` writes. */
  edited: string;
}

type FreshCase = TrimProof['cases'][number];

export function freshTable(
  [title, runs, winner]: [cases: string, runs: string, winner: string],
  cases: FreshCase[],
  names: Record<string, string>,
): SearchView['fresh'] {
  const columns: Column<FreshCase>[] = [
    { title, text: ({ id }) => names[id] ?? id },
    { title: runs, right: true, text: (each) => String(each.runs) },
    { title: versionLabel(0), right: true, text: ({ before }) => percent(before) },
    { title: winner, right: true, text: ({ after }) => percent(after) },
  ];
  return { winner, columns, cases };
}

/** `task` is such as "tune greet on 12 probes". */
export function renderSearchPlan(task: string, plan: SearchPlan, terminal: Terminal): string {
  const { cost_usd, likely_cost_usd, basis } = plan;
  const price = `Likely ${dollars(likely_cost_usd)}, at most about ${dollars(cost_usd)}`;
  const cost =
    cost_usd === 0
      ? `Free: ${basis}.`
      : `${cost_usd === null ? 'Cost unknown' : price} (${basis}), paid by ${plan.payer}.`;
  const size = `likely ${plural(plan.likely_trials, 'trial')}, at most ${plan.trials} with ${plural(plan.candidates, 'candidate')}`;
  const lines = [`Plan: ${task}: ${size}. ${cost}`, ...plan.notes].map((line) => wrap(terminal, line));
  const untrusted = renderOwnCode(plan.own_code.filter(({ trusted }) => !trusted));
  return [untrusted, lines.join('\n')].filter(Boolean).join('\n\n');
}

/** A search's own sections, between what every search opens and ends with. `location` is the run's folder, if its page shows the search. */
export function renderSearch(
  outcome: SearchOutcome,
  { heading, sections, edited }: { heading: string; sections: (string | null | false)[]; edited: string },
  terminal: Terminal,
  location?: string,
): string {
  const [next, command] = nextStep(outcome, edited);
  const closing = [
    `Cost ${dollars(outcome.cost_usd)}.`,
    location && `Report: ${inert(location)}/report.html`,
    next && inert(next) + (command ? `${outcome.stop ? ' ' : '\n  '}${verbatim(command)}` : ''),
  ];
  const top = [
    paint(terminal, 'bold', wrap(terminal, heading)),
    outcome.scripted && paint(terminal, 'yellow', wrap(terminal, REHEARSAL_NOTICE)),
  ];
  return [
    top.filter(Boolean).join('\n'),
    ...sections,
    outcome.diff && diffText(outcome.diff, terminal),
    ...outcome.notes.map((note) => wrap(terminal, note)),
    closing.filter(Boolean).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function versionLabel(index: number): string {
  return index === 0 ? 'Current' : `Candidate ${index}`;
}

function diffText(diff: string, terminal: Terminal): string {
  return diff
    .trimEnd()
    .split('\n')
    .map((line) => {
      // Indentation means something in Markdown, so the white space after the first column is kept.
      const text = line.replace(/\S+/g, inert).replace(/(?!\t)\p{Cc}/gu, '');
      return /^[+-]/.test(line) ? paint(terminal, line.startsWith('+') ? 'green' : 'red', text) : text;
    })
    .join('\n');
}

export function nextStep(outcome: SearchOutcome, edited: string): [text?: string, command?: string] {
  const { stop, applied, diff, scripted, resume_command, not_applied_tag } = outcome;
  if (stop) return ['Resume with:', resume_command];
  if (applied) return [`Applied to ${edited}.`];
  if (diff === null || scripted || not_applied_tag) return [];
  return ['No file was changed. To apply it, at no further cost:', `${resume_command} --apply`];
}
