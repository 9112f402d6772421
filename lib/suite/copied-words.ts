/** Two texts on one subject seldom share this many words in a row, unless one was written from the other. */
const RUN = 8;
/** A shorter sentence, such as a heading or "Run the tests", is anyone's. */
const SHORTEST_SENTENCE = 5;
const SENTENCE_END = /(?<=[.!?]["”]?)\s|(?<=[。！？])|\n(?=[ \t]*(?:[\n#*>|-]|\d+\.))/;

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** Paths are left out, since a request may have to name the same file. The segmenter is slow on a long text. */
function wordsOf(text: string): string[] {
  const plain = text.toLowerCase().replace(/[*_`'’]/g, '');
  return plain
    .split(/\s+/)
    .flatMap((token) => (/\w\/\w/.test(token) ? [] : (token.match(/.{1,2000}/gu) ?? [])))
    .flatMap((token) => [...segmenter.segment(token)].flatMap((each) => (each.isWordLike ? each.segment : [])));
}

/**
 * Gives the first words of a text that repeat a skill's prose. Its code is left out, since any input may hold an idiom,
 * and so are its questions, which are mostly examples of what a user asks.
 */
export function copyFinder(skillText: string): (text: string) => string | undefined {
  const runs = skillText
    .replace(/^[ \t]*(```|~~~)[\s\S]*?^[ \t]*\1/gm, '')
    .split(SENTENCE_END)
    .filter((sentence) => !/[?？]\W*$/.test(sentence))
    .map((sentence) => wordsOf(sentence.replace(/^\s*(\d+\.|description:)/, '')))
    .filter(({ length }) => length >= SHORTEST_SENTENCE)
    .flatMap((words) => words.slice(0, Math.max(1, words.length - RUN + 1)).map((_, at) => words.slice(at, at + RUN)))
    .map((words) => words.join(' '));
  return (text) => {
    const words = ` ${wordsOf(text).join(' ')} `;
    return runs.find((run) => words.includes(` ${run} `));
  };
}
