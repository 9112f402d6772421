export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number | null {
  return values.length > 0 ? sum(values) / values.length : null;
}

export function median(values: readonly number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  return mean(sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1));
}

/** A total is unknown if any of its parts is. */
export function sumOrUnknown(values: readonly (number | null)[]): number | null {
  return values.includes(null) ? null : sum(known(values));
}

export function known(values: readonly (number | null | undefined)[]): number[] {
  return values.filter((value) => typeof value === 'number');
}

/** `value >= bound`, forgiving the rounding of a mean: three scores of 0.7 must reach a threshold of 0.7. */
export function reaches(value: number, bound: number): boolean {
  return value >= bound - 1e-9;
}

/** The mean of values of which there is known to be at least one. */
export function average(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** The sample variance; 0 for a single value. */
export function variance(values: readonly number[]): number {
  const centre = average(values);
  return values.length > 1 ? sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1) : 0;
}

/** Drops the noise of floating point, so that equal means differ by exactly 0. */
export function tidy(value: number): number {
  return Math.round(value * 1e12) / 1e12 + 0;
}

/** The first value with each key. By default, values are the same if their JSON is. */
export function firstOfEach<T>(values: readonly T[], keyOf: (value: T) => string = JSON.stringify): T[] {
  return groupBy(values, keyOf).map(([first]) => first);
}

/** The values that share a key, in the order in which the keys first appear. */
export function groupBy<T>(values: readonly T[], keyOf: (value: T) => string): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return [...groups.values()];
}
