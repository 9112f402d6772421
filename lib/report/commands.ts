import type { Scorecard } from '../model/scorecard.ts';
import { shellQuote } from '../system/paths.ts';

/** The commands that a report prints. Each runs as it stands, from the folder in which the run began. */

export function commandLine(...words: string[]): string {
  return ['skill-lab', ...words].map(shellQuote).join(' ');
}

export function storeFlags({ flags }: Pick<Scorecard, 'flags'>): string[] {
  const store = flags.indexOf('--store');
  return store < 0 ? [] : flags.slice(store, store + 2);
}

export function reportCommand(card: Scorecard, ...flags: string[]): string {
  return commandLine('report', card.run_id, ...flags, ...storeFlags(card));
}

/** The same run again, with `added` flags and perhaps another `amount` of trials. Null if the run kept no scope. */
export function evaluateCommand(card: Scorecard, added: string[] = [], amount?: string[]): string | null {
  if (!card.scope) return null;
  const { paths, filters, comparison } = card.scope;
  const flags = [...filters, ...comparison, ...(amount ?? card.scope.amount), ...added, ...card.flags];
  return commandLine('evaluate', ...(paths.join() === '.' ? [] : paths), ...flags);
}

/** Null where that search would refuse to start. */
export function searchCommand(
  card: Scorecard,
  search: 'tune' | 'improve',
  target: string | null,
  skill: string,
): string | null {
  const words = card.scope?.searches.find((each) => each.target === target && each.skill === skill)?.[search];
  return words ? commandLine(search, ...words, ...storeFlags(card)) : null;
}
