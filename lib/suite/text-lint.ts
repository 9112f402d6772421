import { isMap, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { orElse, type Problem, problem } from '../model/problem.ts';
import { splitFrontmatter } from '../system/frontmatter.ts';
import { excerpt } from '../system/text.ts';
import { readData } from './data-file.ts';
import { peek } from './peek.ts';

/** In double quotes, `\b` and its like are control characters. Nobody means those in a prompt or a pattern. */
const CONTROLS: Record<string, string> = { b: 'a backspace', f: 'a form feed', a: 'a bell', v: 'a vertical tab' };
const ESCAPE = /\\([\s\S])/g;

/** Finds text that YAML or JSON reads as something other than what its author wrote. The file itself parses. */
export function lintText(file: string): Problem[] {
  // The frontmatter of a test.md is not YAML, and a task.md has none.
  if (/(test|task)\.md$|\.txt$/i.test(file)) return [];
  const text = peek(file);
  return orElse(() => {
    if (/\.json$/i.test(file)) return [...duplicateKeys(file), ...controlsIn(text, file, 1)];
    if (/\.jsonl$/i.test(file)) return controlsIn(text, file, 1);
    if (/\.ya?ml$/i.test(file)) return lintYaml(text, file, 1);
    const { header, headerLine } = splitFrontmatter(text, file);
    return lintYaml(header ?? '', file, headerLine);
  }, []);
}

function duplicateKeys(file: string): Problem[] {
  return (readData(file).duplicates ?? []).flatMap(({ key, line }) => {
    const message = `\`${excerpt(key, 40)}\` is given twice in one object, and only the later value counts.`;
    // JSON has no comments, so people repeat a key such as "//" for them.
    return /^(_|\/\/|\$comment)/.test(key) ? [] : [problem('KEY_REPEATED', { file, line }, message, 'Merge the two.')];
  });
}

function controlsIn(source: string, file: string, firstLine: number): Problem[] {
  const found = [...source.matchAll(ESCAPE)].find(([, letter]) => Object.hasOwn(CONTROLS, letter ?? ''));
  if (!found) return [];
  const letter = found[1] ?? '';
  const line = firstLine + source.slice(0, found.index).split('\n').length - 1;
  const message = `In double quotes, \\${letter} is ${CONTROLS[letter]} character, and not a backslash and a letter.`;
  return [problem('TEXT_ESCAPED', { file, line }, message, `Write \\\\${letter}.`)];
}

function lintYaml(text: string, file: string, firstLine: number): Problem[] {
  if (!/[^\n][ \t]#|\\[abfv]|\{/.test(text)) return [];
  const lines = new LineCounter();
  const document = parseDocument(text, { lineCounter: lines, uniqueKeys: false, logLevel: 'silent' });
  const lineAt = (offset: number): number => lines.linePos(offset).line + firstLine - 1;
  const lint: Problem[] = [];
  const cut = (offset: number, at: string, lost: string): void => {
    const message = `YAML ends this value at the ${at}, so "${excerpt(lost, 50)}" is lost.`;
    lint.push(problem('TEXT_CUT', { file, line: lineAt(offset) }, message, 'Put the whole value in single quotes.'));
  };
  visit(document, {
    Scalar(place, { type, value, range }) {
      if (!range || place === 'key') return;
      const [start, end] = range;
      if (type === 'QUOTE_DOUBLE') lint.push(...controlsIn(text.slice(start, end), file, lineAt(start)));
      if (type !== 'PLAIN') return;
      const [, gap = '', comment = ''] = /^([ \t]*)(#.*)/.exec(text.slice(end, end + 500)) ?? [];
      // A comment that is meant has a space after the #, and is set off from a sentence by more than one before it.
      const isInSentence = gap === ' ' && typeof value === 'string' && value.includes(' ');
      const isText = typeof value === 'string' || value === null;
      if (isText && (/^#[^\s#]/.test(comment) || (comment && isInSentence))) cut(start, '#', comment);
    },
    Pair(_, { key, value }, path) {
      const parent = path.at(-1);
      if (value !== null || !isMap(parent) || !parent.flow || !isScalar(key) || parent.items[0]?.key === key) return;
      cut(key.range?.[0] ?? 0, 'comma', String(key.value));
    },
  });
  return lint;
}
