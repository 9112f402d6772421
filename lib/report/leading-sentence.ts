import type { Comparison, Estimate, SkillComparison } from '../model/comparison.ts';
import { plural } from '../system/text.ts';
import { editSentences } from './edit-answer.ts';
import { beyondTheseCases, bothScores, neverLoaded, skillStatement, statementOf, textOf } from './estimate-text.ts';
import { gain, points, subjectLabel } from './format.ts';

/** What can be said from a comparison alone. The names in these sentences are not escaped. */

export function skillLabel(skill: SkillComparison, { skills }: Comparison): string {
  return subjectLabel(
    skill,
    skills.some(({ target }) => target !== skill.target),
  );
}

/** One skill's result, where its trials are not at hand to say which skill took its requests. */
export function skillSummary(skill: SkillComparison, comparison: Comparison): string {
  const { baseline } = comparison;
  if (!neverLoaded(skill)) return textOf(skillStatement(skill, comparison));
  return skill.verdict === 'worse'
    ? `Never loaded, and its cases score lower: ${bothScores(skill, baseline)} (${gain(skill)})`
    : 'Never loaded, so no difference is put down to it';
}

/** The whole comparison in a few sentences. Of several skills, those are named that the whole would hide. */
export function leadingSentence(comparison: Comparison): string {
  const { skills } = comparison;
  const unloaded = skills.filter(neverLoaded);
  const overall = overallSentence(comparison, unloaded.length > 0);
  const isSummedUp = overall !== null || (comparison.losses !== undefined && skills.length > 1);
  const told = skills.filter((skill) => !isSummedUp || skill.verdict === 'worse' || neverLoaded(skill));
  return [
    ...editSentences(comparison).map(({ text }) => text),
    ...told.map(
      (skill) => `${skills.length > 1 ? `${skillLabel(skill, comparison)}: ` : ''}${skillSummary(skill, comparison)}.`,
    ),
    overall,
    baselineSentence(comparison),
    ...(unloaded.length === 0 ? [beyondTheseCases(comparison), moreRuns(comparison)] : []),
    leftOut(comparison),
    oneSidedRefusals(comparison),
  ]
    .filter(Boolean)
    .join(' ');
}

/** The result over several skills. Where one of them never loaded its cases are in the figure, so only a loss is told. */
export function overallSentence(comparison: Comparison, hasUnloaded: boolean): string | null {
  const { skills, paired, verdict, baseline } = comparison;
  const others = skills.filter(({ probes }) => !probes).length;
  if ((others || skills.length) < 2 || paired === 0 || (hasUnloaded && verdict !== 'worse')) return null;
  // The sentences on an edit have said the rest.
  if (comparison.losses && verdict !== 'worse' && verdict !== 'better') return null;
  const { result, detail } = statementOf(comparison, baseline);
  return `Over all ${plural(paired, others > 0 ? 'case' : 'probe')}, ${result.toLowerCase()}: ${detail}.`;
}

export function baselineSentence({ keeps_plugin }: Pick<Comparison, 'keeps_plugin'>): string | null {
  return keeps_plugin ? '"Without" is the same plugin, less only the skill that each case tests.' : null;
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
  if (!open) return hasUnloaded || comparison.gate !== 'passed' ? null : `The difference is at least ${bar}.`;
  const hopeless = open[1].runs_needed === null ? ' It lies too near that for any sensible number of trials.' : '';
  return `${open[0]} may be above or below ${bar}.${hopeless}`;
}
