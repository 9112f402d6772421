/** Offsets in the original text, as `slice` takes them. */
export interface Span {
  start: number;
  end: number;
}

/** Where a quote stands. It has several `parts` where an ellipsis left something out. */
export interface QuoteMatch extends Span {
  parts: Span[];
}

/** Text without its case, spacing and marks, and the offset in the original of each code unit that is left. */
interface Folded {
  text: string;
  origins: number[];
}

const ELLIPSIS = /\[\s*(?:\.{3,}|…+)\s*\]|\(\s*(?:\.{3,}|…+)\s*\)|\.{3,}|…+|\. \. \./;
const IGNORED = /[\s\p{Default_Ignorable_Code_Point}*_~`|\\[\]]/gu;
/** List, heading and quotation markers, a table's rule, and a link's address. */
const STRUCTURE = /^(?:[ \t]*(?:(?:#{1,6}|[-+•]|\d{1,3}[.)]|\[[ xX]\])[ \t]|>))+|^[ \t|:-]{3,}$|\]\([^()\s]*\)/gm;
/** Scripts that put spaces between words. */
const WORD = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\d]/u;

function foldCharacter(character: string): string {
  return character
    .normalize('NFKD')
    .toUpperCase()
    .toLowerCase()
    .replace(IGNORED, '')
    .replace(/["‘’‚“”„«»]/g, "'")
    .replace(/[‐-―−]/g, '-');
}

function fold(original: string, dropStructure: boolean): Folded {
  const source = dropStructure ? original.replace(STRUCTURE, (found) => ' '.repeat(found.length)) : original;
  const known = new Map<string, string>();
  const folded: Folded = { text: '', origins: [] };
  let offset = 0;
  for (const character of source) {
    const simple = known.get(character) ?? foldCharacter(character);
    known.set(character, simple);
    folded.text += simple;
    for (let unit = 0; unit < simple.length; unit++) folded.origins.push(offset);
    offset += character.length;
  }
  return folded;
}

/** "able" is not a quote from "unable", nor "5" from "15" or "50". A quote may be cut short within a word. */
function splitsWord(text: string, { start, end }: Span): boolean {
  const around = (offset: number): string[] => [text.charAt(offset - 1), text.charAt(offset)];
  return around(start).every((each) => WORD.test(each)) || around(end).every((each) => /\d/.test(each));
}

function locate(text: string, folded: Folded, pieces: string[]): QuoteMatch | null {
  const spanAt = (index: number, length: number): Span => {
    const last = folded.origins[index + length - 1] ?? 0;
    return { start: folded.origins[index] ?? 0, end: last + ((text.codePointAt(last) ?? 0) > 0xffff ? 2 : 1) };
  };
  const parts: Span[] = [];
  let from = 0;
  for (const piece of pieces) {
    let index = folded.text.indexOf(piece, from);
    while (index !== -1 && splitsWord(text, spanAt(index, piece.length))) index = folded.text.indexOf(piece, index + 1);
    if (index === -1) return null;
    parts.push(spanAt(index, piece.length));
    from = index + piece.length;
  }
  const [first, last] = [parts[0], parts.at(-1)];
  return first && last ? { start: first.start, end: last.end, parts } : null;
}

/**
 * Prepares a text for looking up quotes, ignoring case, spacing, Markdown and the shape of quotation marks and dashes.
 * An ellipsis stands for any text, and the parts around it must come in order. A quote with no content is never found.
 */
export function quoteFinder(text: string): (quote: string) => QuoteMatch | null {
  const folds = new Map<boolean, Folded>();
  // A quote that joins lines may keep their markers or drop them, and only a line's start tells a bullet from a minus.
  const attempt = (quote: string, dropStructure: boolean): QuoteMatch | null => {
    const folded = folds.get(dropStructure) ?? fold(text, dropStructure);
    folds.set(dropStructure, folded);
    const pieces = quote.split(ELLIPSIS).map((piece) => fold(piece, dropStructure).text);
    return locate(text, folded, pieces.filter(Boolean));
  };
  return (quote) => attempt(quote, false) ?? attempt(quote, true);
}

export function findQuote(text: string, quote: string): QuoteMatch | null {
  return quoteFinder(text)(quote);
}

/** The line, from 1, that holds an offset. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
