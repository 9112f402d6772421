import type { DryRun } from '../model/dry-run.ts';
import { displayPath } from '../system/paths.ts';
import { excerpt, plural } from '../system/text.ts';
import { renderFindings } from './findings.ts';
import { dollars, duration } from './format.ts';
import { renderProblems } from './problems.ts';
import { sensitivitySentence } from './sensitivity.ts';
import { inert, type Terminal, table, wrap } from './terminal-text.ts';

const REASONS_SHOWN = 5;

/** What a run says before it spends. */
export function renderForecast(plan: DryRun, terminal: Terminal): string {
  const { trials, reused, judge_calls, cost_usd, duration_ms, basis, rerun_reasons } = plan.forecast;
  const stored = reused > 0 ? ` to run, ${reused} reused` : '';
  const size = `${plural(plan.cases.length, 'case')}, ${plural(trials, 'trial')}${stored}, ${plural(judge_calls, 'judge call')}.`;
  const time = duration_ms ? ` and ${duration(duration_ms)}` : '';
  const cost =
    cost_usd === 0
      ? `Free: ${basis}.`
      : `${cost_usd === null ? 'Cost unknown' : `About ${dollars(cost_usd)}${time}`} (${basis}), paid by ${plan.payer}.`;
  const reasons = rerun_reasons.toSorted((a, b) => b.trials - a.trials);
  const unshown = reasons.length - REASONS_SHOWN;
  return [
    plan.warnings.length > 0 && renderProblems(plan.warnings, 'warning', terminal),
    wrap(terminal, `Plan: ${size} ${cost}`),
    ...reasons
      .slice(0, REASONS_SHOWN)
      .map((each) => wrap(terminal, `${plural(each.trials, 'trial')} to run again: ${each.reason}.`, 2, 4)),
    unshown > 0 && `  And ${plural(unshown, 'more reason')}.`,
    plan.secret_variables && wrap(terminal, `Kept out of the store and reports: ${plan.secret_variables.join(', ')}.`),
    wrap(terminal, sensitivitySentence(plan) ?? ''),
  ]
    .filter(Boolean)
    .join('\n');
}

export function renderOwnCode(ownCode: DryRun['own_code']): string {
  return ownCode
    .flatMap(({ folder, commands, trusted }) => [
      `Code that runs as you, outside the sandbox, from ${inert(displayPath(folder))} (${trusted ? 'trusted' : 'not yet trusted'}):`,
      ...commands.map((command) => `  ${inert(excerpt(command, 400))}`),
    ])
    .join('\n');
}

export function renderDryRun(plan: DryRun, terminal: Terminal): string {
  type Row = DryRun['cases'][number];
  const cases = table<Row>(
    terminal,
    [
      { title: 'Case', text: ({ id }) => id },
      { title: 'Model', text: ({ model }) => model?.replace(/^claude-/, '') ?? 'none' },
      { title: 'Graders', right: true, text: ({ graders }) => String(graders.length) },
      { title: 'Trials', right: true, text: ({ trials, skipped }) => (skipped ? 'skip' : String(trials)) },
    ],
    plan.cases,
  );
  const skipped = [...new Set(plan.cases.flatMap((each) => each.skipped ?? []))].map((reason) => {
    const [first, ...others] = plan.cases.filter((each) => each.skipped === reason);
    const more = others.length > 0 ? ` and ${plural(others.length, 'more case')}` : '';
    return wrap(terminal, `${first?.id}${more} would not run: ${reason}`, 0, 2);
  });
  return [
    plan.cases.length > 0 && cases,
    renderFindings(plan.findings, terminal, false),
    skipped.join('\n'),
    plan.problems.length > 0 && renderProblems(plan.problems, 'error', terminal),
    renderOwnCode(plan.own_code),
    `${renderForecast(plan, terminal)}\nThis was a dry run: nothing was started.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
