import type { Answer } from '../model/trial.ts';
import { closingQuestions, isCourtesy } from './plain-questions.ts';

/** A model that keeps putting one question in its replies is answered this often, so that the trial ends. */
const MAX_REPEATS = 3;

/** Scripts that are written without spaces have no word to start at. */
const simplify = (text: string): string =>
  text
    .normalize('NFC')
    .toLowerCase()
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu, ' $& ')
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ')
    .trim();

/** The longest key that occurs in the question from the start of a word, ignoring case and punctuation. `*` fits any. */
export function keyFor(question: string, answers: Record<string, string>): string | undefined {
  const asked = ` ${simplify(question)}`;
  return Object.keys(answers)
    .filter((key) => asked.includes(` ${simplify(key)}`))
    .sort((a, b) => simplify(b).length - simplify(a).length)[0];
}

/** Plays the user of one trial, from a case's scripted answers. */
export class Interview {
  readonly given: Answer[] = [];
  readonly #answers: Record<string, string>;
  readonly #answered = new Set<string>();
  readonly #repeats = new Map<string, number>();

  constructor(answers: Record<string, string>) {
    this.#answers = answers;
  }

  knows(question: string): boolean {
    return keyFor(question, this.#answers) !== undefined;
  }

  answer(question: string): string | undefined {
    const key = keyFor(question, this.#answers);
    const answer = key === undefined ? undefined : this.#answers[key];
    if (answer !== undefined) this.given.push({ question, answer });
    return answer;
  }

  /**
   * The last text of each turn. A scripted answer only continues its turn, so a reply that held work as well as a
   * question stays part of that text, and "Understood." never stands for it.
   */
  turnEndings(replies: string[]): string[] {
    const endings: string[] = [];
    let carried: string[] = [];
    for (const [index, reply] of replies.entries()) {
      const goesOn = this.#answered.has(reply) && index < replies.length - 1;
      if (!goesOn) {
        endings.push([...carried, reply].filter(Boolean).join('\n\n'));
        carried = [];
      } else if (!closingQuestions(reply).waiting) carried.push(reply);
    }
    return endings;
  }

  /** The message that answers the questions with which a reply closes; null if there is none that we can answer. */
  answerReply(reply: string): string | null {
    const { questions, waiting } = closingQuestions(reply);
    const keys = new Set<string>();
    const lines = questions.flatMap((question) => {
      const key = keyFor(question, this.#answers);
      if (key === undefined || (this.#repeats.get(key) ?? 0) >= MAX_REPEATS) return [];
      // Finished work often closes with an offer, and taking up each in turn would only add cost.
      if (simplify(key) === '' && (isCourtesy(question) || (!waiting && this.#repeats.has(key)))) return [];
      keys.add(key);
      return questions.length > 1 ? `${question} ${this.answer(question)}` : `${this.answer(question)}`;
    });
    for (const key of keys) this.#repeats.set(key, (this.#repeats.get(key) ?? 0) + 1);
    if (lines.length > 0) this.#answered.add(reply);
    return lines.length > 0 ? lines.join('\n') : null;
  }
}
