import type { Step } from '../model/transcript.ts';
import type { Evidence } from './evidence.ts';

/**
 * All that the model told the user in answer to the case's last message. Models often answer, check once more and then
 * sign off, so the last text alone may hold none of it. A scripted answer to the model's question starts no new request.
 */
export async function answerMessages(evidence: Evidence): Promise<string[]> {
  return (await messagesByRequest(evidence)).at(-1) ?? [];
}

/** The same for each of the case's messages that got an answer. */
export async function messagesByRequest(evidence: Evidence): Promise<string[][]> {
  const { answers } = evidence.trial;
  const isAnswer = (text: string): boolean =>
    answers.some(({ question, answer }) => text === answer || text.includes(`${question} ${answer}`));
  const isRequest = (step: Step): boolean => step.kind === 'user' && !isAnswer(step.text);
  const turns: string[][] = [[]];
  for (const step of await evidence.transcript()) {
    if (isRequest(step)) turns.push([]);
    else if (step.kind === 'assistant' && !step.agent) turns.at(-1)?.push(step.text);
  }
  const answered = turns.filter((messages) => messages.length > 0);
  return answered.length > 0 ? answered : [[evidence.lastMessage]];
}

export function wholeAnswer(messages: string[]): string {
  return messages.join('\n\n');
}
