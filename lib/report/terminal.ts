import { type CaseResult, trialsOf } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { totalsOf } from '../score/scorecard.ts';
import { plural } from '../system/text.ts';
import { type Attention, attentionFor } from './attention.ts';
import { byScore, caseCost, caseDuration, caseLabels, dollars, duration, NO_VALUE, percent, points } from './format.ts';
import { renderProblems } from './problems.ts';
import { renderRouting } from './routing.ts';
import { type Column, inert, paint, type Style, type Terminal, table, wrap } from './terminal-text.ts';

export const REHEARSAL_NOTICE =
  'SCRIPTED REHEARSAL: the replies and verdicts came from a script, so these numbers say nothing about a real model.';

const VERDICT_STYLES: Record<string, Style> = { PASS: 'green', PARTIAL: 'yellow', FAIL: 'red' };

/** `location` is the run's folder, as the user should see it. */
export function renderScorecard(card: Scorecard, location: string, terminal: Terminal): string {
  // Probes have the routing report, and are kept out of the other cases' table and totals.
  const cases = card.cases.filter(({ action }) => action !== 'probe');
  const { trials, reused } = card.totals;
  const workflows = { ...card, cases, totals: { ...totalsOf(cases), trials, reused } };
  const [only, ...others] = cases;
  const blocks = [
    heading(card, terminal),
    card.problems.length > 0 && renderProblems(card.problems, 'error', terminal),
    only &&
      (others.length === 0
        ? shortCard(only, card, terminal)
        : `${totals(workflows, terminal)}\n\n${caseTable(workflows, terminal)}`),
    !only && card.routing && wrap(terminal, spending(card)),
    ...attentionFor(card).map((list) => renderAttention(list, terminal)),
    card.routing && renderRouting(card.routing, terminal),
    card.stop &&
      `${wrap(terminal, `Stopped early. ${card.stop.message}`)}\nResume with: skill-lab evaluate --resume ${card.run_id}`,
    `Scorecard: ${inert(location)}/scorecard.json`,
  ];
  return blocks.filter(Boolean).join('\n\n');
}

function heading(card: Scorecard, terminal: Terminal): string {
  const distinct = (values: (string | null)[]): string => [...new Set(values.filter(Boolean))].join(', ');
  const [models, judges] = [
    distinct(card.cases.map(({ model }) => model)),
    distinct(card.cases.map(({ judge_model }) => judge_model)),
  ];
  const thresholds = distinct(card.cases.map(({ threshold }) => percent(threshold)));
  const facts = [
    models && `model ${models}`,
    judges && `judge ${judges}`,
    thresholds && `pass from ${thresholds}`,
  ].filter(Boolean);
  return [
    paint(terminal, 'bold', wrap(terminal, `${card.skill_name}: ${plural(card.cases.length, 'case')}`)),
    facts.length > 0 && wrap(terminal, facts.join('; ')),
    card.scripted && paint(terminal, 'yellow', wrap(terminal, REHEARSAL_NOTICE)),
  ]
    .filter(Boolean)
    .join('\n');
}

function spending(card: Scorecard): string {
  const cost =
    card.cost_usd === null
      ? `cost unknown (at least ${dollars(card.known_cost_usd)})`
      : `cost ${dollars(card.cost_usd)}`;
  const reused = card.totals.reused > 0 ? ` (${card.totals.reused} reused)` : '';
  return `${plural(card.totals.trials, 'trial')}${reused}, ${cost}, time ${duration(card.duration_ms)}`;
}

function totals(card: Scorecard, terminal: Terminal): string {
  const { passed, partial, failed, errors, min, max, mean, median } = card.totals;
  return [
    `${passed} passed, ${partial} partial, ${failed} failed, ${plural(errors, 'error')}`,
    mean === null
      ? 'No score: nothing was measured'
      : `Scores ${percent(min)} to ${percent(max)}, mean ${percent(mean)}, median ${percent(median)}`,
    spending(card),
  ]
    .map((line) => wrap(terminal, line))
    .join('\n');
}

function shortCard(result: CaseResult, card: Scorecard, terminal: Terminal): string {
  const { verdict, status, subject, arms } = result;
  const scores = Object.entries(arms).flatMap(([name, arm]) => {
    if (!arm?.interval) return [];
    const [low, high] = arm.interval;
    const range =
      result.action === 'hook-call'
        ? ''
        : ` (95% interval ${percent(low)} to ${percent(high)}, ${plural(arm.measured, 'trial')})`;
    return [`${Object.keys(arms).length > 1 ? `${name}: ` : 'Score '}${percent(arm.score)}${range}`];
  });
  const tracked = verdict && arms.with.trials.some(({ fired }) => fired !== null);
  const lines = [
    `${subject.kind} ${subject.name}${tracked ? `: used in ${arms.with.fired} of ${plural(arms.with.measured, 'trial')}` : ''}`,
    ...(verdict ? scores : []),
    spending(card),
  ];
  return [
    `${paint(terminal, VERDICT_STYLES[verdict ?? ''] ?? 'dim', verdict ?? status)}  ${inert(result.id)}`,
    ...lines.map((line) => wrap(terminal, line, 2)),
  ].join('\n');
}

function caseTable(card: Scorecard, terminal: Terminal): string {
  const labels = caseLabels(card.cases);
  const number = (title: string, text: (each: CaseResult) => string): Column<CaseResult> => ({
    title,
    right: true,
    text: (each) => (trialsOf(each).some(({ id }) => id) ? text(each) : NO_VALUE),
  });
  const score = (each: CaseResult): string => percent(each.verdict && each.arms.with.score);
  const name: Column<CaseResult> = { title: 'Test', text: ({ id }) => labels.get(id) ?? id };
  const verdict: Column<CaseResult> = {
    title: 'Verdict',
    text: (each) => each.verdict ?? each.status,
    style: (each) => VERDICT_STYLES[each.verdict ?? ''],
  };
  const cost = number('Cost', (each) => dollars(caseCost(each)));
  const baseline = (['old', 'without'] as const).find((arm) => card.cases.some(({ arms }) => arms[arm]));
  const columns = baseline
    ? [
        name,
        verdict,
        number('WITH', score),
        number(baseline === 'old' ? 'OLD' : 'W/OUT', ({ arms }) => percent(arms[baseline]?.score)),
        number('Δ', ({ delta }) => points(delta)),
        number('Fired', ({ arms }) => `${arms.with.fired}/${arms.with.measured}`),
        number('Trials', (each) => String(trialsOf(each).length)),
        cost,
      ]
    : [
        name,
        { title: 'Type', text: (each: CaseResult) => each.subject.kind },
        verdict,
        number('Score', score),
        number('Denials', (each) => String(trialsOf(each).flatMap(({ denials }) => denials).length)),
        cost,
        number('Time', (each) => duration(caseDuration(each))),
      ];
  return table(terminal, columns, byScore(card.cases));
}

function renderAttention({ title, items }: Attention, terminal: Terminal): string {
  const lines = items.flatMap(({ text, details = [], command }) => [
    wrap(terminal, text, 2, 4),
    ...details.map((detail) => wrap(terminal, `- ${detail}`, 4, 6)),
    ...(command ? ['    Seen in one trial. Confirm it before editing anything:', `    ${inert(command)}`] : []),
  ]);
  return [paint(terminal, 'bold', title), ...lines].join('\n');
}
