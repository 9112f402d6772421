// All that is said of a run on several models, as plain text. The terminal, the page and the Markdown only lay it out.

import { caseNames } from '../../model/case-name.ts';
import type { CaseResult, CaseVerdict } from '../../model/case-result.ts';
import { HOSTS, hostName } from '../../model/host.ts';
import type { GroupResult, ModelCell, ModelRow } from '../../model/model-group.ts';
import { parseModelName } from '../../model/model-name.ts';
import { firstOfEach, groupBy, sum } from '../../stats/summary.ts';
import { plural } from '../../system/text.ts';
import { caseCounts, type NextStep, type Tone, trialCount } from '../answer.ts';
import { costInUse } from '../estimate-text.ts';
import { caseScore, dollars, duration, listed, NO_VALUE, percent, pointsFor, span } from '../format.ts';
import { costText } from '../host-words.ts';
import { nextStepOf, notesOf } from './next.ts';
import { skillLines } from './sentences.ts';

export interface Cell {
  text: string;
  tone?: Tone;
}

export interface Line {
  label: string;
  /** One for each model. */
  cells: Cell[];
}

export interface GroupView {
  title: string;
  /** One for each skill. */
  answers: { label: string; lines: string[] }[];
  /** For each skill, a line with its name and result, then its figures. */
  table: [Line, ...Line[]][];
  /** Each with its id. Those that do not pass everywhere come first. */
  cases: (Line & { id: string; passesEverywhere: boolean })[];
  /** What stopped, failed a gate or went unmeasured. */
  notes: string[];
  facts: string[];
  next: NextStep;
}

const TONES: Record<CaseVerdict, Tone> = { PASS: 'good', PARTIAL: 'warn', FAIL: 'bad' };
const EFFECTS: Record<NonNullable<ModelCell['effect']>, Cell> = {
  helps: { text: 'Helps', tone: 'good' },
  hurts: { text: 'Hurts', tone: 'bad' },
  'not-needed': { text: 'Not needed' },
  'never-loaded': { text: 'Never loaded', tone: 'bad' },
  better: { text: 'Better', tone: 'good' },
  worse: { text: 'Worse', tone: 'bad' },
  unchanged: { text: 'Unchanged' },
  inconclusive: { text: 'Not clear' },
};

export function groupView(result: GroupResult): GroupView {
  const cards = result.models.map(({ scorecard }) => scorecard);
  const everyCase = cards.flatMap((card) => card.cases);
  const cases = firstOfEach(everyCase, ({ id }) => id);
  const labels = caseNames(cases);
  const isOld = cards.some(({ comparison }) => comparison?.baseline === 'old');
  return {
    title: `${result.skill_name}: ${caseCounts(cases).join(' and ')} on ${plural(cards.length, 'model')}, ${spending(result)}`,
    answers: result.skills.map((row) => ({ label: row.label, lines: [...skillLines(row), ...costLines(row, result)] })),
    table: result.skills.map((row) => linesOf(row, isOld)),
    cases: cases
      .map(({ id }) => {
        const found = cards.map((card) => card.cases.find((each) => each.id === id));
        const passesEverywhere = found.every((each) => each?.verdict === 'PASS');
        return { id, label: labels.get(id) ?? id, cells: found.map(caseCell), passesEverywhere };
      })
      .sort((a, b) => Number(a.passesEverywhere) - Number(b.passesEverywhere)),
    notes: notesOf(result, labels),
    facts: factsOf(result),
    next: nextStepOf(result),
  };
}

/** What a task takes in each arm, on each model that ran two. */
function costLines({ cases }: ModelRow, { models }: GroupResult): string[] {
  return models.flatMap(({ name, scorecard: { comparison } }) => {
    const skill = comparison?.skills.find((each) => each.cases.some((id) => cases.includes(id)));
    const cost = comparison && skill && costInUse(skill, comparison.baseline);
    return cost ? `On ${name}. ${cost}` : [];
  });
}

function spending({ models, cost_usd, known_cost_usd, duration_ms }: GroupResult): string {
  const total = (field: 'trials' | 'reused'): number => sum(models.map(({ scorecard }) => scorecard.totals[field]));
  const trials = trialCount({ trials: total('trials'), reused: total('reused') });
  const unpriced_tokens = sum(models.map(({ scorecard }) => scorecard.unpriced_tokens ?? 0));
  return [trials, costText({ cost_usd, known_cost_usd, unpriced_tokens }), duration(duration_ms)].join(', ');
}

function linesOf({ label: name, cells, cases, cheapest, probes }: ModelRow, isOld: boolean): [Line, ...Line[]] {
  const line = (label: string, cellOf: (cell: ModelCell) => Cell | string | null): Line[] => {
    const found = cells.map(cellOf);
    if (found.every((each) => each === null)) return [];
    return [
      { label, cells: found.map((each) => (typeof each === 'string' ? { text: each } : (each ?? { text: NO_VALUE }))) },
    ];
  };
  const result = ({ verdict, passed }: ModelCell): Cell =>
    verdict ? { text: `${verdict} ${passed}/${cases.length}`, tone: TONES[verdict] } : { text: 'No verdict' };
  const score = (share: number | null): string | null => (share === null ? null : percent(share));
  const hasBaseline = cells.some(({ baseline_score }) => baseline_score !== null);
  return [
    { label: name, cells: cells.map(result) },
    ...line('Effect', ({ effect }) => effect && EFFECTS[effect]),
    ...line(probes ? 'Right choice' : hasBaseline ? (isOld ? 'Now' : 'With it') : 'Score', (cell) => score(cell.score)),
    ...line(isOld ? 'Before' : 'Without', (cell) => score(cell.baseline_score)),
    ...line('Difference', ({ delta, interval, effect }) => interval && pointsFor(verdictFor(effect), delta)),
    ...line('Likely', ({ interval, effect }) => interval && span(interval, verdictFor(effect))),
    ...line('Cost a trial', (cell) => {
      const text = trialCost(cell);
      return text ? { text, tone: cell.model === cheapest ? 'good' : undefined } : null;
    }),
  ];
}

function verdictFor(effect: ModelCell['effect']): 'better' | 'worse' | null {
  if (effect === 'helps' || effect === 'better') return 'better';
  return effect === 'hurts' || effect === 'worse' ? 'worse' : null;
}

/** A trial on a small model costs a fraction of a cent, so two digits are kept. */
function trialCost({ cost_usd, tokens }: ModelCell): string | null {
  if (cost_usd) return cost_usd >= 0.1 ? dollars(cost_usd) : `$${Number(cost_usd.toPrecision(2))}`;
  return cost_usd === null && tokens ? `${Math.round(tokens).toLocaleString('en-US')} tokens` : null;
}

function caseCell(result: CaseResult | undefined): Cell {
  if (result?.verdict) return { text: `${result.verdict} ${caseScore(result)}`, tone: TONES[result.verdict] };
  return { text: result?.arms.with.trials.some(({ id }) => id) ? 'No verdict' : 'Not run' };
}

function factsOf({ models, judge_host, skills }: GroupResult): string[] {
  const used = (cases: CaseResult[], field: 'model' | 'judge_model'): string[] => [
    ...new Set(cases.flatMap((each) => each[field] ?? [])),
  ];
  const measured = groupBy(models, ({ host }) => host).flatMap((same) => {
    const named = same.flatMap(({ name, scorecard }) => {
      const ids = listed(used(scorecard.cases, 'model'));
      if (!ids) return [];
      return parseModelName(name).model === ids ? ids : `${name} is ${ids}`;
    });
    const inferred = HOSTS[same[0].host].skillLoad === 'inferred' ? ' That a skill loaded is inferred there.' : '';
    return named.length > 0 ? `On ${hostName(same[0])}: ${named.join('; ')}.${inferred}` : [];
  });
  const judges = used(
    models.flatMap(({ scorecard }) => scorecard.cases),
    'judge_model',
  );
  const hasRanges = skills.some(({ cells }) => cells.some(({ interval }) => interval));
  return [
    ...measured,
    judges.length > 0 && `Judge of them all: ${listed(judges)} on ${hostName({ host: judge_host })}.`,
    hasRanges &&
      `Differences are in points.${models.length > 1 ? ` Their likely ranges allow for ${models.length} models.` : ''}`,
  ].filter((line) => line !== false);
}
