/** Up to this many ways to deal the values are all listed. Five against five has 252. */
const MOST_SPLITS = 252;
const MODULUS = 2 ** 31 - 1;

/**
 * The ways to deal two groups' values out again, into groups of the same sizes. Where there are too many, it gives the
 * groups as they are and a seeded sample of the rest, on which a permutation test is still valid.
 */
export function splitsOf<T>(first: T[], second: T[], seed: number): [T[], T[]][] {
  const all = [...first, ...second];
  const count = first.reduce((ways, _, index) => (ways * (all.length - index)) / (index + 1), 1);
  if (count <= MOST_SPLITS) return everySplit(all, first.length);
  let state = (Math.imul(seed + 1, 0x9e3779b1) >>> 1) % MODULUS || 1;
  const random = (): number => {
    state = (state * 48_271) % MODULUS;
    return state;
  };
  const sample = Array.from({ length: MOST_SPLITS - 1 }, (): [T[], T[]] => {
    const order = all.map((value) => ({ value, rank: random() })).sort((a, b) => a.rank - b.rank);
    const dealt = order.map(({ value }) => value);
    return [dealt.slice(0, first.length), dealt.slice(first.length)];
  });
  return [[first, second], ...sample];
}

function everySplit<T>(values: T[], size: number): [T[], T[]][] {
  if (size === 0) return [[[], values]];
  if (size === values.length) return [[values, []]];
  const [head, rest] = [values.slice(0, 1), values.slice(1)];
  return [
    ...everySplit(rest, size - 1).map(([first, second]): [T[], T[]] => [[...head, ...first], second]),
    ...everySplit(rest, size).map(([first, second]): [T[], T[]] => [first, [...head, ...second]]),
  ];
}

/** The chance that at least `count` of some independent events happen, given the chance of each. */
export function chanceOfAtLeast(count: number, chances: number[]): number {
  // Entry k is the chance of at least k among the events so far.
  let atLeast = Array.from({ length: count + 1 }, (_, k): number => (k === 0 ? 1 : 0));
  for (const chance of chances)
    atLeast = atLeast.map((tail, k, before) => tail + chance * ((before[k - 1] ?? 1) - tail));
  return atLeast[count] ?? 0;
}
