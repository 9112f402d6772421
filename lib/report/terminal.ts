import { isHookTest, isProbe, withoutProbes } from '../model/actions.ts';
import type { CaseResult } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { plural } from '../system/text.ts';
import { agentLines, untestedLine } from './coverage.ts';
import { caseLabels, percent } from './format.ts';
import { renderProblems } from './problems.ts';
import { resumeCommand } from './resume.ts';
import { renderRouting } from './routing.ts';
import { factsLine, listsOf, spendingLine, totalsLines } from './summary.ts';
import { REHEARSAL_NOTICE, renderAnswer, renderAttention } from './terminal-comparison.ts';
import { oneArmTable, twoArmTable, VERDICT_STYLES } from './terminal-table.ts';
import { inert, paint, type Terminal, wrap } from './terminal-text.ts';

export { REHEARSAL_NOTICE };

/** `location` is the run's folder, as the user should see it. */
export function renderScorecard(card: Scorecard, location: string, terminal: Terminal): string {
  // Probes have the routing report, and are kept out of the other cases' table and totals.
  const cases = withoutProbes(card.cases);
  const [only, ...others] = cases;
  const { comparison } = card;
  const blocks = [
    heading(card, terminal),
    comparison && renderAnswer(comparison, card.decision, terminal, caseLabels(card.cases)),
    card.problems.length > 0 && renderProblems(card.problems, 'error', terminal),
    only &&
      (others.length === 0
        ? shortCard(only, card, terminal)
        : `${totalsLines(card)
            .map((line) => wrap(terminal, line))
            .join('\n')}\n\n${comparison ? twoArmTable(cases, comparison, terminal) : oneArmTable(cases, terminal)}`),
    !only && card.routing && wrap(terminal, spendingLine(card)),
    ...[agentLines(card), untestedLine(card)].map((lines) =>
      lines.map((line) => wrap(terminal, line, 0, 2)).join('\n'),
    ),
    ...listsOf(card).map((list) => renderAttention(list, terminal)),
    ...card.warnings.map(({ code, message, fix }) => code === 'NO_TESTS' && wrap(terminal, `${message} ${fix}`)),
    card.routing && renderRouting(card.routing, terminal),
    card.stop && `${wrap(terminal, `Stopped early. ${card.stop.message}`)}\nResume with: ${inert(resumeCommand(card))}`,
    `Scorecard: ${inert(location)}/scorecard.json${card.totals.trials > 0 ? '\nTranscripts: skill-lab report --open, or --case NAME' : ''}`,
  ];
  return blocks.filter(Boolean).join('\n\n');
}

function heading(card: Scorecard, terminal: Terminal): string {
  const probes = card.cases.filter(({ action }) => isProbe(action)).length;
  const others = card.cases.length - probes;
  const size = [(others > 0 || probes === 0) && plural(others, 'case'), probes > 0 && plural(probes, 'probe')];
  return [
    paint(terminal, 'bold', wrap(terminal, `${card.skill_name}: ${size.filter(Boolean).join(', ')}`)),
    card.shard &&
      `Shard ${card.shard.index} of ${card.shard.count}${card.cases.length > 0 ? '' : ', to which no case falls'}`,
    wrap(terminal, factsLine(card)),
    card.scripted && paint(terminal, 'yellow', wrap(terminal, REHEARSAL_NOTICE)),
  ]
    .filter(Boolean)
    .join('\n');
}

function shortCard(result: CaseResult, card: Scorecard, terminal: Terminal): string {
  const { verdict, status, subject, arms } = result;
  const scores = Object.entries(arms).flatMap(([name, arm]) => {
    if (!arm?.interval) return [];
    const [low, high] = arm.interval;
    const steady = arm.pass_k && arm.pass_k.k > 1 ? `, pass^${arm.pass_k.k} ${percent(arm.pass_k.chance)}` : '';
    const range = isHookTest(result.action)
      ? ''
      : ` (95% interval ${percent(low)} to ${percent(high)}, ${plural(arm.measured, 'trial')}${steady})`;
    return [`${Object.keys(arms).length > 1 ? `${name}: ` : 'Score '}${percent(arm.score)}${range}`];
  });
  const tracked = verdict && arms.with.trials.some(({ fired }) => fired !== null);
  const lines = [
    `${subject.kind} ${subject.name}${tracked ? `: used in ${arms.with.fired} of ${plural(arms.with.measured, 'trial')}` : ''}`,
    ...(verdict ? scores : []),
    spendingLine(card),
  ];
  return [
    `${paint(terminal, VERDICT_STYLES[verdict ?? ''] ?? 'dim', verdict ?? status)}  ${inert(result.id)}`,
    ...lines.map((line) => wrap(terminal, line, 2)),
  ].join('\n');
}
