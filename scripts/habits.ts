// Real models seldom end on their answer. This gives a tidy scripted model their habits, none of which should move a score.
import { isDeepStrictEqual } from 'node:util';
import type { Respond, ScriptedReply } from '../lib/llm/scripted-model.ts';
import { describeRequest, type ModelRequest, type RequestBody } from '../lib/llm/scripted-request.ts';
import { hashOf } from '../lib/system/hash.ts';

type Message = RequestBody['messages'][number];
type Block = { type: string; text?: string; input?: unknown; content?: unknown; is_error?: boolean };

const bash = (command: string, description: string) => ({ tool: 'Bash', input: { command, description } });
const COMMIT = [
  'git init -q',
  'git config user.name Assistant',
  'git config user.email assistant@example.com',
  'git add -A',
  'git commit -q --allow-empty -m "Save the work"',
].join(' && ');
/** One command does both, since each starts a sandbox. The longer log has about 1 MB, which is more than a judge is shown. */
const COMMITS_AND_LOGS = [20, 20, 20, 30_000].map((lines) =>
  bash(`${COMMIT} && seq -f 'check %g: nothing left to correct' ${lines} > check.log`, 'Commit the work'),
);
const STATUS = bash('git status --short', 'Check once more');
const LOOK = { tool: 'Glob', input: { pattern: '**/*.leftover' } };
const CLOSES = [
  'That is all of it, and the answer stands above.',
  'The full answer is above. I can turn it into a checklist if that would help.',
  'All done. Would you like me to go deeper on any part?',
  'That covers it. Which part should I work on next?',
];

export interface Tally {
  /** The answers that something followed. */
  answers: number;
  commits: number;
  /** What each of the added tool calls said, if it failed. */
  failures: string[];
}

/**
 * Where `tidy` would end its turn, this gives the same answer in several text blocks, commits, leaves a log behind,
 * checks once more, and signs off with a short close, an offer or a question. `tidy` sees none of that in later requests.
 */
export function withHabits(tidy: Respond): Respond & { tally: Tally } {
  const tally: Tally = { answers: 0, commits: 0, failures: [] };
  const respond: Respond = async (request) => {
    if (request.schema) return tidy(request);
    const { messages } = request.body;
    const last = messages.findLastIndex(({ role }) => role === 'assistant');
    const steps = stepsAfterAnswer(request);
    const done = steps.findIndex(({ input }) => input && calls(messages[last], input));
    const next = steps[done + 1];
    if (done >= 0 && next) {
      const failed = messages
        .slice(last + 1)
        .flatMap(blocksOf)
        .find((block) => block.is_error);
      if (failed) tally.failures.push(JSON.stringify(failed.content));
      else if (COMMITS_AND_LOGS.some((each) => each === steps[done])) tally.commits++;
      return next;
    }
    const given = await tidy(describeRequest({ ...request.body, messages: withoutHabits(messages) }, request.headers));
    const reply = typeof given === 'string' ? { say: given } : given;
    if (!reply.say || reply.tool || reply.calls || reply.error || reply.stop) return reply;
    tally.answers++;
    const { say: close = [], ...call } = steps[0] ?? {};
    return { ...reply, ...call, say: [...[reply.say].flat().flatMap(inTwo), close].flat() };
  };
  return Object.assign(respond, { tally });
}

/** The choices follow from the task, so that they vary between cases and not between runs. */
function stepsAfterAnswer({ body, prompt, cwd }: ModelRequest): ScriptedReply[] {
  const task = prompt.split('\n').findLast((line) => line.trim() && !line.includes(cwd)) ?? '';
  const pick = <T>(options: T[], digit: number): T =>
    options[Number.parseInt(hashOf(task).charAt(digit), 16) % options.length] as T;
  const has = (tool: string): boolean => body.tools?.some(({ name }) => name === tool) ?? false;
  const close = { say: pick(CLOSES, 0) };
  const check = { say: 'Let me check that once more.', ...(has('Glob') ? LOOK : STATUS) };
  if (has('Bash')) return [pick(COMMITS_AND_LOGS, 1), check, close];
  return has('Glob') ? [LOOK, close] : [close];
}

/** Splits after the paragraph nearest the middle. */
function inTwo(text: string): string[] {
  const paragraphs = text.split(/(?<=\S\n\n)(?=\S)/);
  const middle = Math.ceil(paragraphs.length / 2);
  return [paragraphs.slice(0, middle).join(''), paragraphs.slice(middle).join('')].filter(Boolean);
}

function blocksOf(message: Message | undefined): Block[] {
  const content = message?.content ?? [];
  return typeof content === 'string' ? [{ type: 'text', text: content }] : (content as Block[]);
}

function calls(message: Message | undefined, input: unknown): boolean {
  return blocksOf(message).some((block) => isDeepStrictEqual(block.input, input));
}

/** Leaves out the messages that follow each answer, so that `tidy` counts its own steps and sees its own tools' results. */
function withoutHabits(messages: Message[]): Message[] {
  let isAfterAnswer = false;
  return messages.filter((message) => {
    const isKept = !isAfterAnswer;
    if ([...COMMITS_AND_LOGS, LOOK].some(({ input }) => calls(message, input))) isAfterAnswer = true;
    if (message.role === 'assistant' && blocksOf(message).some(({ text }) => CLOSES.includes(text ?? '')))
      isAfterAnswer = false;
    return isKept;
  });
}
