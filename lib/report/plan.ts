import { basename } from 'node:path';
import type { DryRun, Forecast } from '../model/dry-run.ts';
import { hostName } from '../model/host.ts';
import { keyOf } from '../model/option-table.ts';
import { groupBy } from '../stats/summary.ts';
import { displayPath } from '../system/paths.ts';
import { excerpt, plural } from '../system/text.ts';
import { PROJECT_FILE } from '../target/project-root.ts';
import { notRunSentence } from './edit-answer.ts';
import { renderFindings } from './findings.ts';
import { andOtherCases, dollars, duration, listed } from './format.ts';
import { renderProblems } from './problems.ts';
import { type Column, figures, inert, paragraphs, type Terminal, table, wrap } from './terminal-text.ts';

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
  const columns: Column<Row>[] = [
    { title: 'Case', text: ({ id, label }) => label ?? id },
    ...(plan.models ? [] : [{ title: 'Model', text: ({ model }: Row) => model?.replace(/^claude-/, '') ?? 'none' }]),
    figures('Graders', ({ graders }) => graders.length),
    figures('Trials', ({ trials, skipped }) => (skipped ? 'skip' : trials)),
  ];
  const skipped = plan.cases.flatMap(({ id, label, skipped: reason }) => (reason ? { id: label ?? id, reason } : []));
  return paragraphs([
    plan.cases.length > 0 && table(terminal, columns, plan.cases),
    renderFindings(plan.findings, terminal, false),
    skippedLines(skipped).map((line) => wrap(terminal, line, 0, 2)),
    plan.problems.length > 0 && renderProblems(plan.problems, 'error', terminal),
    renderOwnCode(plan.own_code),
    plan.uncommitted &&
      wrap(
        terminal,
        `Edited since the last commit: ${excerpt(plan.uncommitted.map((file) => displayPath(file)).join(', '), 240)}. To learn whether that helped, add --changed.`,
      ),
    `${renderForecast(plan, terminal)}\nThis was a dry run: nothing was started.`,
  ]);
}

function skippedLines(cases: { id: string; reason: string }[]): string[] {
  const alike = groupBy(cases, ({ reason }) => reason);
  return alike.map(([{ id, reason }, ...others]) => `${andOtherCases(id, others)} would not run: ${reason}`);
}

/** What a plan for several models adds: each one's part, and the judge. */
function modelLines({ models = [], judge }: DryRun): string[] {
  const parts = models.flatMap(({ name, forecast, skipped }) => [
    `${name}: ${partOf(forecast)}.`,
    ...skippedLines(skipped).map((line) => `On ${name}, ${line}`),
  ]);
  const where = judge && `${listed(judge.models)} on ${hostName(judge)}`;
  return where ? [...parts, `Every model has the same judge: ${where}.`] : parts;
}

function partOf({ trials, to_check, reused, cost_usd }: Forecast): string {
  return [
    `${to_check > 0 ? 'up to ' : ''}${plural(trials, 'trial')}${reused > 0 ? ' to run' : ''}`,
    reused > 0 && `${reused} reused`,
    cost_usd === null ? 'cost unknown' : cost_usd > 0 && `about ${dollars(cost_usd)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** In simulation a harmless edit adds a quarter of the first round where cases are steady, and up to this much where not. */
const LIKELY_ADDED = 1.5;

function stagedSentence({ trials, cost_usd }: Forecast, most: number): string {
  const priced = (count: number): string =>
    `${count}${cost_usd && trials ? ` (${dollars((count * cost_usd) / trials)})` : ''}`;
  const likely = Math.ceil(LIKELY_ADDED * trials);
  const usually = likely > 0 && likely < most ? `likely ${priced(likely)} or fewer, and ` : '';
  return `More trials follow only where the answer leans: ${usually}at most ${priced(most)}. `;
}

/** What a run can hope to show, said before it spends. */
export function sensitivitySentence({ sensitivity, cases, forecast }: DryRun): string | null {
  if (!sensitivity) return null;
  const { detectable_delta, max_runs, most_added_trials } = sensitivity;
  const rounds =
    most_added_trials === 0
      ? ''
      : cases.some(({ arms }) => arms.includes('old'))
        ? stagedSentence(forecast, most_added_trials)
        : `Until the comparison is settled, up to ${plural(most_added_trials, 'more trial')} follow. `;
  if (detectable_delta === null) {
    return `${rounds}With so few trials no difference can be told from chance: raise ${max_runs ? '--max-runs' : '--runs'}, or add cases.`;
  }
  if (detectable_delta === 1) return `${rounds}With so few trials only a clean sweep is sure to be told from chance.`;
  return `${rounds}It can detect a difference of about ${Math.round(detectable_delta * 100)} points, or less where scores are steady.`;
}
