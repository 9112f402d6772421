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
  const effects = Object.entries(EFFECTS).flatMap(([effect, say]) => {
    const models = modelsWhere(row, (cell) => cell.effect === effect);
    return models ? say(models) : [];
  });
  const open = modelsWhere(row, ({ verdict }) => verdict === null);
  const gated = modelsWhere(row, ({ verdict, model }) => verdict === 'PASS' && !row.passing.includes(model));
  const faults = [open && `No verdict on ${open}.`, gated && `A hard gate failed on ${gated}.`].filter(Boolean);
  return [effects.join(' '), [...faults, ...passingSentences(row)].join(' ')].filter(Boolean);
}

function modelsWhere({ cells }: ModelRow, holds: (cell: ModelCell) => boolean): string {
  return listed(cells.filter(holds).map(({ model }) => model));
}

function passingSentences(row: ModelRow): string[] {
  const { cells, passing, cheapest } = row;
  const isOpen = cells.some(({ verdict }) => verdict === null);
  const short = modelsWhere(row, ({ verdict }) => verdict === 'FAIL' || verdict === 'PARTIAL');
  if (!isOpen && passing.length === 0) return ['Passes on no model.'];
  if (!isOpen && passing.length === 1 && cells.length > 1) return [`Passes only on ${passing[0]}.`];
  const isRanked = passing.length > 1 && cheapest !== null;
  const unpriced = modelsWhere(row, ({ model, cost_usd }) => passing.includes(model) && cost_usd === null);
  return [
    short && `Does not pass on ${short}.`,
    isRanked && `Cheapest that passes${isOpen ? ' so far' : ''}: ${cheapest}.`,
    isRanked && unpriced && `It passes on ${unpriced} too, at an unknown price.`,
    !isRanked && passing.length > 0 && `Passes on ${listed(passing)}.`,
  ].flatMap((sentence) => sentence || []);
}
