import { type Problem, problem } from '../../model/problem.ts';
import type { Field } from '../field.ts';

/** A `\n` that is being talked about: it ends a quoted string, stands as a word, or is part of a Windows path. */
const MEANT_AS_WRITTEN = /\\n["'`]|(^|\s)\\n([\s.,?]|$)|(^|[\s"(])[A-Za-z]:\\|\\\\n/;

/** Many `output-evals.json` write a line break as `\\n`, which JSON reads as a backslash and an n. */
export class LineBreaks {
  #first: Field | null = null;

  /** The field's text, with real line breaks where it has none and plainly means them. */
  asMeant = (field: Field): string => {
    const text = String(field.value);
    if (text.includes('\n') || !text.includes('\\n') || MEANT_AS_WRITTEN.test(text)) return text;
    this.#first ??= field;
    return text.replace(/(\\r)?\\n/g, '\n');
  };

  warnings(): Problem[] {
    if (!this.#first) return [];
    const message = `${this.#first.name} has \\\\n and no real line break, so each \\\\n was read as one.`;
    const fix = 'Write \\n for a line break. Text that has one keeps its backslashes.';
    return [problem('LINE_BREAK_ESCAPED', this.#first.place, message, fix)];
  }
}
