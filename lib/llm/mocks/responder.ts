import pLimit from 'p-limit';
import type { MockAnswer, MockCall, MockServer, MockTool } from '../../model/mock.ts';
import { messageOf } from '../../model/problem.ts';
import { type Failure, failure } from '../../model/trial.ts';
import { sumOrUnknown } from '../../stats/summary.ts';
import { hashValue } from '../../system/hash.ts';
import type { ModelReply, Question } from '../ask.ts';
import { mockQuestion, readMockReply } from './agent.ts';
import { render, violation } from './template.ts';

export interface ResponderContext {
  ask(question: Omit<Question, 'model' | 'timeoutMs'>): Promise<ModelReply>;
  /** How many calls the model may answer in one trial. */
  budget: number;
  /** Called when the trial should go no further. */
  onEnd(): void;
}

type Input = MockCall['input'];
type Reply = Omit<MockCall, 'server' | 'tool' | 'input'>;

const ATTEMPTS = 3;
const ENDED: MockAnswer = { output: 'The server has shut down.', verdict: 'tool_error' };

/** Answers the calls that one trial makes to its mocks, and keeps them. */
export class Responder {
  readonly calls: MockCall[] = [];
  /** A mock could not answer. The trial is then no measure of the target. */
  failure: Failure | null = null;
  readonly #context: ResponderContext;
  readonly #costs: (number | null)[] = [];
  readonly #inTurn = pLimit(1);
  #ended = false;

  constructor(context: ResponderContext) {
    this.#context = context;
  }

  /** One at a time, since an agent mock's answer depends on those before it. */
  answer(server: MockServer, tool: MockTool, input: Input): Promise<MockAnswer> {
    return this.#inTurn(() => this.#answer(server, tool, input));
  }

  /** Takes no more calls, waits for one in flight, and gives what the model's answers cost. */
  async finish(): Promise<number | null> {
    this.#ended = true;
    return this.#inTurn(() => sumOrUnknown(this.#costs));
  }

  async #answer(server: MockServer, tool: MockTool, input: Input): Promise<MockAnswer> {
    if (this.#ended) return ENDED;
    const reply = await this.#reply(server, tool, input).catch((error) => failure('setup', messageOf(error)));
    if ('kind' in reply)
      this.failure = { ...reply, message: `The mock ${server.name}/${tool.name} failed: ${reply.message}` };
    else this.calls.push({ server: server.name, tool: tool.name, input, ...reply });
    if (!('kind' in reply) && reply.verdict !== 'abort') return reply;
    this.#ended = true;
    this.#context.onEnd();
    return ENDED;
  }

  async #reply(server: MockServer, tool: MockTool, input: Input): Promise<Reply | Failure> {
    const { responder } = tool;
    const free = ({ output, verdict }: MockAnswer, by: Reply['by'] = 'fixed'): Reply => ({
      output,
      verdict,
      by,
      cost_usd: 0,
    });
    const broken = violation(tool, input);
    if (broken) return free({ output: broken, verdict: 'abort' });
    const rendered = render(tool, input);
    if (responder.kind === 'fixed') return free(responder.error ? { ...rendered, verdict: 'tool_error' } : rendered);
    if (rendered.verdict !== 'ok') return free(rendered);

    const earlier = this.calls.filter((call) => call.server === server.name);
    const same = (each: { input: unknown }): boolean => hashValue(each.input) === hashValue(input);
    // A call that was recorded several times gets its answers in their order, and the last from then on.
    const replays = responder.replays.filter(same);
    const replay = replays[earlier.filter((call) => call.tool === tool.name && same(call)).length] ?? replays.at(-1);
    if (replay) return free(replay, 'replay');
    const { budget } = this.#context;
    if (this.calls.filter(({ by }) => by === 'agent').length >= budget)
      return free({
        output: `Agent mocks answer ${budget} calls in a trial, four for each of max_turns.`,
        verdict: 'abort',
      });
    return this.#ask(
      mockQuestion({ description: rendered.output, abortWhen: responder.abortWhen, earlier, tool: tool.name, input }),
    );
  }

  async #ask(question: Parameters<ResponderContext['ask']>[0]): Promise<Reply | Failure> {
    const first = this.#costs.length;
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      const { value, failure: failed, costUsd } = await this.#context.ask(question);
      this.#costs.push(costUsd);
      if (failed) return failed;
      const answer = readMockReply(value);
      if (answer) return { ...answer, by: 'agent', cost_usd: sumOrUnknown(this.#costs.slice(first)) };
    }
    return failure('setup', `Its model gave no usable reply in ${ATTEMPTS} attempts.`);
  }
}
