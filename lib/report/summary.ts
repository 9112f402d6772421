import { isProbe, withoutProbes } from '../model/actions.ts';
import { MODEL_WRITTEN } from '../model/case.ts';
import { caseNames } from '../model/case-name.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { measuredTrials } from '../score/case-result.ts';
import { totalsOf } from '../score/scorecard.ts';
import { groupBy } from '../stats/summary.ts';
import { plural } from '../system/text.ts';
import { attentionFor } from './attention.ts';
import { comparisonLists } from './comparison-notes.ts';
import { firstOf, listed, percent } from './format.ts';
import { type Attention, mentioner } from './items.ts';
import { reviewList } from './review.ts';
import { skillAnswers } from './skill-answer.ts';
import { suiteQualityList } from './suite-quality.ts';

/** The lesser facts and the lists that every kind of report shares, as plain text. `answer.ts` has the result. */

/** The judge, the thresholds and the old version; empty where the run had none. */
export function factsLine(card: Scorecard): string {
  const distinct = (values: (string | null)[]): string => listed([...new Set(values.flatMap((each) => each ?? []))]);
  const judges = distinct(card.cases.map(({ judge_model }) => judge_model));
  const olds = card.provenance.targets.filter(({ arm }) => arm === 'old');
  const old = distinct(olds.map(({ git_revision, version }) => git_revision?.slice(0, 8) ?? version));
  return [judges && `Judged by ${judges}.`, thresholdSentence(card), old && `Before is version ${old}.`]
    .filter(Boolean)
    .join(' ');
}

function thresholdSentence({ cases }: Scorecard): string {
  const groups = groupBy(cases, ({ threshold, action }) => `${threshold} ${isProbe(action)}`);
  const bars = groups.map((same) => {
    const [{ threshold, action }] = same;
    return (
      percent(threshold) + (groups.length > 1 ? ` for ${plural(same.length, isProbe(action) ? 'probe' : 'case')}` : '')
    );
  });
  return bars.length > 0 ? `The score needed to pass is ${listed(bars)}.` : '';
}

/** A drafted case may ask for the wrong thing, so every report says how many there are. */
export function draftedLine({ cases }: Scorecard): string[] {
  const drafted = (probes: boolean): number =>
    cases.filter(({ tags, action }) => tags.includes(MODEL_WRITTEN) && isProbe(action) === probes).length;
  const counts = [
    drafted(false) > 0 && plural(drafted(false), 'case'),
    drafted(true) > 0 && plural(drafted(true), 'probe'),
  ];
  const all = listed(counts.flatMap((each) => each || []));
  return all ? [`Tagged ${MODEL_WRITTEN}, so not yet checked by a person: ${all}.`] : [];
}

/** Probes have the routing report, and are kept out of this. */
export function scoresLine(card: Scorecard): string[] {
  const { cases, min, max, mean, median, range } = totalsOf(withoutProbes(card.cases));
  if (mean === null || cases < 2) return [];
  const open = range ? ` (${percent(range[0])} to ${percent(range[1])} with the unknown trials)` : '';
  return [`Scores ${percent(min)} to ${percent(max)}, mean ${percent(mean)}${open}, median ${percent(median)}.`];
}

export function listsOf(card: Scorecard): Attention[] {
  const names = caseNames(card.cases);
  const unloaded = new Set(skillAnswers(card).flatMap(({ kind, cases }) => (kind === 'never-loaded' ? cases : [])));
  const compared = card.comparison ? comparisonLists(card.comparison, names, unloaded) : [];
  return [
    ...attentionFor(card, compared, unloaded, mentioner(names)),
    ...suiteQualityList(card, names, unloaded),
    ...(card.review ? [reviewList(card.review)] : []),
  ];
}

const NAMES_SHOWN = 8;

/** For each of the targets' agents that ran: how, on which model and with which tools. */
export function agentLines({ cases }: Scorecard): string[] {
  const uses = cases
    .flatMap(({ arms }) => measuredTrials(arms.with))
    .flatMap(({ agents }) => agents.filter(({ own }) => own));
  const opening = ({ name, via }: (typeof uses)[number]): string =>
    `Agent ${name} ${via === 'main' ? 'ran as the main agent' : 'was delegated to'}`;
  return [...new Set(uses.map(opening))].map((start) => {
    const same = uses.filter((use) => opening(use) === start);
    const models = [...new Set(same.map(({ model }) => model ?? 'an unknown model'))].join(' and ');
    const tools = [...new Set(same.flatMap((use) => use.tools))].join(', ') || 'no tool';
    return `${start} in ${plural(same.length, 'trial')}, on ${models}, and called ${tools}.`;
  });
}

/** The line that names what no case exercised, unless there is nothing to name or the run measured nothing or stopped early. */
export function untestedLine({ untested, cases, stop }: Scorecard): string[] {
  const several = new Set(cases.map(({ target }) => target)).size > 1;
  // A skill that has cases and never loaded has a line of its own.
  const hasCases = new Set(
    cases.flatMap(({ target, subject, selection }) =>
      selection.some(({ expect }) => expect === 'quiet') ? [] : `${target} ${subject.kind} ${subject.name}`,
    ),
  );
  const lists = (['skill', 'agent', 'hook'] as const).flatMap((kind) => {
    const names = untested.flatMap((each) =>
      each[`${kind}s`]
        .filter((name) => kind === 'hook' || !hasCases.has(`${each.target} ${kind} ${name}`))
        .map((name) => (several ? `${each.target}:${name}` : name)),
    );
    return names.length > 0 ? `${kind}${names.length > 1 ? 's' : ''} ${firstOf(names, NAMES_SHOWN)}` : [];
  });
  return lists.length > 0 && !stop && cases.some(({ verdict }) => verdict)
    ? [`No case in this run exercised: ${lists.join('; ')}.`]
    : [];
}
