/**
 * List prices in dollars per million input tokens, for requests that do not go through Claude Code, which prices its
 * own. A test compares each with the pinned Claude Code's figure.
 */
export const INPUT_PRICES: Record<string, number> = {
  'claude-haiku-4-5': 1,
  'claude-haiku-5-5': 0.1,
  'claude-sonnet-4-5': 3,
  'claude-sonnet-4-6': 3,
  'claude-sonnet-5': 2,
  'claude-sonnet-5-5': 2,
  'claude-sonnet-5-6': 2,
  'claude-opus-4-5': 5,
  'claude-opus-4-6': 5,
  'claude-opus-4-7': 5,
  'claude-opus-4-8': 5,
  'claude-opus-5': 5,
  'claude-opus-5-5': 4,
  'claude-opus-5-6': 4,
  'claude-fable-5': 10,
  'claude-fable-5-1': 10,
  'claude-fable-5-2': 8,
};

/** What a read from the prompt cache costs, as a share of the input price, where that is not a tenth. */
const CACHE_READ_SHARES: Record<string, number> = {
  'claude-sonnet-5-5': 0.05,
  'claude-sonnet-5-6': 0.05,
  'claude-opus-5-5': 0.05,
  'claude-opus-5-6': 0.05,
  'claude-fable-5-1': 0.025,
  'claude-fable-5-2': 0.025,
};

/** A request whose prompt is longer than this costs several times as much, in all its parts. */
const LONG_PROMPTS: Record<string, { tokens: number; factor: number }> = {
  'claude-haiku-5-5': { tokens: 100_000, factor: 5 },
};

/** Of the current models. */
export const DEAREST_MODEL = 'claude-fable-5-2';

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_creation_input_tokens?: number | null;
  cache_read_input_tokens?: number | null;
}

/** Null for a model whose price we do not know. `oneRequest` is false for the sum of a conversation's requests. */
export function priceOf(model: string, usage: Usage, oneRequest = true): number | null {
  const price = INPUT_PRICES[family(model) ?? ''];
  if (price === undefined) return null;
  const readShare = CACHE_READ_SHARES[family(model) ?? ''] ?? 0.1;
  const [written, read] = [usage.cache_creation_input_tokens ?? 0, usage.cache_read_input_tokens ?? 0];
  const long = oneRequest ? LONG_PROMPTS[family(model) ?? ''] : undefined;
  const factor = long && usage.input_tokens + written + read > long.tokens ? long.factor : 1;
  return (factor * price * (usage.input_tokens + 1.25 * written + readShare * read + 5 * usage.output_tokens)) / 1e6;
}

/** For a forecast made before Claude Code has pinned an alias. */
export function guessModel(model: string): string {
  return Object.keys(INPUT_PRICES).findLast((id) => id.startsWith(`claude-${model}-`)) ?? model;
}

/** A model's id without the provider's prefix, the date or a context suffix. */
export function family(model: string): string | undefined {
  return /claude-[a-z]+-\d+(-[1-9]\d?(?!\d))?/.exec(model)?.[0];
}
