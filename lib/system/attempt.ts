/** For work whose failure, of whatever kind, the caller takes in its stride. Undefined if it threw. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function tryParseJson(text: string): unknown {
  return attempt(() => JSON.parse(text));
}
