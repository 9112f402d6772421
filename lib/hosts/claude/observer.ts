import { isAbsolute, posix } from 'node:path';
import type { Message, Outcome, ToolCall, Transcript } from '../../model/transcript.ts';
import { isRecord } from '../../system/documents.ts';
import type { StreamContent } from '../host.ts';
import { OUR_DENIAL, OUR_SKIP, OUR_STOP } from '../refusals.ts';
import { describeCall } from '../tools.ts';
import { BorrowedCache } from './cold-cost.ts';
import {
  type Block,
  type Init,
  type MessageEvent,
  parseEvent,
  type ResultEvent,
  type Retry,
  type StreamEvent,
} from './events.ts';

export interface ApiError {
  message: string;
  /** Claude Code's class for it, such as `rate_limit`, and its finer cause if it gives one. */
  error: string | undefined;
  cause: string | undefined;
  status: number | undefined;
  requestId: string | null;
  refusalCategory?: string;
  /** Whether Claude Code used up its retries, as opposed to declining to retry. */
  retriesSpent: boolean;
  inSubagent: boolean;
}

/** Builds up what a session did, one event at a time. */
export class Observer {
  readonly transcript: Transcript = [];
  /** The last text in answer to each message. */
  readonly replies: string[] = [];
  /** Slash commands that were expanded, each with the number of tool calls before it and the model that answered it. */
  readonly commands: { name: string; position: number; model?: string }[] = [];
  readonly apiErrors: ApiError[] = [];
  /** The model that answered for each subagent. */
  readonly agentModels = new Map<string, string>();
  /** The models that answered the main thread before any skill, which may name its own, had loaded. */
  readonly models = new Set<string>();
  readonly borrowed = new BorrowedCache();
  init: Init | undefined;
  result: ResultEvent | undefined;
  /** Over all results, each of which counts only its own. */
  turns = 0;
  fellBack = false;

  readonly #calls = new Map<string, ToolCall>();
  #lastText = '';
  #lastRetry: Retry | undefined;
  #skillCalled = false;
  #cutOff = false;
  /** Whether the message being answered is a typed skill with `context: fork`. */
  #isForked = false;

  see(event: StreamEvent): void {
    if (event.kind === 'init') this.init ??= event;
    else if (event.kind === 'assistant') this.#assistant(event);
    else if (event.kind === 'user') this.#user(event);
    else if (event.kind === 'api_retry') this.#lastRetry = event;
    else if (event.kind === 'model_fallback') this.fellBack = true;
    else if (event.kind === 'result') this.#result(event);
    else if (event.kind === 'hook_response') {
      const { hook_event = '', hook_name = '', exit_code = null, stdout = '', stderr = '' } = event;
      this.transcript.push({ kind: 'hook', event: hook_event, name: hook_name, exit: exit_code, stdout, stderr });
    } else if (event.kind === 'task_started' && !event.tool_use_id && event.description?.startsWith('/')) {
      // A skill with `context: fork` leaves no other trace of its slash command.
      this.#command(event.description.slice(1).split(' ')[0] ?? '');
      this.transcript.push({ kind: 'user', text: event.description, agent: null });
      this.#isForked = true;
    }
  }

  #result(event: ResultEvent): void {
    this.result = event;
    this.turns += event.num_turns ?? 0;
    if (this.#isForked && !event.is_error && event.result) {
      // The user reads the subagent's last words as the reply.
      const last = this.transcript.findLast((step) => step.kind === 'assistant');
      if (last?.text === event.result) this.transcript.splice(this.transcript.indexOf(last), 1);
      this.#say({ text: event.result, agent: null });
    }
    const earlier = isWakeUp(event) ? this.replies.pop() : '';
    this.replies.push(this.#lastText || (earlier ?? ''));
    this.#lastText = '';
    this.#isForked = false;
  }

  #say(message: Omit<Message, 'kind'>): void {
    this.transcript.push({ kind: 'assistant', ...message, ...(this.#cutOff && { continues: true }) });
    this.#cutOff = false;
    if (!message.agent) this.#lastText = message.text;
  }

  #command(name: string): void {
    this.commands.push({ name, position: this.#calls.size });
    this.#skillCalled = true;
  }

  #agentOf({ parent_tool_use_id: parent }: MessageEvent): string | null {
    if (!parent) return null;
    const input = this.#calls.get(parent)?.input;
    return String(input?.subagent_type ?? input?.skill ?? 'general-purpose');
  }

  #assistant(event: MessageEvent): void {
    const blocks = blocksOf(event);
    const agent = this.#agentOf(event);
    const { model = '' } = event.message;
    if (event.is_api_error_message) {
      const retry = this.#lastRetry;
      this.apiErrors.push({
        message: textOf(blocks),
        error: event.error,
        cause: event.api_error ?? event.api_error_code,
        status: event.api_error_status,
        requestId: event.request_id ?? null,
        refusalCategory: event.message.stop_details?.category,
        retriesSpent: retry !== undefined && (retry.attempt ?? 0) >= (retry.max_retries ?? 0),
        inSubagent: agent !== null,
      });
    }
    // Claude Code's own notices, a usage limit among them, are never a reply.
    if (event.is_api_error_message || model === '<synthetic>') return;
    this.#lastRetry = undefined;
    this.borrowed.see(event);
    const command = this.commands.at(-1);
    if (command) command.model ??= model;
    if (agent) this.agentModels.set(agent, model);
    else if (!this.#skillCalled) this.models.add(model);
    for (const { type, text, thinking, id = '', name = '', input = {} } of blocks) {
      if (type === 'text' && text?.trim()) this.#say({ text, agent });
      else if (type === 'thinking' && thinking?.trim() && event.thinking_display === 'updates')
        this.transcript.push({ kind: 'assistant', text: thinking, agent, summary: true });
      else if (type === 'tool_use') {
        const call: ToolCall = {
          kind: 'tool',
          id,
          name,
          ...describeCall(name, input),
          input,
          output: '',
          outcome: 'stopped',
          blockedHosts: [],
          agent,
        };
        this.#calls.set(id, call);
        this.transcript.push(call);
        this.#skillCalled ||= name === 'Skill';
      }
    }
  }

  #user(event: MessageEvent): void {
    const blocks = blocksOf(event);
    this.#cutOff = blocks[0]?.text?.startsWith('Output token limit hit') ?? false;
    // Older releases do not mark the notice that a background task has ended.
    if (event.isReplay && !isWakeUp(event) && !blocks[0]?.text?.startsWith('<task-notification>')) {
      const text = textOf(blocks);
      const [, name, args = ''] =
        /^<command-message>[^\n]*\n<command-name>\/([^<]+)<\/command-name>(?:\s*<command-args>(.*)<\/command-args>)?/s.exec(
          text,
        ) ?? [];
      if (name) this.#command(name);
      this.transcript.push({ kind: 'user', text: name ? `/${name} ${args}`.trim() : text, agent: null });
    }
    for (const block of blocks) {
      const call = block.type === 'tool_result' ? this.#calls.get(block.tool_use_id ?? '') : undefined;
      if (!call) continue;
      const meta = event.tool_result_meta.find(({ id }) => id === call.id);
      call.output = textOf(block.content);
      call.blockedHosts = meta?.blocked_hosts ?? [];
      if (meta?.refused_by === 'rule') call.deniedByRule = true;
      call.outcome = block.is_error ? refusalOf(call.output, meta) : 'ok';
    }
  }
}

function isWakeUp({ origin }: MessageEvent | ResultEvent): boolean {
  return origin !== undefined && origin.kind !== 'human';
}

function refusalOf(output: string, meta: MessageEvent['tool_result_meta'][number] | undefined): Outcome {
  const refused = meta === undefined || meta.refused_by !== undefined || meta.non_execution_kind !== undefined;
  if (refused && (output.includes(OUR_STOP) || output.includes(OUR_SKIP))) return 'stopped';
  if (refused && output.includes(OUR_DENIAL)) return 'denied';
  if (meta?.refused_by === 'hook' || (refused && /^PreToolUse:\S+ hook error/.test(output))) return 'blocked';
  if (meta?.refused_by || meta?.non_execution_kind === 'permission-rule') return 'denied';
  return /^<tool_use_error>Error: No such tool available/.test(output) ? 'denied' : 'error';
}

function blocksOf({ message }: MessageEvent): Block[] {
  return typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;
}

function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  if (!Array.isArray(content)) return '';
  return content.map((block) => (isRecord(block) ? String(block.text ?? `[${String(block.type)}]`) : '')).join('\n');
}

/** Where plugins keep their data, from the folder that holds a trial's home and plugins. The first links to the second. */
export const DATA_FOLDERS = ['home/.claude/plugins/data', 'plugin-data'];

export async function readClaudeStream(lines: AsyncIterable<string>): Promise<StreamContent> {
  const observer = new Observer();
  for await (const line of lines) {
    const event = parseEvent(line);
    if (event) observer.see(event);
  }
  const pluginDirs = observer.init?.plugins.flatMap(({ path }) => (path && isAbsolute(path) ? path : [])) ?? [];
  const dataDirs = pluginDirs.flatMap((dir) => DATA_FOLDERS.map((data) => posix.join(dir, '../..', data)));
  return { transcript: observer.transcript, pluginDirs, dataDirs };
}
