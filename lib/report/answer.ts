// The one place that says what a run found. The terminal, the Markdown and the HTML page all draw from it.

import { withoutProbes } from '../model/actions.ts';
import { caseNames } from '../model/case-name.ts';
import { type CaseResult, trialsOf } from '../model/case-result.ts';
import { untestedIn } from '../model/comparison.ts';
import type { Scorecard, Totals } from '../model/scorecard.ts';
import { totalsOf } from '../score/scorecard.ts';
import { groupBy } from '../stats/summary.ts';
import { plural } from '../system/text.ts';
import { resultOf } from './case-columns.ts';
import {
  type Change,
  changesOf,
  type EditSentence,
  editSentences,
  notRunSentence,
  untestedSentence,
} from './edit-answer.ts';
import { beyondTheseCases, type Tone } from './estimate-text.ts';
import { duration, listed, percent } from './format.ts';
import { costText, hostNote, inHost } from './host-words.ts';
import { baselineSentence, minDeltaSentence, oneSidedRefusals, overallSentence } from './leading-sentence.ts';
import { type NextStep, nextStep } from './next-step.ts';
import { type SkillAnswer, skillAnswers } from './skill-answer.ts';

export type { NextStep, SkillAnswer, Tone };

export const REHEARSAL_NOTICE =
  'SCRIPTED REHEARSAL: the replies and verdicts came from a script, so these numbers say nothing about a real model.';

const SKILLS_NAMED = 3;

export interface Counts {
  /** Of the cases that are not probes. */
  passed: number;
  partial: number;
  failed: number;
  /** Cases that have no verdict. */
  undecided: number;
  /** Trials of every case and arm, and those of them that have no score. */
  trials: number;
  unmeasured: number;
  /** Such as "10 passed, 7 partial, 1 failed. 4 of 72 trials were not measured." Empty with nothing to count. */
  text: string;
  /** The probes in one sentence; null where there are none. */
  probes: string | null;
}

/** All of its text is plain, and none of it is escaped. */
export interface Answer {
  /** Such as "marketing: 18 cases, 72 trials on claude-haiku-5-5, $0.70, 2m02s". */
  title: string;
  /** The label that a run against a scripted model must carry. */
  rehearsal: string | null;
  /** The whole run in one short sentence, for a heading. It sums up `opening` and `skills`, and adds nothing. */
  headline: { text: string; tone: Tone };
  /** What stands before the skills' lines: a failed gate or an early stop, then what an edit did. */
  opening: string[];
  /** The cases that an edit broke, may have broken, or fixed. */
  changes: Change[];
  skills: SkillAnswer[];
  /** What stands after them: the result over all skills, and how far it can be trusted. */
  notes: string[];
  counts: Counts;
  next: NextStep;
  /** By id, each case's one name. */
  names: Map<string, string>;
}

export function answerOf(card: Scorecard): Answer {
  const { comparison } = card;
  const names = caseNames(card.cases);
  const skills = skillAnswers(card);
  const counts = countsOf(card);
  const unloaded = new Set(skills.flatMap(({ kind, cases }) => (kind === 'never-loaded' ? cases : [])));
  const edit = comparison ? editSentences(comparison) : untestedSentence(untestedIn(card));
  const opening = [
    !card.hard_gates_passed && 'A hard gate failed, so the run fails whatever its scores.',
    card.stop && `Stopped early. ${card.stop.message}`,
    edit.map(({ text }) => text).join(' '),
    ...warningsOf(card, ['AGAINST_BUILD']),
    card.cases.length === 0 && nothingRan(card),
  ];
  const notes = comparison && [
    overallSentence(comparison, unloaded.size > 0),
    unloaded.size === 0 && beyondTheseCases(comparison),
    minDeltaSentence(comparison, card.decision.min_delta, unloaded.size > 0),
    oneSidedRefusals(comparison),
    baselineSentence(comparison),
  ];
  return {
    title: titleOf(card),
    rehearsal: card.scripted ? REHEARSAL_NOTICE : null,
    headline: headlineOf(card, skills, counts, edit[0]),
    opening: opening.flatMap((line) => line || []),
    changes: comparison ? changesOf(comparison) : [],
    skills,
    notes: [
      ...(notes ?? []),
      card.not_run?.length && notRunSentence(card.not_run),
      ...warningsOf(card, ['AGAINST_MOVED', 'AGAINST_MOCKED', 'AGAINST_SAME_VERSION']),
      hostNote(card),
    ].flatMap((line) => line || []),
    counts,
    next: nextStep({ card, skills, nameOf: ({ id }) => names.get(id) ?? id }),
    names,
  };
}

/** A summary in CI is read without the plan, where these were first told. */
function warningsOf({ warnings }: Scorecard, codes: string[]): string[] {
  return warnings.flatMap(({ code, message, fix }) => (codes.includes(code) ? `${message} ${fix}`.trim() : []));
}

function nothingRan({ shard, warnings, not_run }: Scorecard): string {
  if (not_run?.length) return `Nothing to run: --changed found no case${shard ? ' of this shard' : ''} for this diff.`;
  if (shard) return 'No case falls to this shard.';
  return warnings.find(({ code }) => code === 'NO_TESTS')?.message ?? 'No case was run.';
}

/** Only where one was set. A model may take less than that, or none. */
function effortOf({ effort, effort_asked: asked }: Scorecard['cases'][number]): string {
  if (!asked || effort === undefined) return '';
  if (effort === null) return ' (which takes no effort level)';
  return ` at ${effort} effort${effort === asked ? '' : ` (not ${asked})`}`;
}

export function caseCounts(cases: CaseResult[]): string[] {
  const others = withoutProbes(cases).length;
  if (others === cases.length) return [plural(others, 'case')];
  return [...(others > 0 ? [plural(others, 'case')] : []), plural(cases.length - others, 'probe')];
}

export function trialCount({ trials, reused }: Pick<Totals, 'trials' | 'reused'>): string {
  return `${plural(trials, 'trial')}${reused > 0 ? ` (${reused} reused)` : ''}`;
}

function titleOf(card: Scorecard): string {
  const { cases, totals, shard } = card;
  const models = [...new Set(cases.flatMap((each) => (each.model ? each.model + effortOf(each) : [])))];
  const trials = `${trialCount(totals)}${models.length > 0 ? ` on ${listed(models)}${inHost(card)}` : ''}`;
  const parts = [
    ...caseCounts(cases),
    ...(totals.trials > 0 ? [trials, costText(card), duration(card.duration_ms)] : []),
  ];
  return `${card.skill_name}${shard ? `, shard ${shard.index} of ${shard.count}` : ''}: ${parts.join(', ')}`;
}

function countsOf(card: Scorecard): Counts {
  const { cases, passed, partial, failed, errors } = totalsOf(withoutProbes(card.cases));
  // A trial that two arms share counts once. One that never started has no id.
  const all = card.cases.flatMap((each) => [
    ...new Map(trialsOf(each).map((trial) => [trial.id ?? trial, trial])).values(),
  ]);
  const unmeasured = all.filter(({ score }) => score === null).length;
  const tally = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .flatMap(([word, count]) => (count > 0 ? `${count} ${word}` : []))
      .join(', ');
  // The table has the same word for each.
  const results = withoutProbes(card.cases).map(resultOf);
  const count = (word: string): number => results.filter((result) => result === word).length;
  const undecided = {
    unknown: count('unknown'),
    [count('error') === 1 ? 'error' : 'errors']: count('error'),
    skipped: count('skipped'),
  };
  const sentences = [
    cases > 0 && `${tally({ passed, partial, failed, ...undecided })}.`,
    unmeasured > 0 &&
      `${unmeasured} of ${plural(all.length, 'trial')} ${unmeasured === 1 ? 'was' : 'were'} not measured.`,
  ];
  const { routing } = card;
  const probes =
    routing && `${tally({ passed: routing.passed, failed: routing.failed, 'not measured': routing.unmeasured })}.`;
  const crowded = routing?.crowding
    ? ` The choice was right ${percent(routing.crowding.alone.rate)} of the time alone, and ${percent(routing.crowding.crowded.rate)} beside the other plugins.`
    : '';
  return {
    passed,
    partial,
    failed,
    undecided: errors,
    trials: all.length,
    unmeasured,
    text: sentences.filter(Boolean).join(' '),
    probes: probes && `Probes of which skill is chosen: ${probes}${crowded}`,
  };
}

const TONES: Tone[] = ['bad', 'warn', 'good', 'neutral'];

function headlineOf(
  card: Scorecard,
  skills: SkillAnswer[],
  counts: Counts,
  edit: EditSentence | undefined,
): Answer['headline'] {
  if (!card.hard_gates_passed) return edit?.tone === 'bad' ? edit : { text: 'A hard gate failed.', tone: 'bad' };
  if (card.cases.length === 0)
    return edit ?? { text: nothingRan(card), tone: card.not_run?.length ? 'neutral' : 'warn' };
  const told = skills.filter(({ routine }) => !routine);
  const tones = [
    ...(told.length > 0 ? told : skills).map(({ tone }) => tone),
    edit?.tone,
    (card.comparison?.gate === 'failed' || card.routing?.failed) && 'bad',
    !card.complete && 'warn',
  ];
  const tone = TONES.find((each) => tones.includes(each)) ?? 'neutral';
  if (edit) return { text: edit.text, tone };
  if (told.length === 0) return { text: counts.probes ?? counts.text, tone };
  const results =
    told.length <= SKILLS_NAMED
      ? told.map(({ label, result }) => `${label}: ${result.toLowerCase()}.`)
      : groupBy(
          told.toSorted(
            (a, b) =>
              TONES.indexOf(a.tone) - TONES.indexOf(b.tone) ||
              Number(a.kind === 'passes') - Number(b.kind === 'passes'),
          ),
          ({ result }) => result,
        ).map(summedUp);
  return { text: results.join(' '), tone };
}

const PLURALS: Record<string, string> = { helps: 'help', hurts: 'hurt', passes: 'pass', 'falls short': 'fall short' };

/** Of the skills that have one result: "changelog: helps." or "3 others pass." */
function summedUp(same: [SkillAnswer, ...SkillAnswer[]], index: number, groups: unknown[]): string {
  const result = same[0].result.toLowerCase();
  if (same.length === 1) return `${same[0].label}: ${result}.`;
  const which = groups.length === 1 ? `All ${same.length}` : `${same.length}${index > 0 ? ' others' : ''}`;
  return PLURALS[result] ? `${which} ${PLURALS[result]}.` : `${which}: ${result}.`;
}
