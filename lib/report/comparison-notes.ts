import type { BothArms, Comparison, Estimate, GraderDelta, SkillComparison } from '../model/comparison.ts';
import { formatGraders } from '../score/attribution.ts';
import { sum } from '../stats/summary.ts';
import { excerpt, plural } from '../system/text.ts';
import type { Attention, Item } from './attention.ts';
import { dollars, duration, gain, percent, points, span } from './format.ts';
import { skillLabel, unknownRange } from './leading-sentence.ts';

const GRADERS_SHOWN = 4;

/** What a trial costs with the target and in the baseline. */
export function priceSentence(estimate: Estimate, baseline: Comparison['baseline']): string | null {
  const both = (arms: BothArms, show: (value: number) => string, unit = ''): string[] =>
    arms.with === null || arms.baseline === null ? [] : [`${show(arms.with)} vs ${show(arms.baseline)}${unit}`];
  const cents = (usd: number): string => (usd >= 0.0005 && usd < 0.1 ? `$${usd.toFixed(3)}` : dollars(usd));
  const thousands = (count: number): string => (count < 1000 ? count.toFixed(0) : `${(count / 1000).toFixed(1)}k`);
  const parts = [
    ...both(estimate.cost_usd, cents),
    ...both(estimate.tokens, thousands, ' tokens'),
    ...both(estimate.duration_ms, duration),
  ];
  const arms = baseline === 'old' ? 'new vs old' : 'with vs without';
  return parts.length > 0 && estimate.verdict !== 'unchanged' ? `A trial, ${arms}: ${parts.join(', ')}` : null;
}

/** One skill's answer to both questions. */
export function skillSummary(skill: SkillComparison): string {
  const { verdict, tasks, findings, too_few_trials } = skill;
  if (verdict === null) return skill.range ? `no verdict, since ${unknownRange(skill)}` : 'not compared';
  if (verdict === 'unchanged') return verdict;
  if (findings.includes('never-fired')) return 'never fired, so no difference is put down to it';
  if (too_few_trials) return 'inconclusive, too few trials';
  const beyond = tasks && verdict !== 'inconclusive' ? `; on tasks like these (${tasks.n}), ${tasks.verdict}` : '';
  return `${verdict}, ${gain(skill)}${beyond}`;
}

export function findingSentences({ findings, firing, graders, delta, subject }: SkillComparison): string[] {
  const { fired, not_fired: missed } = firing ?? {};
  const format = formatGraders(graders).filter(({ contribution }) => contribution > 0);
  const sentences: Record<SkillComparison['findings'][number], string> = {
    'never-fired': `The ${subject.kind === 'agent' ? 'agent' : 'skill'} never fired, so the Δ is not put down to it. Mend the description.`,
    'mend-description': fired?.trials
      ? `It scored ${percent(fired.score)} in the ${plural(fired.trials, 'trial')} where it fired, and ${percent(missed?.score)} in the ${missed?.trials} where it did not. Mend the description.`
      : 'It fired in the old version, and now never does. Mend the description.',
    'format-only': `Checks of the output's form give ${points(sum(formatGraders(graders).map((each) => each.contribution)))} of the ${points(delta)} points (${excerpt([...new Set(format.map(({ name }) => name))].join(', '), 80)}). If only the skill asks for that form, this gain is only the format.`,
  };
  return findings.map((finding) => sentences[finding]);
}

function graderLine({ name, text, contribution, ...rates }: GraderDelta): string {
  const what = text && text !== name ? `${name}: ${excerpt(text, 40)}` : name;
  return `${points(contribution)} from ${what} (${percent(rates.baseline)} to ${percent(rates.with)})`;
}

function sourcesOf(skill: SkillComparison, comparison: Comparison): Item[] {
  const moved = skill.probes ? [] : skill.graders.filter(({ contribution }) => Math.abs(contribution) >= 0.005);
  const rest = moved.slice(GRADERS_SHOWN).map(({ contribution }) => contribution);
  const byGrader = [
    ...moved.slice(0, GRADERS_SHOWN).map(graderLine),
    ...(rest.length > 0 ? [`${points(sum(rest))} from ${plural(rest.length, 'other grader')}`] : []),
  ];
  const details = skill.graders.length > 1 && skill.verdict && !skill.too_few_trials ? byGrader : [];
  const said = findingSentences(skill);
  if (details.length + said.length === 0) return [];
  return [{ text: `${skillLabel(skill, comparison)}: ${said.join(' ') || `${points(skill.delta)} points`}`, details }];
}

/** The lists that follow from a comparison. Every kind of report shows the same. */
export function comparisonLists(comparison: Comparison, label: (id: string) => string): Attention[] {
  const lists = [
    {
      title: comparison.baseline === 'old' ? 'Cases that got worse' : 'Cases that score lower with it',
      items: comparison.worse_cases.map(({ id, delta, interval, verdict, ...scores }) => ({
        text: `${label(id)}: ${percent(scores.baseline)} to ${percent(scores.with)}, ${points(delta)} points (${span(interval)})${verdict === 'worse' ? '' : '; alone, that may be chance'}`,
      })),
    },
    {
      title: 'Where the difference comes from',
      items: comparison.skills.flatMap((each) => sourcesOf(each, comparison)),
    },
  ];
  return lists.filter(({ items }) => items.length > 0);
}
