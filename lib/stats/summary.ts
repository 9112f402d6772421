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
