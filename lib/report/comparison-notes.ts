import type { BothArms, Comparison, Estimate, GraderDelta, SkillComparison } from '../model/comparison.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { formatGraders } from '../score/attribution.ts';
import { sum } from '../stats/summary.ts';
import { excerpt, plural } from '../system/text.ts';
import { bothScores } from './estimate-text.ts';
import { dollars, duration, gain, percent, points } from './format.ts';
import { type Attention, type Item, itemAbout, namesOnly } from './items.ts';
import { skillLabel } from './leading-sentence.ts';

const GRADERS_SHOWN = 4;

/** What a trial costs with the target and in the baseline. */
export function priceSentence(estimate: Estimate, baseline: Comparison['baseline']): string | null {
  const both = (arms: BothArms, show: (value: number) => string, unit = ''): string[] =>
    arms.with === null || arms.baseline === null || arms.with + arms.baseline === 0
      ? []
      : [`${show(arms.with)} and ${show(arms.baseline)}${unit}`];
  const cents = (usd: number): string => (usd >= 0.0005 && usd < 0.1 ? `$${usd.toFixed(3)}` : dollars(usd));
  const thousands = (count: number): string => (count < 1000 ? count.toFixed(0) : `${(count / 1000).toFixed(1)}k`);
  const parts = [
    ...both(estimate.cost_usd, cents),
    ...both(estimate.tokens, thousands, ' tokens'),
    ...both(estimate.duration_ms, duration),
  ];
  const arms = baseline === 'old' ? 'now and before' : 'with it and without';
  return parts.length > 0 && estimate.verdict !== 'unchanged' ? `One trial, ${arms}: ${parts.join('; ')}.` : null;
}

/** What a trial costs in each arm, and why the ranges are wider than usual. */
export function comparisonFacts({ comparison, decision }: Pick<Scorecard, 'comparison' | 'decision'>): string[] {
  if (!comparison) return [];
  const tested = comparison.skills.filter(({ interval }) => interval).length;
  const reasons = [
    tested > 1 && `${tested} skills were tested`,
    decision.looks > 1 && `the result was checked up to ${decision.looks} times`,
  ];
  const why = reasons.filter(Boolean).join(' and ');
  const widened = why && tested > 0 && `The likely ranges of the differences are widened, since ${why}.`;
  return [priceSentence(comparison, comparison.baseline), widened].flatMap((line) => line || []);
}

function formatSentence({ findings, graders, delta }: SkillComparison): string[] {
  if (!findings.includes('format-only')) return [];
  const format = formatGraders(graders);
  const names = [...new Set(format.filter(({ contribution }) => contribution > 0).map(({ name }) => name))];
  const share = `${points(sum(format.map(({ contribution }) => contribution)))} of the ${points(delta)} points`;
  return [
    `Checks of the output's form give ${share} (${excerpt(names.join(', '), 80)}). If only the skill asks for that form, this gain is only the format.`,
  ];
}

function descriptionSentence({ findings, firing }: SkillComparison): string[] {
  if (!findings.includes('mend-description') || !firing) return [];
  const { fired, not_fired: missed } = firing;
  return [
    `It scored ${percent(fired.score)} in the ${plural(fired.trials, 'trial')} where it loaded, and ${percent(missed.score)} in the ${missed.trials} where it did not. Fix the description.`,
  ];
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
  const said = [...descriptionSentence(skill), ...formatSentence(skill)];
  if (details.length + said.length === 0) return [];
  return [{ text: `${skillLabel(skill, comparison)}: ${said.join(' ') || `${points(skill.delta)} points`}`, details }];
}

/** The lists that follow from a comparison. No difference is traced to a skill whose cases are in `unloaded`. */
export function comparisonLists(
  comparison: Comparison,
  names: Map<string, string>,
  unloaded: Set<string>,
): Attention[] {
  const { baseline, losses } = comparison;
  const named = new Set(losses?.flatMap(({ cases }) => cases));
  const lower = comparison.worse_cases.map((each) => {
    const chance = each.verdict === 'worse' ? '' : '. Alone, that could be chance';
    const said = `${bothScores({ score: each }, baseline)} (${gain(each)})${chance}`;
    return itemAbout([{ id: each.id, name: names.get(each.id) ?? each.id }], said);
  });
  const loaded = comparison.skills.filter(({ cases }) => !cases.some((id) => unloaded.has(id)));
  const lists = [
    {
      title: baseline === 'old' ? 'Cases that score lower than before' : 'Cases that score lower with it',
      items: lower,
      // The opening has named those of a loss, and the skills that never loaded.
      short: namesOnly(lower.filter(({ about }) => !about?.some(({ id }) => named.has(id) || unloaded.has(id)))),
    },
    {
      title: 'Where the difference comes from',
      items: loaded.flatMap((each) => sourcesOf(each, comparison)),
      short: loaded.flatMap((each) =>
        formatSentence(each).map((said) => ({ text: `${skillLabel(each, comparison)}: ${said}` })),
      ),
    },
  ];
  return lists.filter(({ items }) => items.length > 0);
}
