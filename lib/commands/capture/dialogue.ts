import { stripVTControlCharacters } from 'node:util';
import { keyFor } from '../../llm/questions.ts';
import type { PastTurn } from '../../model/past-conversation.ts';

export interface Dialogue {
  /** The prompt, then the later turns. */
  messages: string[];
  answers: Record<string, string>;
  /** How it differs from what the user typed. */
  gaps: string[];
}

/** Pasted terminal output brings control characters, which a suite's files may not hold. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])\p{Cc}|\p{Cs}/gu, '')
    .trim();
}

/** The user's side of a conversation, fit to be said again in another folder and to be committed. */
export function dialogueOf(turns: PastTurn[], cwd: string, withoutSecrets: (text: string) => string): Dialogue {
  const gaps: string[] = [];
  const portable = (typed: string): string => {
    const plain = plainText(typed);
    const moved = plain.replaceAll(`${cwd}/`, './');
    const safe = withoutSecrets(moved);
    if (moved !== plain) gaps.push("Full paths into the conversation's folder: they begin with ./ in the case.");
    if (safe !== moved) gaps.push('A secret in your words: it is redacted.');
    if (safe.includes('{workspace}')) gaps.push("The text {workspace}: a trial gets its workspace's path there.");
    return safe;
  };
  const given = turns.flatMap(({ answers }) => answers);
  const byQuestion = given.map(({ question, answer }) => [portable(question), portable(answer)]);
  // A model seldom words a question the same way twice, and a shorter key still finds it.
  const byTopic = given.flatMap(({ question, topic, answer }) =>
    topic && keyFor(question, { [topic]: answer }) ? [[portable(topic), portable(answer)]] : [],
  );
  const messages = turns.map(({ text }) => portable(text) || '…');
  // A key with no word in it would answer every question.
  const answers = [...byTopic, ...byQuestion].filter(([key = '']) => /[\p{L}\p{N}]/u.test(key));
  return { messages, answers: Object.fromEntries(answers), gaps };
}
