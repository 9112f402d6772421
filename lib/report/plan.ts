import { basename } from 'node:path';
import type { DryRun } from '../model/dry-run.ts';
import { keyOf } from '../model/option-table.ts';
import { groupBy } from '../stats/summary.ts';
import { displayPath } from '../system/paths.ts';
import { excerpt, plural } from '../system/text.ts';
import { PROJECT_FILE } from '../target/project-root.ts';
import { notRunSentence } from './edit-answer.ts';
import { renderFindings } from './findings.ts';
import { dollars, duration } from './format.ts';
import { modelLines } from './models/plan.ts';
import { renderProblems } from './problems.ts';
import { sensitivitySentence } from './sensitivity.ts';
import { inert, type Terminal, table, wrap } from './terminal-text.ts';

const REASONS_SHOWN = 5;

/** What a run says before it spends. */
export function renderForecast(plan: DryRun, terminal: Terminal): string {
  const { rerun_reasons, older_cases, across_updates } = plan.forecast;
  const reasons = rerun_reasons.toSorted((a, b) => b.trials - a.trials);
  const efforts = groupBy(
    plan.cases.filter(({ effort, skipped }) => effort && !skipped),
    ({ effort = '' }) => effort,
  ).map((same) =>
    inert(`${same[0].effort}${same.length < plan.cases.length ? ` for ${plural(same.length, 'case')}` : ''}`),
  );
  const unshown = reasons.length - REASONS_SHOWN;
  return [
    plan.warnings.length > 0 && renderProblems(plan.warnings, 'warning', terminal),
    wrap(terminal, `Plan: ${sizeOf(plan)} ${costOf(plan)}`),
    plan.project_file && wrap(terminal, projectFileLine(plan.project_file), 2, 4),
    plan.not_run?.length && `  ${notRunSentence(plan.not_run)}`,
    ...modelLines(plan).map((line) => wrap(terminal, line, 2, 4)),
    efforts.length > 0 && `  Effort: ${efforts.join(', ')}.`,
    ...reasons
      .slice(0, REASONS_SHOWN)
      .map((each) => wrap(terminal, `${plural(each.trials, 'trial')} to run again: ${each.reason}.`, 2, 4)),
    unshown > 0 && `  And ${plural(unshown, 'more reason')}.`,
    older_cases > 0 && `  ${plural(older_cases, 'case')} to keep from before the host's update.`,
    across_updates && wrap(terminal, savingOf(across_updates), 2, 4),
    plan.secret_variables && wrap(terminal, `Kept out of the store and reports: ${plan.secret_variables.join(', ')}.`),
    wrap(terminal, sensitivitySentence(plan) ?? ''),
  ]
    .filter(Boolean)
    .join('\n');
}

export function projectFileLine({ path, used }: NonNullable<DryRun['project_file']>): string {
  return `From ${displayPath(path)}: ${used.map(keyOf).join(', ') || 'nothing'}.`;
}

function sizeOf({ cases, models, forecast: { trials, reused, to_check, judge_calls } }: DryRun): string {
  const parts = [
    `${plural(cases.length, 'case')}${models ? ` on ${plural(models.length, 'model')}` : ''}`,
    `${plural(Math.max(0, trials - to_check), 'trial')}${reused + to_check > 0 ? ' to run' : ''}`,
    reused > 0 && `${reused} reused`,
    to_check > 0 && `${to_check} to check for free`,
    `${to_check > 0 && judge_calls > 0 ? 'up to ' : ''}${plural(judge_calls, 'judge call')}`,
  ];
  return `${parts.filter(Boolean).join(', ')}.`;
}

function costOf({ payer, judge_payer, forecast, sensitivity, scripted }: DryRun): string {
  const { cost_usd, least_cost_usd, to_check, duration_ms, basis } = forecast;
  if (cost_usd === 0)
    return `${sensitivity?.most_added_trials && !scripted ? 'The first round is free' : 'Free'}: ${basis}.`;
  const source = `(${basis}), paid by ${payer}${judge_payer ? `, and the judge by ${judge_payer}` : ''}.`;
  if (cost_usd === null) return `Cost unknown ${source}`;
  const most = `${dollars(cost_usd)}${duration_ms ? ` and ${duration(duration_ms)}` : ''}`;
  if (to_check === 0) return `About ${most} ${source}`;
  const least = least_cost_usd ? `About ${dollars(least_cost_usd)}` : 'Free';
  return `${least} if the checks pass, and about ${most} if none does ${source}`;
}

function savingOf({ trials, saving_usd }: NonNullable<DryRun['forecast']['across_updates']>): string {
  return `--reuse-across-updates would save ${plural(trials, 'trial')}${saving_usd ? `, about ${dollars(saving_usd)}` : ''}.`;
}

export function renderOwnCode(ownCode: DryRun['own_code']): string {
  return ownCode
    .flatMap(({ folder, commands, trusted, untrusted = commands }) => {
      const shown = trusted ? commands : untrusted;
      const before = commands.length - shown.length;
      return [
        `${basename(folder) === PROJECT_FILE ? 'What the trials are granted by' : 'Code that runs as you, outside the sandbox, from'} ${inert(displayPath(folder))} (${trusted ? 'trusted' : 'not yet trusted'}):`,
        ...shown.map((command) => `  ${inert(excerpt(command, 400))}`),
        ...(before > 0 ? [`  That is new, beside ${plural(before, 'command')} that you have trusted.`] : []),
      ];
    })
    .join('\n');
}

export function renderDryRun(plan: DryRun, terminal: Terminal): string {
  type Row = DryRun['cases'][number];
  const cases = table<Row>(
    terminal,
    [
      { title: 'Case', text: ({ id, label }) => label ?? id },
      ...(plan.models ? [] : [{ title: 'Model', text: ({ model }: Row) => model?.replace(/^claude-/, '') ?? 'none' }]),
      { title: 'Graders', right: true, text: ({ graders }) => String(graders.length) },
      { title: 'Trials', right: true, text: ({ trials, skipped }) => (skipped ? 'skip' : String(trials)) },
    ],
    plan.cases,
  );
  const skipped = [...new Set(plan.cases.flatMap((each) => each.skipped ?? []))].map((reason) => {
    const [first, ...others] = plan.cases.filter((each) => each.skipped === reason);
    const more = others.length > 0 ? ` and ${plural(others.length, 'more case')}` : '';
    return wrap(terminal, `${first?.label ?? first?.id}${more} would not run: ${reason}`, 0, 2);
  });
  return [
    plan.cases.length > 0 && cases,
    renderFindings(plan.findings, terminal, false),
    skipped.join('\n'),
    plan.problems.length > 0 && renderProblems(plan.problems, 'error', terminal),
    renderOwnCode(plan.own_code),
    plan.uncommitted &&
      wrap(
        terminal,
        `Edited since the last commit: ${excerpt(plan.uncommitted.map((file) => displayPath(file)).join(', '), 240)}. To learn whether that helped, add --changed.`,
      ),
    `${renderForecast(plan, terminal)}\nThis was a dry run: nothing was started.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
