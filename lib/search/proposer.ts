import type * as z from 'zod';
import type { Lab } from '../engine/lab.ts';
import { askWithout } from '../engine/redaction.ts';
import type { Question } from '../llm/ask.ts';
import { type Failure, failure } from '../model/trial.ts';
import { currentRedactor } from '../system/redactor.ts';
import { Stopped } from './loop.ts';
import { stopCause } from './scores.ts';

const ASKS_PER_PROPOSAL = 2;
const TIMEOUT_MS = 300_000;

export type ProposalQuestion<Proposal> = Pick<Question, 'system' | 'shared'> & {
  text: string;
  schema: z.ZodType<Proposal>;
};

/** A string says how the reply was malformed. It throws `Stopped` if there was no reply. */
export type Proposer = <Proposal extends object>(question: ProposalQuestion<Proposal>) => Promise<Proposal | string>;

/** Asks on the run's account, and once more if the reply is of no use. */
export function proposerOn(lab: Lab, proposerModel: string): Proposer {
  return async ({ text, ...question }) => {
    const { model } = await lab.identify(proposerModel);
    const ask = askWithout(currentRedactor(), lab.ask);
    const parts = [{ type: 'text' as const, text }];
    let last: Failure | string = failure('not-run', 'The run had stopped.');
    for (let asked = 0; asked < ASKS_PER_PROPOSAL && !lab.stop; asked++) {
      const reply = await ask({ ...question, model, modelFlag: '--proposer-model', parts, timeoutMs: TIMEOUT_MS });
      const parsed = question.schema.safeParse(reply.value);
      if (parsed.success) return parsed.data;
      const field = parsed.error.issues[0]?.path.join('.');
      last = reply.failure ?? (field ? `\`${field}\` is missing or of the wrong type` : 'it is not a JSON object');
    }
    if (typeof last === 'string') return last;
    throw new Stopped(stopCause(last));
  };
}
