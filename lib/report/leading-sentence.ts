import type { Comparison, Estimate, SkillComparison } from '../model/comparison.ts';
import { plural } from '../system/text.ts';
import { beyondTheseCases, bothScores, neverLoaded, statementOf, textOf } from './estimate-text.ts';
import { firstOf, gain, points, subjectLabel } from './format.ts';

/** What can be said from a comparison alone. The names in these sentences are not escaped. */

const CROSSINGS_NAMED = 10;

export function skillLabel(skill: SkillComparison, { skills }: Comparison): string {
  return subjectLabel(
    skill,
    skills.some(({ target }) => target !== skill.target),
  );
}

/** One skill's result, where its trials are not at hand to say which skill took its requests. */
export function skillSummary(skill: SkillComparison, { baseline }: Comparison): string {
  if (!neverLoaded(skill)) return textOf(statementOf(skill, baseline));
  return skill.verdict === 'worse'
    ? `Never loaded, and its cases score lower: ${bothScores(skill, baseline)} (${gain(skill)})`
    : 'Never loaded, so no difference is put down to it';
}

/** The whole comparison in a few sentences. Of several skills, those are named that the whole would hide. */
export function leadingSentence(comparison: Comparison): string {
  const { skills } = comparison;
  const unloaded = skills.filter(neverLoaded);
  const overall = overallSentence(comparison, unloaded.length > 0);
  const told = skills.filter((skill) => !overall || skill.verdict === 'worse' || neverLoaded(skill));
  return [
    ...editSentences(comparison, new Set(unloaded.flatMap(({ cases }) => cases))),
    ...told.map(
      (skill) => `${skills.length > 1 ? `${skillLabel(skill, comparison)}: ` : ''}${skillSummary(skill, comparison)}.`,
    ),
    overall,
    ...(unloaded.length === 0 ? [beyondTheseCases(comparison), moreRuns(comparison)] : []),
    leftOut(comparison),
    oneSidedRefusals(comparison),
  ]
    .filter(Boolean)
    .join(' ');
}

/** An edit's tally, and then whether it could be chance. `unloaded` holds the cases of skills that never loaded. */
export function editSentences({ fixed = [], broke = [], crossings }: Comparison, unloaded: Set<string>): string[] {
  if (!crossings) return [];
  const { unchanged, unknown, beyond_chance } = crossings;
  const tally = `Fixed ${fixed.length}, broke ${broke.length}, ${unchanged} unchanged${unknown > 0 ? `, ${unknown} unknown` : ''}.`;
  if (fixed.length + broke.length === 0) return [tally];
  const unearned = fixed.filter((id) => unloaded.has(id)).length;
  return [
    tally,
    beyond_chance ? 'That is more than chance would explain.' : 'That could be chance.',
    ...(unearned > 0 ? [`In ${unearned} of the fixed cases the skill never loaded.`] : []),
  ];
}

/** Names the cases that an edit's tally counts. */
export function flipLines(
  { fixed = [], broke = [] }: Pick<Comparison, 'fixed' | 'broke'>,
  labels?: Map<string, string>,
): string[] {
  return Object.entries({ Broke: broke, Fixed: fixed }).flatMap(([word, ids]) => {
    const names = ids.map((id) => labels?.get(id) ?? id);
    return ids.length > 0 ? `${word}: ${firstOf(names, CROSSINGS_NAMED)}` : [];
  });
}

/** The result over several skills. Where one of them never loaded its cases are in the figure, so only a loss is told. */
export function overallSentence(comparison: Comparison, hasUnloaded: boolean): string | null {
  const { skills, paired, verdict, baseline } = comparison;
  const others = skills.filter(({ probes }) => !probes).length;
  if ((others || skills.length) < 2 || paired === 0 || (hasUnloaded && verdict !== 'worse')) return null;
  const { result, detail } = statementOf(comparison, baseline);
  return `Over all ${plural(paired, others > 0 ? 'case' : 'probe')}, ${result.toLowerCase()}: ${detail}.`;
}

export function oneSidedRefusals({ refused, baseline, paired }: Comparison): string | null {
  if (!refused || paired === 0 || refused.with > 0 === refused.baseline > 0) return null;
  // A gain says what the arm without the plugin was refused.
  if (baseline === 'without' && refused.baseline > 0) return null;
  const [now, before] = baseline === 'old' ? ['of the new version', 'of the old one'] : ['with it', 'without it'];
  const [some, none] = refused.with > 0 ? [now, before] : [before, now];
  return `Something was refused in ${plural(refused.with + refused.baseline, 'trial')} ${some}, and in none ${none}.`;
}

function moreRuns({ runs_needed }: Estimate): string | null {
  return runs_needed === null ? null : `About ${runs_needed} trials a case should settle it (--runs ${runs_needed}).`;
}

function leftOut({ skills, verdict }: Comparison): string | null {
  const missing = skills.reduce((count, { cases, paired }) => count + cases.length - paired, 0);
  return verdict && missing > 0 ? `${plural(missing, 'other case')} could not be compared.` : null;
}

/** How the comparison stands against `--min-delta`. */
export function minDeltaSentence(comparison: Comparison, minDelta: number | null, hasUnloaded = false): string | null {
  if (minDelta === null || comparison.verdict === null) return null;
  const bar = `${points(minDelta)} points (--min-delta)`;
  const lying = (where: Estimate['min_delta']): [string, Estimate] | null => {
    if (comparison.min_delta === where) return ['The difference', comparison];
    const skills = comparison.skills.filter(({ min_delta }) => min_delta === where);
    const names = skills.map((skill) => skillLabel(skill, comparison)).join(', ');
    return skills[0] ? [`The difference for ${names}`, skills[0]] : null;
  };
  const [below, open] = [lying('below'), lying('straddled')];
  if (below) return `${below[0]} is below ${bar}.`;
  if (!open) return hasUnloaded ? null : `The difference is at least ${bar}.`;
  const hopeless = open[1].runs_needed === null ? ' It lies too near that for any sensible number of trials.' : '';
  return `${open[0]} may be above or below ${bar}.${hopeless}`;
}
