import * as z from 'zod';
import { toolCalls } from '../../model/transcript.ts';
import { cached } from '../../system/cached.ts';
import type { AppServer, Listener } from './app-server.ts';
import { type NativeCall, translate } from './calls.ts';
import {
  type CodexEvent,
  eventOf,
  hookInputSchema,
  isFromModel,
  type Setting,
  type SkillList,
  textOf,
} from './events.ts';
import type { Guard } from './guard.ts';
import { Observer } from './observer.ts';

export interface UserMessage {
  /** As the transcript shows it. */
  text: string;
  /** As Codex takes it, given the skills that it has loaded. */
  input(skills: SkillList): unknown[];
}

export interface DialogueSpec {
  /** Gives the user's first message, and then the next after each reply, or null to end. */
  nextMessage(reply: string | null): UserMessage | null;
  guard: Guard;
  maxTurns?: number | null;
  /** A JSON schema that the reply should fit. */
  schema?: unknown;
  onLine?(line: string): void;
  onRateLimit?(): void;
}

const hookRunSchema = z.object({ run: z.object({ id: z.string() }) });
const deltaSchema = z.object({ itemId: z.string(), delta: z.string() });
const approvalSchema = z.object({ itemId: z.string() });
/** A server may print without end. */
const MOST_UNFINISHED_OUTPUT = 100_000;
const FILE_CLOCK_LAG_MS = 10;

/** The turns of one thread. Our hook holds each call until it has been seen and allowed, so a stop is never a race. */
export class Dialogue implements Listener {
  readonly observer = new Observer();
  ending: 'completed' | 'turn-cap' | 'stopped' | null = null;
  /** When the model last replied, or a call began or ended. */
  lastStepAt = -Infinity;
  /** By the clock of files, which lags, a time before which no call had begun. */
  firstCallAtMs = Infinity;
  readonly #spec: DialogueSpec;
  /** A hook's input comes by another channel than Codex's notices, and waits for the notice that it has started. */
  readonly #hookStarts = new Map<string, { started: Promise<void>; start(): void }>();
  /** What the commands that are still running have printed. Codex gives an item its output only when it ends. */
  readonly #unfinished = new Map<string, string>();
  #server: AppServer | undefined;
  #turn = { threadId: '', turnId: '' };
  #endTurn = (): void => {};
  #responsesBefore = 0;
  #madeCall = false;

  constructor(spec: DialogueSpec) {
    this.#spec = spec;
  }

  async hold(server: AppServer, start: Setting & { threadId: string }, skills: SkillList): Promise<void> {
    const { nextMessage, schema } = this.#spec;
    const { observer } = this;
    const { threadId } = start;
    const exited = server.exited.then(() => false);
    this.#server = server;
    this.#record({ method: 'lab/start', params: start });
    for (let message = nextMessage(null); message; message = nextMessage(observer.replies.at(-1) ?? '')) {
      this.#record({ method: 'lab/user', params: { text: message.text } });
      this.#responsesBefore = observer.responses;
      const ended = new Promise<boolean>((resolve) => {
        this.#endTurn = () => resolve(true);
      });
      await server.request('turn/start', { threadId, input: message.input(skills), outputSchema: schema }, z.unknown());
      if (!(await Promise.race([ended, exited])) || this.ending || observer.error) return;
    }
    this.ending = 'completed';
  }

  onNotice(method: string, params: unknown): void {
    const run = method === 'hook/started' && hookRunSchema.safeParse(params).data?.run.id;
    if (run) this.#hookStart(run.startsWith('pre'), run.slice(run.lastIndexOf(':') + 1)).start();
    const printed = method === 'item/commandExecution/outputDelta' && deltaSchema.safeParse(params).data;
    if (printed) this.#keepOutput(printed);
    const event = eventOf({ method, params });
    if (!event || this.ending) return;
    if (event.method === 'item/completed') this.#unfinished.delete(event.params.item.id);
    if (event.method === 'turn/completed') this.#recordUnfinished();
    this.#record(event);
    if (event.method === 'error' && /429|rateLimit/.test(JSON.stringify(event.params.error.codexErrorInfo)))
      this.#spec.onRateLimit?.();
    if (event.method === 'item/started') this.#spec.guard.notePatch(event.params.item);
    if (event.method === 'rawResponse/completed') this.lastStepAt = performance.now();
    if ('threadId' in event.params && this.observer.isMain(event.params.threadId)) this.#follow(event);
  }

  /** Nobody is here to approve anything, except that the guard lets a patch through to a read-only workspace. */
  onRequest(method: string, params: unknown): unknown {
    const item = method === 'item/fileChange/requestApproval' && approvalSchema.safeParse(params).data?.itemId;
    if (method.endsWith('Approval'))
      return { decision: item && this.#spec.guard.approve(item) ? 'accept' : 'decline', permissions: {} };
    return { answers: {}, action: 'decline' };
  }

  async onHook(given: unknown): Promise<unknown> {
    this.firstCallAtMs = Math.min(this.firstCallAtMs, Date.now() - FILE_CLOCK_LAG_MS);
    const input = hookInputSchema.parse(given);
    const { tool_use_id: id, tool_name: tool, cwd } = input;
    const isBefore = input.hook_event_name === 'PreToolUse';
    const { guard } = this.#spec;
    await this.#hookStart(isBefore, id).started;
    const call: NativeCall = {
      kind: 'native',
      id,
      tool,
      input: input.tool_input,
      cwd,
      output: '',
      outcome: 'ok',
      agent: null,
    };
    const calls = translate(call, this.observer.setting, new Set());
    const refusal = isBefore ? (this.ending ? guard.atEnd : guard.refusalOf(calls)) : undefined;
    if (!this.ending) {
      this.#record({ method: 'lab/hook', params: { ...input, refusal } });
      this.lastStepAt = performance.now();
      if (!isBefore) guard.noteResults(toolCalls(this.observer.transcript));
      const answer = isBefore && !refusal && guard.answerTo(calls);
      if (answer) this.#steer(answer);
      if (guard.stopped) this.#stop('stopped');
    }
    // With no answer from us, Codex sends no further request before it is interrupted.
    if (this.ending) await this.#server?.exited;
    const decision = {
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: refusal?.why,
    };
    return refusal ? { hookSpecificOutput: decision } : {};
  }

  #follow(event: CodexEvent): void {
    const { method, params } = event;
    if (method === 'turn/started') this.#turn = { threadId: params.threadId, turnId: params.turn.id };
    // An interruption that was not ours leaves the turn unfinished.
    if (method === 'turn/completed') params.turn.status === 'interrupted' ? this.#server?.close() : this.#endTurn();
    if (method === 'rawResponseItem/completed' && /^(function|custom_tool)_call$/.test(params.item.type))
      this.#madeCall = true;
    // This comes once a reply's calls have ended, and before the next request.
    if (method !== 'thread/tokenUsage/updated') return;
    const isAtCap = this.observer.responses - this.#responsesBefore >= (this.#spec.maxTurns ?? Infinity);
    if (isAtCap && this.#madeCall) this.#stop('turn-cap');
    this.#madeCall = false;
  }

  #keepOutput({ itemId, delta }: z.infer<typeof deltaSchema>): void {
    const before = this.#unfinished.get(itemId) ?? '';
    if (before.length < MOST_UNFINISHED_OUTPUT) this.#unfinished.set(itemId, before + delta);
  }

  #recordUnfinished(): void {
    for (const [itemId, text] of this.#unfinished) this.#record({ method: 'lab/output', params: { itemId, text } });
  }

  #stop(ending: 'turn-cap' | 'stopped'): void {
    this.#recordUnfinished();
    this.ending = ending;
    this.observer.endTurn();
    this.#server?.tell('turn/interrupt', this.#turn);
    this.#endTurn();
  }

  /** Codex does not wait for the answer to a question, and takes it as a message in mid-turn. */
  #steer(text: string): void {
    const { threadId, turnId } = this.#turn;
    this.#record({ method: 'lab/user', params: { text } });
    this.#server?.tell('turn/steer', { threadId, expectedTurnId: turnId, input: [{ type: 'text', text }] });
  }

  #hookStart(isBefore: boolean, id: string): { started: Promise<void>; start(): void } {
    let start = (): void => {};
    const started = new Promise<void>((resolve) => {
      start = resolve;
    });
    return cached(this.#hookStarts, `${isBefore} ${id}`, () => ({ started, start }));
  }

  #record(event: CodexEvent): void {
    if (event.method === 'rawResponseItem/completed') {
      const { item } = event.params;
      // Codex's own instructions are long, and the same in every trial.
      const isOfSkills = /^<skill(s_instructions)?>/m.test(textOf(item));
      if (!isFromModel(item) && !item.type.endsWith('_output') && !isOfSkills) return;
    }
    this.observer.see(event);
    this.#spec.onLine?.(JSON.stringify(event));
  }
}
