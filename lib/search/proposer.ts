import type * as z from 'zod';
import type { Lab } from '../engine/lab.ts';
import { askWithout } from '../engine/redaction.ts';
import type { Question } from '../llm/ask.ts';
import { type Failure, failure } from '../model/trial.ts';
import { currentRedactor } from '../system/redactor.ts';

const ASKS_PER_PROPOSAL = 2;
const TIMEOUT_MS = 300_000;

export type ProposalQuestion<Proposal> = Pick<Question, 'system' | 'shared'> & {
  text: string;
  schema: z.ZodType<Proposal>;
};

export type Proposed<Proposal> = { proposal: Proposal } | { malformed: string } | { failure: Failure };

/** Asks on the run's account, and once more if the reply is of no use. */
export async function askForProposal<Proposal>(
  lab: Lab,
  proposerModel: string,
  { system, shared, text, schema }: ProposalQuestion<Proposal>,
): Promise<Proposed<Proposal>> {
  const { model } = await lab.identify(proposerModel);
  const ask = askWithout(currentRedactor(), lab.ask);
  const parts = [{ type: 'text' as const, text }];
  let last: Proposed<Proposal> = { failure: failure('not-run', 'The run had stopped.') };
  for (let asked = 0; asked < ASKS_PER_PROPOSAL && !lab.stop; asked++) {
    const reply = await ask({ model, system, shared, parts, schema, timeoutMs: TIMEOUT_MS });
    const parsed = schema.safeParse(reply.value);
    if (parsed.success) return { proposal: parsed.data };
    if (reply.failure) {
      const message = reply.failure.message.replace('--judge-model', '--proposer-model');
      last = { failure: { ...reply.failure, message } };
    } else {
      const field = parsed.error.issues[0]?.path.join('.');
      last = { malformed: field ? `\`${field}\` is missing or of the wrong type` : 'it is not a JSON object' };
    }
  }
  return last;
}
