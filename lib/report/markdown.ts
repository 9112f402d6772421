import { withoutProbes } from '../model/actions.ts';
import type { CaseResult } from '../model/case-result.ts';
import type { Routing } from '../model/routing.ts';
import type { Scorecard } from '../model/scorecard.ts';
import type { Attention } from './attention.ts';
import { priceSentence, skillSummary } from './comparison-notes.ts';
import { untestedLine } from './coverage.ts';
import { byScore, caseCost, caseLabels, dollars, NO_VALUE, percent, points } from './format.ts';
import { crossingLines, leadingSentence, minDeltaSentence, skillLabel } from './leading-sentence.ts';
import { codeSpan, literal, markdownTable } from './markdown-text.ts';
import { placeOf } from './problems.ts';
import { resumeCommand } from './resume.ts';
import { rateText } from './routing.ts';
import { factsLine, listsOf, totalsLines } from './summary.ts';
import { REHEARSAL_NOTICE } from './terminal-comparison.ts';

/** A pull request's comment may have 65,536 characters. */
const LONGEST = 60_000;
const ROWS_SHOWN = 60;
const ITEMS_SHOWN = 10;

const more = (count: number): string[] => (count > 0 ? [`And ${count} more, in the full report.`] : []);

/** A summary for a CI job or a pull request. */
export function renderMarkdown(card: Scorecard): string {
  const { comparison } = card;
  const cases = withoutProbes(card.cases);
  const problems = card.problems.map((each) => ({ text: `${placeOf(each)}: ${each.message} ${each.fix}` }));
  const skills =
    comparison && comparison.skills.length > 1
      ? comparison.skills.map((skill) => ({ text: `${skillLabel(skill, comparison)}: ${skillSummary(skill)}` }))
      : [];
  const blocks = [
    `## Skill Lab: ${literal(card.skill_name)}, ${card.stop_reason.replaceAll('_', ' ')}`,
    card.scripted && `> ${REHEARSAL_NOTICE}`,
    ...(comparison
      ? [
          `**${literal(leadingSentence(comparison))}**`,
          ...[
            ...crossingLines(comparison, caseLabels(card.cases)),
            minDeltaSentence(comparison, card.decision.min_delta),
            priceSentence(comparison, comparison.baseline),
          ].map((line) => line && literal(line)),
        ]
      : []),
    [...totalsLines(card), factsLine(card), ...untestedLine(card)]
      .filter(Boolean)
      .map((line) => `- ${literal(line)}`)
      .join('\n'),
    card.stop && `Stopped early. ${literal(card.stop.message)} Resume with ${codeSpan(resumeCommand(card))}.`,
    ...[
      { title: 'Files that did not load', items: problems },
      { title: 'By skill', items: skills },
    ].flatMap(list),
    cases.length > 0 && caseTable(cases),
    ...listsOf(card).flatMap(list),
    card.routing && routingTable(card.routing),
  ];
  const whole = blocks.filter(Boolean).join('\n\n');
  return `${whole.length > LONGEST ? `${whole.slice(0, whole.lastIndexOf('\n', LONGEST))}\n\nThe rest is in the full report.` : whole}\n`;
}

function list({ title, items }: Attention): string[] {
  const lines = items
    .slice(0, ITEMS_SHOWN)
    .flatMap(({ text, details = [], command }) => [
      `- ${literal(text)}`,
      ...details.map((detail) => `  - ${literal(detail)}`),
      ...(command ? [`  - Seen in one trial. Confirm it with ${codeSpan(command)}`] : []),
    ]);
  return items.length > 0 ? [`### ${title}`, lines.join('\n'), ...more(items.length - ITEMS_SHOWN)] : [];
}

function caseTable(cases: CaseResult[]): string {
  const labels = caseLabels(cases);
  const baselines = (['without', 'old'] as const).filter((arm) => cases.some(({ arms }) => arms[arm]));
  const rows = byScore(cases)
    .slice(0, ROWS_SHOWN)
    .map((each) => {
      const { score, interval, measured } = each.arms.with;
      return [
        labels.get(each.id) ?? each.id,
        each.verdict ?? each.status,
        percent(each.verdict && score),
        each.verdict && interval && each.model ? interval.map(percent).join(' to ') : NO_VALUE,
        ...baselines.map((arm) => percent(each.arms[arm]?.score)),
        ...(baselines.length > 0 ? [points(each.delta)] : []),
        String(measured),
        dollars(caseCost(each)),
      ];
    });
  const header = [
    'Case',
    'Verdict',
    'Score',
    '95% interval',
    ...baselines.map((arm) => (arm === 'old' ? 'Old' : 'Without')),
    ...(baselines.length > 0 ? ['Δ'] : []),
    'Trials',
    'Cost',
  ];
  return [markdownTable(header, rows, literal), ...more(cases.length - ROWS_SHOWN)].join('\n\n');
}

function routingTable({ skills }: Routing): string {
  const rows = skills
    .slice(0, ROWS_SHOWN)
    .map(({ skill, recall, precision }) => [skill, rateText(recall), rateText(precision)]);
  return [
    '### Routing (selection only)',
    markdownTable(['Skill', 'Recall', 'Precision'], rows, literal),
    ...more(skills.length - ROWS_SHOWN),
  ].join('\n\n');
}
