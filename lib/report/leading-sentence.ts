import type { Comparison, Estimate, SkillComparison } from '../model/comparison.ts';
import { plural } from '../system/text.ts';
import { gain, points, span } from './format.ts';

const CROSSINGS_NAMED = 10;

const WORDS = {
  without: { better: 'Helps', worse: 'Hurts' },
  old: { better: 'Better than the old version', worse: 'Worse than the old version' },
};

/** The shortest name that tells a skill's line from the others. */
export function skillLabel({ target, subject, probes }: SkillComparison, { skills }: Comparison): string {
  const several = skills.some((other) => other.target !== target) && subject.kind !== 'plugin';
  return `${several ? `${target}/` : ''}${subject.name}${probes ? ' (probes)' : ''}`;
}

/** The answer in plain words, with which every report of two arms begins. The skills' names in it are not escaped. */
export function leadingSentence(comparison: Comparison): string {
  return [...crossingSentences(comparison), scoreSentences(comparison)].join(' ');
}

function crossingSentences({ fixed = [], broke = [], crossings }: Comparison): string[] {
  if (!crossings) return [];
  const { unchanged, unknown, p_value, beyond_chance } = crossings;
  const tally = `Fixed ${fixed.length}, broke ${broke.length}, ${unchanged} unchanged${unknown > 0 ? `, ${unknown} unknown` : ''}.`;
  if (fixed.length + broke.length === 0) return [tally];
  if (!beyond_chance) return [tally, 'Chance alone could have moved that many.'];
  return [tally, `That is more than chance would move (p ${p_value < 0.001 ? '< 0.001' : `= ${p_value.toFixed(3)}`}).`];
}

/** Names the cases that the leading sentence counts. The names are not escaped. */
export function crossingLines({ fixed = [], broke = [] }: Comparison, labels?: Map<string, string>): string[] {
  return Object.entries({ Broke: broke, Fixed: fixed }).flatMap(([word, ids]) => {
    const names = ids.slice(0, CROSSINGS_NAMED).map((id) => labels?.get(id) ?? id);
    const more = ids.length > names.length ? ` and ${ids.length - names.length} more` : '';
    return ids.length > 0 ? `${word}: ${names.join(', ')}${more}` : [];
  });
}

function scoreSentences(comparison: Comparison): string {
  const { baseline, skills } = comparison;
  const worse = skills.filter(({ verdict }) => verdict === 'worse');
  const hidden = comparison.verdict !== 'worse' && worse.length > 0;
  const caveats = [leftOut(comparison), oneSidedRefusals(comparison)];
  if (!hidden) return [...answer(comparison), ...caveats].filter(Boolean).join(' ');
  const losses = worse.map((skill) => `${skillLabel(skill, comparison)}, ${gain(skill)}`).join('; ');
  const overall = comparison.interval && `Over all ${plural(comparison.paired, 'case')}: ${gain(comparison)}.`;
  return [`${WORDS[baseline].worse} in ${losses}.`, overall, ...caveats].filter(Boolean).join(' ');
}

function answer(comparison: Comparison): string[] {
  const { baseline, verdict, paired, skills } = comparison;
  const these = paired === 1 ? 'this case' : `these ${paired} cases`;
  if (verdict === null && comparison.range) return [`No verdict: ${unknownRange(comparison)}.`];
  if (verdict === null) return ['No comparison: no case was measured in both arms.'];
  if (verdict === 'unchanged') return [`Unchanged: nothing that ${these} can reach differs from the old version.`];
  const measured = skills.filter((skill) => skill.verdict !== null && !skill.probes);
  if (measured.length > 0 && measured.every(({ findings }) => findings.includes('never-fired'))) {
    const names = measured.length === 1 ? `${measured[0]?.subject.name} never fired` : 'No skill fired';
    const found = comparison.too_few_trials ? 'any difference' : `the difference of ${gain(comparison)}`;
    return [`Not shown: ${names} on ${these}, so ${found} is not put down to ${measured.length === 1 ? 'it' : 'one'}.`];
  }
  if (comparison.too_few_trials) {
    return [
      `Inconclusive: too few trials on ${these} to tell any difference from chance.`,
      moreRuns(comparison) ?? 'Raise --runs, or add cases.',
    ];
  }
  if (verdict === 'inconclusive') {
    const next = moreRuns(comparison) ?? 'Four times the trials would about halve that range.';
    return [`Inconclusive on ${these}: ${gain(comparison)}.`, comparison.min_delta ? '' : next];
  }
  return [`${WORDS[baseline][verdict]} on ${these}: ${gain(comparison)}.`, beyondTheseCases(comparison)];
}

export function unknownRange({ range }: Estimate): string {
  return `the unknown trials leave the difference anywhere from ${span(range ?? null)} points`;
}

function oneSidedRefusals({ refused, baseline, paired }: Comparison): string {
  if (!refused || paired === 0 || refused.with > 0 === refused.baseline > 0) return '';
  const [arm, count] = refused.with > 0 ? ['with', refused.with] : [baseline, refused.baseline];
  return `Only the "${arm}" arm was refused something, in ${plural(count, 'trial')}.`;
}

function moreRuns({ runs_needed }: Estimate): string | null {
  return runs_needed === null ? null : `About ${runs_needed} trials a case would settle it (--runs ${runs_needed}).`;
}

function beyondTheseCases({ tasks, paired, verdict }: Estimate): string {
  if (!tasks) return '';
  if (tasks.verdict === verdict) return `That holds on tasks like these too: ${gain(tasks)}.`;
  const few = tasks.n < paired ? `They count as ${plural(tasks.n, 'task')}, too few` : 'Too few cases';
  return `${few} to say more${tasks.cases_needed ? `; about ${tasks.cases_needed} would do` : ''}.`;
}

function leftOut({ skills, verdict }: Comparison): string {
  const missing = skills.reduce((count, { cases, paired }) => count + cases.length - paired, 0);
  return verdict && missing > 0 ? `${plural(missing, 'other case')} could not be compared.` : '';
}

/** How the comparison stands against `--min-delta`. */
export function minDeltaSentence(comparison: Comparison, minDelta: number | null): string | null {
  if (minDelta === null || comparison.verdict === null) return null;
  const bar = `${points(minDelta)} points (--min-delta)`;
  const lying = (where: Estimate['min_delta']): [string, Estimate] | null => {
    if (comparison.min_delta === where) return ['Δ', comparison];
    const skills = comparison.skills.filter(({ min_delta }) => min_delta === where);
    return skills[0] ? [`Δ of ${skills.map((skill) => skillLabel(skill, comparison)).join(', ')}`, skills[0]] : null;
  };
  const [below, open] = [lying('below'), lying('straddled')];
  if (below) return `The ${below[0]} is below ${bar}.`;
  if (!open) return `The Δ is at least ${bar}.`;
  return `The ${open[0]} may be above or below ${bar}. ${moreRuns(open[1]) ?? 'It lies too near that bar for any sensible number of trials.'}`;
}
