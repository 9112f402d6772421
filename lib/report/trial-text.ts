import { isHookTest } from '../model/actions.ts';
import type { ArmResult, CaseResult, TrialResult } from '../model/case-result.ts';
import type { HookRun, Step, ToolCall } from '../model/transcript.ts';
import { excerpt, plural } from '../system/text.ts';
import { caseScore, dollars, duration, percent, tokenCount } from './format.ts';
import type { ArmName } from './items.ts';

/** The words in which the HTML report and the terminal both tell what a trial did. */

/** A case's arms, in the order in which they are read. */
export function titledArms({ arms }: CaseResult): { name: ArmName; title: string; arm: ArmResult }[] {
  const titles: [ArmName, string][] = [
    ['old', 'Before'],
    ['with', arms.old ? 'Now' : 'With the plugin'],
    ['without', arms.without?.lacks ? 'Without the skill' : arms.old ? 'With no plugin' : 'Without it'],
    ['alone', 'With no other plugin'],
  ];
  return titles.flatMap(([name, title]) => (arms[name] ? [{ name, title, arm: arms[name] }] : []));
}

export function armFacts(arm: ArmResult, result: CaseResult): string[] {
  const { score, interval, measured, errors, fired, trials, pass_k, rerun_reason } = arm;
  const range =
    interval && !isHookTest(result.action) ? ` (likely ${percent(interval[0])} to ${percent(interval[1])})` : '';
  return [
    score === null ? 'not measured' : `${caseScore(result, arm)}${range} in ${plural(measured, 'trial')}`,
    pass_k && pass_k.k > 1 && `${percent(pass_k.chance)} chance of passing ${pass_k.k} in a row`,
    fired > 0 && trials.some((trial) => trial.fired !== null) && `loaded in ${fired}`,
    errors > 0 && score !== null && `${errors} not measured`,
    rerun_reason && `run again because ${rerun_reason}`,
  ].filter((each) => typeof each === 'string');
}

export function trialFacts({
  id,
  ending,
  skills,
  duration_ms,
  cost_usd,
  judge_cost_usd,
  tokens,
  empty,
}: TrialResult): string[] {
  if (!id) return [];
  const chosen = [...new Set(skills.map(({ name }) => name))];
  return [
    chosen.length > 0 && `skill ${chosen.join(', ')}`,
    ending === 'turn-cap' && 'stopped by the turn cap',
    ending === 'question' && 'ended on a question',
    empty && 'no reply and no file',
    duration_ms !== null && duration(duration_ms),
    cost_usd === null
      ? tokens
        ? tokenCount(tokens)
        : 'cost unknown'
      : cost_usd > 0 && dollars(cost_usd + (judge_cost_usd ?? 0)),
  ].filter((each) => typeof each === 'string');
}

/** The trial to show first: the worst with the plugin, since that is the one to learn from, and a typical one of a baseline. */
export function tellingTrial({ trials }: ArmResult, name: string): TrialResult | undefined {
  const measured = trials.filter(({ score }) => score !== null).sort((a, b) => (a.score ?? 0) - (b.score ?? 0));
  return measured[name === 'with' ? 0 : (measured.length - 1) >> 1] ?? trials[0];
}

export function callSummary(step: ToolCall | HookRun): string {
  if (step.kind === 'hook') return `Hook ${step.name}: exit ${step.exit ?? 'unknown'}`;
  const { command, file_path, skill, pattern, url, subagent_type, query } = step.input;
  const about = String(command ?? file_path ?? skill ?? pattern ?? url ?? subagent_type ?? query ?? '');
  return `${step.agent ? `${step.agent}: ` : ''}${step.name} ${excerpt(about.replace(/\S*\/eval-\d+-[0-9a-f]{8}\//g, ''), 70)}`.trim();
}

export function stepText(step: Step): string {
  if (step.kind === 'hook')
    return [step.stdout && `stdout: ${step.stdout}`, step.stderr && `stderr: ${step.stderr}`]
      .filter(Boolean)
      .join('\n');
  if (step.kind !== 'tool') return step.text;
  const input = Object.entries(step.input).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return [...input, ...(step.output ? [`\n→ ${step.output}`] : [])].join('\n');
}

/** What the trial's graders were not shown, on one line; or no line. */
export function cutsLine({ verdicts }: TrialResult): string[] {
  const cuts = [...new Set(verdicts.flatMap((verdict) => verdict.cuts ?? []))];
  const more = cuts.length > 3 ? `; and ${cuts.length - 3} more` : '';
  return cuts.length > 0 ? [`Not graded in full: ${cuts.slice(0, 3).join('; ')}${more}.`] : [];
}
