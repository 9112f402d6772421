import { stripVTControlCharacters } from 'node:util';
import type { ComponentChild, JSX } from 'preact';
import { quoteFinder, type Span } from '../../system/quotes.ts';

export interface Mark extends Span {
  id: string;
}

/** A text of a trial, with the places where quotes stand in it. */
export interface Passage {
  text: string;
  marks: Mark[];
}

const LOOSE_SEARCH_UP_TO = 500_000;
const AROUND_A_QUOTE = 150;

export function passageOf(text: string): Passage {
  return { text: stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, ''), marks: [] };
}

/** Marks each quote in the first passage that holds it, and gives the anchor of each that was found. */
export function markQuotes(passages: Passage[], quotes: string[], prefix: string): Map<string, string> {
  const finders = passages.map(({ text }) => (text.length <= LOOSE_SEARCH_UP_TO ? quoteFinder(text) : () => null));
  const exactly =
    (quote: string) =>
    (index: number): Span | null => {
      const start = passages[index]?.text.indexOf(quote) ?? -1;
      return start === -1 ? null : { start, end: start + quote.length };
    };
  const anchors = new Map<string, string>();
  for (const quote of new Set(quotes.filter(Boolean))) {
    for (const find of [exactly(quote), (index: number) => finders[index]?.(quote) ?? null]) {
      for (const [index, { marks }] of passages.entries()) {
        const span = anchors.has(quote) ? null : find(index);
        if (!span) continue;
        // Quotes that overlap share one mark, which grows to hold them all.
        const shared = marks.find(({ start, end }) => start < span.end && span.start < end);
        const mark = shared ?? { ...span, id: `${prefix}-q${anchors.size + 1}` };
        if (shared)
          Object.assign(shared, { start: Math.min(shared.start, span.start), end: Math.max(shared.end, span.end) });
        else marks.push(mark);
        anchors.set(quote, mark.id);
      }
    }
  }
  return anchors;
}

function diffLines(text: string, atLineStart: boolean, opening: string): ComponentChild[] {
  return text.split(/(?<=\n)/).map((line, index) => {
    const sign = index > 0 || atLineStart ? line.charAt(0) : opening;
    return sign === '+' || sign === '-' ? <span class={sign === '+' ? 'added' : 'removed'}>{line}</span> : line;
  });
}

/** A text over its `limit` keeps its start, its end and every quote, and says how much is left out. */
export function Text({
  passage,
  limit,
  kind,
  markdown,
}: {
  passage: Passage;
  limit: number;
  kind?: 'said' | 'given' | 'diff' | 'call';
  /** The page's script renders it. Parsing thousands of replies here would take seconds, and most are never opened. */
  markdown?: boolean;
}): JSX.Element {
  const { text } = passage;
  const marks = passage.marks.toSorted((a, b) => a.start - b.start);
  const plain = (from: number, to: number): ComponentChild => {
    const lineStart = from === 0 ? 0 : text.lastIndexOf('\n', from - 1) + 1;
    return kind === 'diff'
      ? diffLines(text.slice(from, to), lineStart === from, text.charAt(lineStart))
      : text.slice(from, to);
  };
  const between = (from: number, to: number): ComponentChild => {
    const head = from === 0 ? Math.floor(limit * 0.7) : AROUND_A_QUOTE;
    const tail = to === text.length ? Math.floor(limit * 0.3) : AROUND_A_QUOTE;
    const lost = to - from - head - tail;
    if (text.length <= limit || lost < 100) return plain(from, to);
    return [
      plain(from, from + head),
      <span class="cut">{`\n… ${lost.toLocaleString('en')} characters are not shown …\n`}</span>,
      plain(to - tail, to),
    ];
  };
  const pieces: ComponentChild[] = [];
  let at = 0;
  for (const { id, start, end } of marks) {
    const from = Math.max(at, start);
    pieces.push(between(at, from), <mark id={id}>{text.slice(from, Math.max(from, end))}</mark>);
    at = Math.max(from, end);
  }
  return (
    <pre class={kind} data-markdown={markdown ? '' : undefined} tabIndex={kind === 'given' ? 0 : undefined}>
      {pieces}
      {between(at, text.length)}
    </pre>
  );
}
