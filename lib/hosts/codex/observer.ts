import type { Message, Transcript } from '../../model/transcript.ts';
import { tryParseJson } from '../../system/attempt.ts';
import type { StreamContent } from '../host.ts';
import { type NativeCall, translate } from './calls.ts';
import {
  type CodexEvent,
  eventOf,
  type HookEvent,
  type Item,
  type RawItem,
  type Setting,
  type TurnError,
  textOf,
} from './events.ts';

const SUBAGENT = 'general-purpose';

/** Builds up what a session did, one event at a time. */
export class Observer {
  setting: Setting = { cwd: '', hasShell: false, skills: [], pluginDirs: [], mockTools: [] };
  /** The last text of each turn. */
  readonly replies: string[] = [];
  /** The files of the skills that a message of the user's loaded, each with the number of calls before it. */
  readonly invoked: { path: string; position: number }[] = [];
  /** What the model was told of the skills. */
  listing = '';
  /** How many replies the main thread has had. */
  responses = 0;
  tokens = 0;
  /** What ended a turn, a subagent's included. */
  error: TurnError | undefined;
  reroutedTo: string | undefined;

  readonly #steps: ((Message & { kind: 'user' }) | (Message & { kind: 'assistant' }) | NativeCall)[] = [];
  /** The calls that have begun and not ended. */
  readonly #open = new Map<string, NativeCall>();
  readonly #calls = new Map<string, NativeCall>();
  #thread = '';
  #lastText = '';
  /** The messages of a reply that is still arriving, and whether it is being sent again. */
  #arriving: string[] = [];
  #retried = false;

  get isBusy(): boolean {
    return this.#open.size > 0;
  }

  get transcript(): Transcript {
    const loaded = new Set(
      this.setting.skills.filter(({ path }) => this.invoked.some((each) => each.path === path)).map(({ name }) => name),
    );
    return this.#steps.flatMap((step): Transcript => {
      if (step.kind !== 'native') return [step];
      const calls = translate(step, this.setting, loaded);
      for (const { role, outcome, input } of calls)
        if (role === 'skill' && outcome === 'ok') loaded.add(String(input.skill));
      return calls;
    });
  }

  isMain(threadId: string): boolean {
    return threadId === this.#thread;
  }

  see({ method, params }: CodexEvent): void {
    if (method === 'lab/start') [this.setting, this.#thread] = [params, params.threadId];
    else if (method === 'lab/user') this.#steps.push({ kind: 'user', text: params.text, agent: null });
    else if (method === 'lab/hook') this.#hook(params);
    else if (method === 'lab/output') this.#update(params.itemId, { output: params.text });
    else if (method === 'item/commandExecution/terminalInteraction') this.#typed(params.itemId, params.stdin);
    else if (method === 'item/completed') this.#item(params.item, this.isMain(params.threadId) ? null : SUBAGENT);
    // A command may outlive the session, as a server does.
    else if (method === 'item/started' && params.item.type === 'commandExecution')
      this.#update(params.item.id, { outcome: 'ok' });
    else if (method === 'rawResponseItem/completed' && this.isMain(params.threadId)) this.#raw(params.item);
    else if (method === 'error') this.#retried ||= params.willRetry;
    else if (method === 'model/rerouted') this.reroutedTo = params.toModel;
    else if (method === 'rawResponse/completed') {
      this.tokens += params.usage?.totalTokens ?? 0;
      if (this.isMain(params.threadId)) this.responses++;
      [this.#arriving, this.#retried] = [[], false];
    } else if (method === 'turn/completed') {
      if (params.turn.status === 'failed') this.error ??= params.turn.error ?? { message: 'The turn failed.' };
      if (this.isMain(params.threadId)) this.endTurn();
    }
  }

  endTurn(): void {
    this.replies.push(this.#lastText);
    this.#lastText = '';
  }

  #update(id: string, fields: Partial<NativeCall>): void {
    Object.assign(this.#calls.get(id) ?? {}, fields);
  }

  /** What is typed into a running shell is as much a command as the one that started it. */
  #typed(id: string, stdin: string): void {
    const command = this.#calls.get(id)?.input.command;
    this.#update(id, { input: { command: `${command}\n${stdin.trimEnd()}` } });
  }

  /** A command that the sandbox refused, and a patch that did not apply, leave no item. Only our hook sees every call. */
  #hook({
    hook_event_name,
    tool_use_id: id,
    tool_name: tool,
    tool_input: input,
    tool_response,
    cwd,
    agent_id,
    refusal,
  }: HookEvent): void {
    if (hook_event_name === 'PreToolUse') {
      const agent = agent_id ? SUBAGENT : null;
      const call: NativeCall = {
        kind: 'native',
        id,
        tool,
        input,
        cwd,
        agent,
        output: refusal?.why ?? '',
        outcome: refusal?.as ?? 'stopped',
      };
      // Codex takes a patch out of a command's here-document, and announces it as a second call.
      const carrier = [...this.#open.values()].find(
        (each) =>
          tool === 'apply_patch' &&
          each.tool === 'Bash' &&
          each.outcome === 'stopped' &&
          String(each.input.command).includes(String(input.command)),
      );
      if (carrier) Object.assign(carrier, { ...call, id: carrier.id });
      else this.#steps.push(call);
      const kept = carrier ?? call;
      this.#calls.set(id, kept);
      if (refusal || tool.endsWith('wait_agent')) this.#open.delete(kept.id);
      else this.#open.set(kept.id, kept);
      return;
    }
    const call = this.#calls.get(id);
    if (!call) return;
    call.output ||= textOf(tool_response);
    if (call.outcome === 'stopped') call.outcome = tool === 'Bash' ? 'error' : 'ok';
    this.#open.delete(call.id);
  }

  #item({ type, id, text, questions, status, aggregatedOutput, query }: Item, agent: string | null): void {
    if (type === 'webSearch') {
      this.#steps.push({
        kind: 'native',
        id,
        tool: 'WebSearch',
        input: { query },
        cwd: '',
        output: '',
        outcome: 'ok',
        agent,
      });
    } else if (type === 'agentMessage' && text?.trim() && !questions) {
      // A stream that is retried gives its messages again.
      if (this.#retried && this.#arriving.includes(text)) return;
      this.#arriving.push(text);
      this.#steps.push({ kind: 'assistant', text, agent });
      if (!agent) this.#lastText = text;
    } else if (status && !(type === 'fileChange' && status === 'failed')) {
      // Why a patch failed is told only to the model, in the result that follows.
      const outcome = status === 'completed' ? 'ok' : status === 'declined' ? 'denied' : 'error';
      this.#update(id, { outcome, ...(aggregatedOutput ? { output: aggregatedOutput } : {}) });
      this.#open.delete(id);
    }
  }

  #raw(item: RawItem): void {
    const text = textOf(item);
    if (item.role === 'developer')
      this.listing ||= /<skills_instructions>.*<\/skills_instructions>/s.exec(text)?.[0] ?? '';
    const path = item.role === 'user' && /^<skill>\n<name>.*<\/name>\n<path>(.*)<\/path>/.exec(text)?.[1];
    if (path) this.invoked.push({ path, position: this.transcript.filter(({ kind }) => kind === 'tool').length });
    if (!item.type.endsWith('_output') || text.startsWith('Script running')) return;
    // The model has its result, so a call that never started has failed.
    for (const call of this.#open.values()) {
      if (
        call.agent ||
        call.outcome !== 'stopped' ||
        (item.type === 'function_call_output' && item.call_id !== call.id)
      )
        continue;
      Object.assign(call, { outcome: 'error', output: text.replace(/^.*?Script error:\n/s, '') });
      this.#open.delete(call.id);
    }
  }
}

export async function readCodexStream(lines: AsyncIterable<string>): Promise<StreamContent> {
  const observer = new Observer();
  for await (const line of lines) {
    const event = eventOf(tryParseJson(line));
    if (event) observer.see(event);
  }
  return { transcript: observer.transcript, pluginDirs: observer.setting.pluginDirs, dataDirs: [] };
}
