import type { ModelCell, ModelRow } from '../../model/model-group.ts';
import { listed } from '../format.ts';

const EFFECTS: Record<NonNullable<ModelCell['effect']>, (models: string) => string> = {
  hurts: (models) => `Hurts on ${models}.`,
  worse: (models) => `Worse than before on ${models}.`,
  'never-loaded': (models) => `Never loaded on ${models}.`,
  helps: (models) => `Helps on ${models}.`,
  better: (models) => `Better than before on ${models}.`,
  'not-needed': (models) => `Not needed on ${models}: passes as well without it.`,
  inconclusive: (models) => `No clear effect on ${models}.`,
  unchanged: (models) => `Unchanged on ${models}.`,
};

/** One line on where a skill helps or is not needed, with bad news first, and one on where it passes. Either may be absent. */
export function skillLines(row: ModelRow): string[] {
  const on = (holds: (cell: ModelCell) => boolean, say: (models: string) => string): string[] => {
    const names = row.cells.filter(holds).map(({ model }) => model);
    return names.length > 0 ? [say(listed(names))] : [];
  };
  const effects = Object.entries(EFFECTS).flatMap(([effect, say]) => on((cell) => cell.effect === effect, say));
  const verdicts = [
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
  return [effects.join(' '), verdicts.join(' ')].filter(Boolean);
}

function passingSentences({ cells, passing, cheapest }: ModelRow): string[] {
  const names = (holds: (cell: ModelCell) => boolean): string => listed(cells.filter(holds).map(({ model }) => model));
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
    !isRanked && passing.length > 0 && `Passes on ${listed(passing)}.`,
  ].flatMap((sentence) => sentence || []);
}
