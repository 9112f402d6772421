import { quoteFinder } from '../system/quotes.ts';
import type { Exhibit } from './exhibits.ts';

export interface QuoteCheck {
  /** The quotes that are in the evidence. */
  found: string[];
  /** Whether a pass may rest on this. */
  supported: boolean;
}

/** A shorter quote turns up in any long text by chance. */
const SHORTEST_TELLING = 12;
/** In a short text, any quote is a real part of it. */
const SHORT_TEXT = 400;

/** Looks for a judge's quotes in what the trial produced. The task and the reference are not searched. */
export function quoteChecker(
  exhibits: Exhibit[],
): (entry: { basis: 'quote' | 'absence'; quotes: string[] }) => QuoteCheck {
  const texts = exhibits.flatMap(({ text, path }) => (path ? [text, path] : [text]));
  const finders = texts.map((text) => ({ text, find: quoteFinder(text) }));
  const hasImage = exhibits.some(({ image }) => image);
  const holders = (quote: string): string[] =>
    finders
      .filter(({ text, find }) => (/[\p{L}\p{N}]/u.test(quote) && text.includes(quote)) || find(quote))
      .map(({ text }) => text);
  return ({ basis, quotes }) => {
    const found = quotes.map((quote) => ({ quote, texts: holders(quote) })).filter(({ texts }) => texts.length > 0);
    const tells = ({ quote, texts }: (typeof found)[number]): boolean =>
      Buffer.byteLength(quote.replace(/\.{3}|…/g, '').trim()) >= SHORTEST_TELLING ||
      texts.some((text) => text.length <= SHORT_TEXT);
    // Short quotes count when the judge invented none of the others.
    const quoted = found.some(tells) || (found.length > 0 && found.length === quotes.length);
    return { found: found.map(({ quote }) => quote), supported: basis === 'absence' || hasImage || quoted };
  };
}
