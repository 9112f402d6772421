const GROWTH = 4 / 3;

/** The sample sizes at which a growing sample is tested. Each look spends error rate, so they thin out as it grows. */
export function lookSizes(first: number, last: number): number[] {
  const sizes: number[] = [];
  for (let size = first; size < last; size = Math.max(3, Math.ceil(size * GROWTH))) sizes.push(size);
  return [...sizes, Math.max(first, last)];
}
