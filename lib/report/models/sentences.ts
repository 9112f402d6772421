import type { GroupResult, ModelCell, ModelRow } from '../../model/model-group.ts';

const EFFECTS: Record<NonNullable<ModelCell['effect']>, (models: string) => string> = {
  hurts: (models) => `Hurts on ${models}.`,
  worse: (models) => `Worse than the old version on ${models}.`,
  'never-loaded': (models) => `Never loaded on ${models}.`,
  helps: (models) => `Helps on ${models}.`,
  better: (models) => `Better than the old version on ${models}.`,
  'not-needed': (models) => `Not needed on ${models}: passes as well without it.`,
  inconclusive: (models) => `No clear difference on ${models}.`,
  unchanged: (models) => `Unchanged on ${models}.`,
};

/** Such as "a, b and c". */
export function inWords(names: string[]): string {
  return names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)}` : names.join('');
}

/** The shortest name that tells a skill's row from the others. */
export function rowLabel({ target, subject, probes }: ModelRow, { skills }: GroupResult): string {
  const several = skills.some((other) => other.target !== target) && subject.kind !== 'plugin';
  return `${several ? `${target}/` : ''}${subject.name}${probes ? ' (probes)' : ''}`;
}

/** Where a skill helps, where it is not needed, and the cheapest model on which it passes. Bad news comes first. */
export function skillSentences(row: ModelRow): string[] {
  const on = (holds: (cell: ModelCell) => boolean, say: (models: string) => string): string[] => {
    const names = row.cells.filter(holds).map(({ model }) => model);
    return names.length > 0 ? [say(inWords(names))] : [];
  };
  return [
    ...Object.entries(EFFECTS).flatMap(([effect, say]) => on((cell) => cell.effect === effect, say)),
    ...on(
      ({ verdict }) => verdict === null,
      (models) => `No verdict on ${models}.`,
    ),
    ...on(
      ({ verdict, model }) => verdict === 'PASS' && !row.passing.includes(model),
      (models) => `A hard gate failed on ${models}.`,
    ),
    ...passingSentences(row),
  ];
}

function passingSentences({ cells, passing, cheapest }: ModelRow): string[] {
  const names = (holds: (cell: ModelCell) => boolean): string => inWords(cells.filter(holds).map(({ model }) => model));
  const isOpen = cells.some(({ verdict }) => verdict === null);
  const short = names(({ verdict }) => verdict === 'FAIL' || verdict === 'PARTIAL');
  if (!isOpen && passing.length === 0) return ['Passes on no model.'];
  if (!isOpen && passing.length === 1 && cells.length > 1) return [`Passes only on ${passing[0]}.`];
  const isRanked = passing.length > 1 && cheapest !== null;
  const unpriced = names(({ model, cost_usd }) => passing.includes(model) && cost_usd === null);
  return [
    short && `Does not pass on ${short}.`,
    isRanked && `Cheapest that passes${isOpen ? ' so far' : ''}: ${cheapest}.`,
    isRanked && unpriced && `It passes on ${unpriced} too, at an unknown price.`,
    !isRanked && passing.length > 0 && `Passes on ${inWords(passing)}.`,
  ].flatMap((sentence) => sentence || []);
}
