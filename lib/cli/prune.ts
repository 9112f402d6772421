import { InvalidArgumentError } from '@commander-js/extra-typings';
import { inert } from '../report/terminal-text.ts';
import type { Limits, Pruned } from '../store/prune.ts';
import { plural } from '../system/text.ts';

function quantity(units: Record<string, number>, example: string): (text: string) => number {
  return (text) => {
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
    const factor = Object.hasOwn(units, unit) ? units[unit] : undefined;
    if (!amount || factor === undefined)
      throw new InvalidArgumentError(`Give a number and its unit, such as ${example}.`);
    return Number(amount) * factor;
  };
}

/** In milliseconds. There is no `m`, which some would take for months. */
export const age = quantity({ s: 1000, min: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }, '12h, 30d or 2w');
export const size = quantity({ b: 1, k: 1e3, kb: 1e3, m: 1e6, mb: 1e6, g: 1e9, gb: 1e9 }, '500MB or 2GB');

function bytes(count: number): string {
  if (count < 1e6) return `${Math.ceil(count / 1e3)} kB`;
  return count < 1e9 ? `${(count / 1e6).toFixed(1)} MB` : `${(count / 1e9).toFixed(2)} GB`;
}

export function renderPruned(pruned: Pruned, { dry, maxBytes = Infinity }: Limits): string {
  const { removed, kept, freed_bytes, remaining_bytes, pool_spared } = pruned;
  return [
    ...(dry ? removed.map((id) => `  ${inert(id)}`) : []),
    `${dry ? 'Would remove' : 'Removed'} ${plural(removed.length, 'run')} and ${bytes(freed_bytes)}, leaving ${plural(kept.length, 'run')} and ${bytes(remaining_bytes)}.`,
    pool_spared && `The pool is left as it is, because ${inert(pool_spared)}. Prune again later.`,
    !pool_spared && remaining_bytes > maxBytes && 'That is over the limit, because the newest run is always kept.',
  ]
    .filter(Boolean)
    .join('\n');
}
