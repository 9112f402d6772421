// What a comparison with an old version says of the edit. The names in these sentences are not escaped.

import { type Comparison, type Estimate, type Loss, lossesIn } from '../model/comparison.ts';
import { sum } from '../stats/summary.ts';
import { plural } from '../system/text.ts';
import { bothScores, missedLoss, neverLoaded, type Tone } from './estimate-text.ts';
import { firstOf, listed } from './format.ts';

const LINES_SHOWN = 10;
const CASES_NAMED = 10;

export interface EditSentence {
  text: string;
  tone: Tone;
}

/** Some cases, and what became of them. */
export interface Change {
  word: string;
  ids: string[];
  detail: string;
}

function casesIn(losses: Loss[]): Set<string> {
  return new Set(losses.flatMap(({ cases }) => cases));
}

/** The most pressing comes first. A comparison with no plugin has none, and so has one from before trials were staged. */
export function editSentences(comparison: Comparison): EditSentence[] {
  const { losses, worse = [], skills, untested_edits: untested = [] } = comparison;
  if (!losses) return [];
  const count = (state: Loss['state']): number => casesIn(lossesIn(comparison, state)).size;
  const [suspected, unknown] = [count('suspected'), count('unknown')];
  // A case that broke counts here too, since the mean of the others alone may not have fallen.
  const together = casesIn(lossesIn(comparison, 'proven').filter(({ cases }) => cases.length > 1)).size;
  const harm = [
    worse.length > 0 && `broke ${plural(worse.length, 'case')}`,
    together > 0 && `lowered the mean of ${together} cases`,
  ].flatMap((each) => each || []);
  const shared = sum(skills.map((skill) => skill.shared));
  const isUnchanged = skills.every(({ verdict }) => verdict === 'unchanged');
  // No gain is put down to a skill that never loaded.
  const isBetter = losses.length === 0 && comparison.verdict === 'better' && !skills.some(neverLoaded);
  const say = (tone: Tone, text: string | false): EditSentence[] => (text ? [{ text, tone }] : []);
  return [
    ...say('bad', harm.length > 0 && `Worse: the edit ${listed(harm)}.`),
    ...say(
      'warn',
      suspected > 0 && `A loss is suspected in ${plural(suspected, 'case')}, and only more trials can tell.`,
    ),
    ...say('warn', unknown > 0 && `No verdict: unknown trials could hide a loss in ${plural(unknown, 'case')}.`),
    ...untestedSentence(untested),
    ...say('good', isBetter && 'Better: the edit raised the score.'),
    ...say('neutral', noLoss(comparison)),
    ...say('neutral', isUnchanged && 'Unchanged: the edit reached no case.'),
    ...say('neutral', !isUnchanged && shared > 0 && `The edit does not reach ${plural(shared, 'other case')}.`),
  ];
}

export function untestedSentence(untested: { name: string }[]): EditSentence[] {
  const [was, has] = untested.length > 1 ? ['were', 'them'] : ['was', 'it'];
  const names = firstOf(
    untested.map(({ name }) => name),
    CASES_NAMED,
  );
  const text = `Not tested: ${names} ${was} edited, and no case of this run tests ${has}.`;
  return untested.length > 0 ? [{ text, tone: 'warn' }] : [];
}

export function notRunSentence(ids: string[]): string {
  return `Not run: ${plural(ids.length, 'case')} that --changed left out.`;
}

function reachedBy({ paired, shared }: Estimate): number {
  return paired - shared;
}

function noLoss(comparison: Comparison): string | false {
  const { skills, losses = [], verdict, interval, paired } = comparison;
  const compared = skills.filter((skill) => skill.verdict !== null);
  const named = casesIn(losses);
  const count = sum(compared.map((skill) => reachedBy(skill) - skill.cases.filter((id) => named.has(id)).length));
  if (count <= 0 || (verdict === 'better' && named.size === 0)) return false;
  if (named.size > 0) return `No loss found in ${plural(count, 'other case')}.`;
  // The cases that the edit did not reach are in the overall difference, and would make the doubt look small.
  const missed = interval && missedLoss((interval[0] * paired) / reachedBy(comparison));
  return `No loss found in ${plural(count, 'case')}${missed ? `, but ${missed}` : ''}.`;
}

/** The cases behind those sentences. Beyond `most` losses, the rest share a line. */
export function changesOf(comparison: Comparison, most = LINES_SHOWN): Change[] {
  const told = [...lossesIn(comparison, 'proven'), ...lossesIn(comparison, 'suspected')];
  const lost = told.slice(0, most).map(({ state, cases, trials, ...score }) => ({
    word: state === 'suspected' ? 'Suspected' : cases.length > 1 ? 'Worse together' : 'Broke',
    ids: cases,
    detail: ` (${bothScores({ score }, 'old')}, after ${plural(trials, 'trial')}${cases.length > 1 ? ' each' : ''})`,
  }));
  // One trial can pass by luck, so a case is called fixed only where its skill is proven better.
  const better = new Set(
    comparison.skills.flatMap((each) => (each.verdict === 'better' && !neverLoaded(each) ? each.cases : [])),
  );
  return [
    ...lost,
    { word: 'Also', ids: [...casesIn(told.slice(most))], detail: '' },
    { word: 'Fixed', ids: comparison.fixed?.filter((id) => better.has(id)) ?? [], detail: '' },
  ].filter(({ ids }) => ids.length > 0);
}

export function changeLines(changes: Change[], labels: Map<string, string>): string[] {
  return changes.map(({ word, ids, detail }) => {
    const names = ids.map((id) => labels.get(id) ?? id);
    return `${word}: ${firstOf(names, CASES_NAMED)}${detail}`;
  });
}
