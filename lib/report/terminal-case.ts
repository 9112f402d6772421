import type { CaseResult, GraderResult, TrialResult } from '../model/case-result.ts';
import type { Step } from '../model/transcript.ts';
import type { TrialView } from '../model/trial-view.ts';
import { excerpt, plural } from '../system/text.ts';
import { caseScore } from './format.ts';
import { VERDICT_STYLES } from './terminal-table.ts';
import { inert, paint, type Terminal, wrap, wrapCode } from './terminal-text.ts';
import { armFacts, callSummary, cutsLine, stepText, titledArms, trialFacts } from './trial-text.ts';

const LINES_SHOWN = 20;
const STEPS_SHOWN = 40;

/** Tells one case: in each arm, every trial on a line, and in full those that have a view. */
export function renderCaseView(
  result: CaseResult,
  caseName: string,
  views: Map<string, TrialView | null>,
  terminal: Terminal,
): string {
  const { verdict, status, reason } = result;
  const head = [
    `${paint(terminal, VERDICT_STYLES[verdict ?? ''] ?? 'dim', verdict ?? status)}  ${inert(caseName)}`,
    reason && wrap(terminal, reason),
  ];
  const arms = titledArms(result).map(({ title, arm }) => {
    const facts = wrap(terminal, `${title}: ${armFacts(arm, result).join(', ')}`, 0, 2);
    const trials = arm.trials.flatMap((trial) =>
      trialLines(trial, result, trial.id ? views.get(trial.id) : undefined, terminal),
    );
    return [paint(terminal, 'bold', facts), ...block(arm.prompt, '  > ', terminal), ...trials].join('\n');
  });
  return [head.filter(Boolean).join('\n'), ...arms].join('\n\n');
}

/** Each line has a gutter, so that a trial's text cannot pass for the report's own. */
function block(text: string, gutter: string, terminal: Terminal): string[] {
  const all = text.split('\n').filter((line) => line.trim());
  const width = terminal.width - gutter.length;
  const lines = all.slice(0, LINES_SHOWN).flatMap((line) => wrapCode(width, line.slice(0, 5000), 600));
  const more = all.length > LINES_SHOWN ? [`… ${plural(all.length - LINES_SHOWN, 'more line')}`] : [];
  return [...lines, ...more].map((line) => gutter + line);
}

function stepLines(step: Step, terminal: Terminal): string[] {
  if (step.kind === 'user' || step.kind === 'assistant')
    return block(
      step.summary ? `(in summary) ${step.text}` : step.text,
      step.kind === 'user' ? '    > ' : '    | ',
      terminal,
    );
  const failed = step.kind === 'tool' && step.outcome !== 'ok' && step.outcome !== 'stopped';
  const after = step.kind === 'hook' ? stepText(step) : failed ? `${step.outcome}: ${step.output}` : '';
  return [wrap(terminal, `${callSummary(step)}${after && ` (${excerpt(after, 160)})`}`, 4, 6)];
}

function verdictLines(verdict: GraderResult, { graders }: CaseResult, terminal: Terminal): string[] {
  const { grader, result, explanation, quotes = [], unverified, absence, credit } = verdict;
  const basis = unverified ? ' (unverified)' : absence ? ' (by absence)' : '';
  const word = `${result.toUpperCase()}${basis}${credit === null && result !== 'error' ? ' (not scored)' : ''}`;
  const check = excerpt(graders.find(({ name }) => name === grader)?.text ?? '', 200);
  const unsaid = quotes.filter((quote) => !explanation.includes(quote)).map((quote) => `"${excerpt(quote, 120)}"`);
  const why = [excerpt(explanation, 400), ...unsaid].join(' ');
  return [wrap(terminal, `${word} ${grader}: ${check}`, 4, 6), wrap(terminal, why, 6)];
}

function trialLines(
  trial: TrialResult,
  testCase: CaseResult,
  view: TrialView | null | undefined,
  terminal: Terminal,
): string[] {
  const facts = [
    trial.score === null ? 'not measured' : caseScore(testCase, trial),
    ...(trial.reused ? ['reused'] : []),
    ...trialFacts(trial),
  ];
  const head = [
    wrap(terminal, `Trial ${trial.repeat + 1}: ${facts.join(', ')}`, 2, 4),
    ...(trial.failure ? [wrap(terminal, trial.failure.message, 4)] : []),
  ];
  if (view === undefined) return head;
  const opening = view?.steps.find(({ kind }) => kind === 'user');
  const steps = view?.steps.filter((step) => step !== opening) ?? [];
  return [
    ...head,
    ...(view ? [] : ['    Its transcript is no longer in the store.']),
    ...(steps.length > STEPS_SHOWN ? [`    … ${plural(steps.length - STEPS_SHOWN, 'earlier step')}`] : []),
    ...steps.slice(-STEPS_SHOWN).flatMap((step) => stepLines(step, terminal)),
    ...(view?.files.slice(0, STEPS_SHOWN) ?? []).flatMap(({ path, change, text }) => [
      wrap(terminal, `File ${change}: ${path}`, 4, 6),
      ...block(text ?? '', '    | ', terminal),
    ]),
    ...trial.verdicts.flatMap((verdict) => verdictLines(verdict, testCase, terminal)),
    ...cutsLine(trial).map((line) => wrap(terminal, line, 4, 6)),
    ...(view?.stream ? [`    Raw stream, in the store: ${view.stream}`] : []),
  ];
}
