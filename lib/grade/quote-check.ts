import { quoteFinder } from '../system/quotes.ts';
import { type EvidenceItem, headingOf } from './evidence-item.ts';

export interface QuoteCheck {
  /** The quotes that are in the evidence. */
  found: string[];
  /** Whether they are enough for a pass to rest on. */
  supported: boolean;
}

/** A shorter quote turns up in any long text by chance. */
const SHORTEST_TELLING = 12;
/** How far a quote that begins in a heading may run on into the text below it. */
const BELOW_HEADING = 1000;

function searcher(text: string): (quote: string) => boolean {
  const find = quoteFinder(text);
  return (quote) => (/[\p{L}\p{N}]/u.test(quote) && text.includes(quote)) || find(quote) !== null;
}

/** A quote must begin where the label does, so that no mere aside passes for one. */
function labelSearcher(item: EvidenceItem): (quote: string) => boolean {
  if (item.label.length < SHORTEST_TELLING && !item.text) return () => false;
  const below = item.role === 'input' ? '' : item.text.slice(0, BELOW_HEADING);
  const finders = [headingOf(item), item.label].map((heading) => quoteFinder(`${heading}\n${below}`));
  return (quote) => {
    const bare = quote.replaceAll('===', '').trim();
    return (
      item.label !== '' &&
      bare.length >= Math.min(SHORTEST_TELLING, item.path ? item.label.length : Infinity) &&
      finders.some((find) => find(bare)?.start === 0)
    );
  };
}

/**
 * Looks for a judge's quotes in what the trial produced, and in our labels for it. The task, the reference and the
 * inputs are not searched, and a tool that merely printed an input or the target's instructions shows nothing.
 */
export function quoteChecker(
  items: EvidenceItem[],
  instructions: () => string = () => '',
): (entry: { quotes: string[] }) => QuoteCheck {
  const inputs = items.filter(({ role }) => role === 'input');
  let inBorrowed: ((quote: string) => boolean) | undefined;
  const isBorrowed = (quote: string): boolean => {
    inBorrowed ??= searcher([instructions(), ...inputs.map(({ text }) => text)].join('\n'));
    return inBorrowed(quote);
  };
  const places = items.flatMap((item) => {
    const { text, path, role } = item;
    const label = labelSearcher(item);
    if (role === 'input') return [label];
    const inText = searcher(text);
    return [(quote: string) => inText(quote) && !(role && isBorrowed(quote)), ...(path ? [searcher(path)] : []), label];
  });
  // Code cannot read a picture, so where there is nothing else, a quote cannot be checked.
  const onlyPictures = items.some(({ pictures }) => pictures?.length) && items.every(({ text }) => !text.trim());
  return ({ quotes }) => {
    const found = quotes.filter((quote) => places.some((holds) => holds(quote)));
    const tells = (quote: string): boolean =>
      Buffer.byteLength(quote.replace(/\.{3}|…/g, '').trim()) >= SHORTEST_TELLING;
    // Short quotes count when the judge invented none of the others.
    const quoted = found.some(tells) || (found.length > 0 && found.length === quotes.length);
    return { found, supported: quoted || onlyPictures };
  };
}
