import type { Comparison, GraderDelta, SkillComparison } from '../model/comparison.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { formatGraders } from '../score/attribution.ts';
import { sum } from '../stats/summary.ts';
import { excerpt, plural } from '../system/text.ts';
import { bothScores } from './estimate-text.ts';
import { gain, percent, points } from './format.ts';
import { type Attention, type Item, itemAbout, namesOnly } from './items.ts';
import { skillLabel } from './leading-sentence.ts';

const GRADERS_SHOWN = 4;

/** Why the ranges are wider than usual. */
export function comparisonFacts({ comparison, decision }: Pick<Scorecard, 'comparison' | 'decision'>): string[] {
  if (!comparison) return [];
  const tested = comparison.skills.filter(({ interval }) => interval).length;
  const reasons = [
    tested > 1 && `${tested} skills were tested`,
    decision.looks > 1 && `the result was checked up to ${decision.looks} times`,
  ];
  const why = reasons.filter(Boolean).join(' and ');
  return why && tested > 0 ? [`The likely ranges of the differences are widened, since ${why}.`] : [];
}

function formatSentence({ findings, graders, delta }: SkillComparison): string[] {
  if (!findings.includes('format-only')) return [];
  const format = formatGraders(graders);
  const names = [...new Set(format.filter(({ contribution }) => contribution > 0).map(({ name }) => name))];
  const share = `${points(sum(format.map(({ contribution }) => contribution)))} of the ${points(delta)} points`;
  return [
    `Regex and schema checks give ${share} (${excerpt(names.join(', '), 80)}). If they test only a form that the skill alone asks for, that gain is only the format.`,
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
