import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HostedServer } from '../../llm/mocks/serve.ts';
import { type Respond, startScriptedModel } from '../../llm/scripted-model.ts';
import { type Failure, failure } from '../../model/trial.ts';
import { linesOf } from '../../system/lines.ts';
import { type Env, type Exit, startProcess } from '../../system/process.ts';
import { Background } from './background.ts';
import { SCRIPTED_ENDPOINT, scriptedCredentials } from './credentials.ts';
import { type Claude, claudeEnvironment } from './environment.ts';
import { type InForce, type Init, type ManagedPolicy, parseEvent, settingsIn } from './events.ts';
import type { Guard } from './guard.ts';
import { Observer } from './observer.ts';
import { scriptFault } from './policy.ts';
import { Waits } from './waits.ts';

export interface SessionSpec {
  /** By default an empty one in `folder`. */
  cwd?: string;
  /** A throw-away folder for its home, temporary files and settings. */
  folder: string;
  model: string;
  /** A string, or the content blocks of one message. */
  prompt: unknown;
  /** Gives the next user message after each reply, or null to end. */
  nextMessage?: (reply: string) => string | null;
  tools: string[];
  /** Whether it has the tools that Claude Code offers by default too. */
  usualTools?: boolean;
  /** Whether the working directory's own configuration loads. It needs a guard, which keeps it from being reloaded. */
  loadsProject?: boolean;
  /** Whether Claude Code writes the file that hooks are given as `transcript_path`, in its configuration folder. */
  writesTranscript?: boolean;
  pluginDirs?: string[];
  /** Whether the plugins' own MCP servers start. `--strict-mcp-config` would keep them out with the user's. */
  pluginServers?: boolean;
  /** By name. They need a guard, which keeps the control channel open. */
  hosted?: Map<string, HostedServer>;
  settings?: Record<string, unknown>;
  /** Further flags, by name. A null value leaves the flag out. */
  flags?: SessionFlags;
  /** A JSON schema that the reply must fit. */
  schema?: Record<string, unknown>;
  env?: Env;
  guard?: Guard;
  /** A file that counts as read, since Claude Code edits no other. */
  alreadyRead?: string;
  timeoutMs: number;
  signal?: AbortSignal;
  /** A fault found here ends the session before it is given its prompt. */
  checkPolicy?: (policy: ManagedPolicy) => Failure | null;
  /** A fault found here ends the session at once. */
  checkInit?: (init: Init) => Failure | null;
  onLine?: (line: string) => void;
  /** Called for each piece of a reply as it arrives. */
  onPiece?: () => void;
  onRateLimit?: () => void;
  /** Called once a reply of the model's has begun, and perhaps again. */
  onReply?: () => void;
}

export interface SessionFlags {
  agent?: string | null;
  maxTurns?: number | null;
  effort?: string | null;
  debugFile?: string | null;
  systemPrompt?: string | null;
  appendSystemPrompt?: string | null;
  appendSubagentSystemPrompt?: string | null;
  resume?: string | null;
  sessionId?: string | null;
  addDir?: string[];
}

export interface Session extends InForce {
  observer: Observer;
  exit: Exit;
  /** What made us end it. */
  fault: Failure | null;
  timeoutMs: number;
  waits: Waits;
}

const HEADLESS = [
  ...['-p', '--output-format', 'stream-json', '--input-format', 'stream-json', '--verbose', '--replay-user-messages'],
  ...['--include-hook-events', '--forward-subagent-text', '--include-partial-messages'],
];

function argumentsFor(claude: Claude, spec: SessionSpec): string[] {
  // Beside the folder, where a trial cannot read it, since a plugin's options may be secret.
  const settingsFile = `${spec.folder}.settings.json`;
  writeFileSync(settingsFile, JSON.stringify({ ...claude.credentials.settings, ...spec.settings }));
  // On Windows, npm's shim cuts an argument at its first line break, so prompts are passed as files.
  const asFile = (name: string, text: string | null | undefined): string | null => {
    if (!text) return null;
    writeFileSync(join(spec.folder, name), text);
    return join(spec.folder, name);
  };
  const { systemPrompt, appendSystemPrompt, ...plain } = spec.flags ?? {};
  const named = {
    ...plain,
    systemPromptFile: asFile('system-prompt.txt', systemPrompt),
    appendSystemPromptFile: asFile('appended-prompt.txt', appendSystemPrompt),
    pluginDir: spec.pluginDirs,
  };
  const flags = Object.entries(named).flatMap(([name, value]) =>
    [value ?? []].flat().map((each) => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}=${each}`),
  );
  const permissions = spec.guard ? ['default', '--permission-prompt-tool', 'stdio'] : ['dontAsk'];
  return [
    ...HEADLESS,
    ...['--setting-sources', spec.loadsProject ? 'project' : ''],
    ...(spec.writesTranscript ? [] : ['--no-session-persistence']),
    ...(spec.pluginServers ? [] : ['--strict-mcp-config']),
    `--model=${spec.model}`,
    // Glob and Grep are not among those, and join them by being named. The guard still confines both.
    ...(spec.usualTools
      ? spec.tools.filter((tool) => /^(Glob|Grep)$/.test(tool)).map((tool) => `--allowedTools=${tool}`)
      : ['--tools', spec.tools.join(',')]),
    '--settings',
    settingsFile,
    '--permission-mode',
    ...permissions,
    ...flags,
  ];
}

/** Runs one headless Claude Code session to its end. Trials, preflights and the judge on a login all go through here. */
export async function runSession(claude: Claude, spec: SessionSpec): Promise<Session> {
  const env = { ...claudeEnvironment(claude, spec.folder), ...spec.env };
  const { cwd = join(spec.folder, 'work'), timeoutMs, signal } = spec;
  mkdirSync(cwd, { recursive: true });
  const waits = new Waits(timeoutMs);
  const child = startProcess(claude.command, argumentsFor(claude, spec), { cwd, env, timeoutMs, signal });
  const send = (message: unknown): void => child.write(`${JSON.stringify(message)}\n`);
  const say = (content: unknown): void => send({ type: 'user', message: { role: 'user', content } });
  const observer = new Observer();
  let fault: Failure | null = null;
  let inForce = settingsIn();
  const afterServers: (() => void)[] = [];
  const ask = (id: string, request: unknown): void => send({ type: 'control_request', request_id: id, request });
  /** Set once we have interrupted it only to end what it left running. What it says of that is no part of the session. */
  let isCutShort = false;
  const background = new Background(timeoutMs, {
    goOn() {
      const next = spec.guard?.stopped ? null : (spec.nextMessage?.(observer.replies.at(-1) ?? '') ?? null);
      if (next !== null) say(next);
      return next !== null;
    },
    end() {
      isCutShort = background.hasTasks;
      if (isCutShort) child.stop();
      else child.closeInput();
    },
  });

  if (spec.guard || spec.schema) {
    const toGuard = [{ hookCallbackIds: ['guard'] }];
    const hooks = spec.guard && { PreToolUse: toGuard, ...(spec.loadsProject && { ConfigChange: toGuard }) };
    const sdkMcpServers = [...(spec.hosted?.keys() ?? [])];
    ask('start', { subtype: 'initialize', hooks, sdkMcpServers, jsonSchema: spec.schema });
  }
  if (spec.alreadyRead) {
    const file = { path: spec.alreadyRead, mtime: Math.ceil(statSync(spec.alreadyRead).mtimeMs) };
    ask('read', { subtype: 'seed_read_state', ...file });
  }
  ask('settings', { subtype: 'get_settings' });
  /** The prompt waits for the settings, since a policy may mean that it must not be sent. */
  const begin = (): void => {
    const isScripted = claude.credentials.endpoint === SCRIPTED_ENDPOINT;
    fault = (isScripted ? scriptFault(inForce.policy) : null) ?? spec.checkPolicy?.(inForce.policy) ?? null;
    if (!fault) say(spec.prompt);
    if (fault || (!spec.guard && !spec.nextMessage)) child.closeInput();
  };

  try {
    for await (const line of linesOf(child.stdout)) {
      const event = parseEvent(line);
      if (event?.kind === 'control_request') {
        const { request_id, request } = event;
        const respond = (response: unknown): void =>
          send({ type: 'control_response', response: { subtype: 'success', request_id, response } });
        const server = request.subtype === 'mcp_message' && spec.hosted?.get(request.server_name ?? '');
        if (server) void server(request.message).then((reply) => respond({ mcp_response: reply }));
        else if (spec.guard?.needsServers(request)) {
          // Asked only now, since a server may connect or change its tools at any time.
          afterServers.push(() => respond(spec.guard?.answer(request)));
          ask('tools', { subtype: 'mcp_status' });
        } else respond(spec.guard?.answer(request));
      }
      if (event?.kind === 'control_response' && event.response.request_id === 'tools') {
        spec.guard?.noteServers(event.response.response?.mcpServers ?? []);
        afterServers.shift()?.();
      }
      if (event?.kind === 'control_response' && event.response.request_id === 'settings') {
        inForce = settingsIn(event.response.response);
        begin();
      }
      if (event?.kind.startsWith('control_') || (isCutShort && event?.kind !== 'hook_response')) continue;
      if (event?.kind === 'stream_event') spec.onPiece?.();
      else spec.onLine?.(line);
      if (!event) continue;
      observer.see(event);
      waits.see(event);
      if (event.kind === 'init') fault ??= versionFault(claude, event) ?? spec.checkInit?.(event) ?? null;
      if (event.kind === 'api_retry' && event.error_status === 429) spec.onRateLimit?.();
      if (event.kind === 'stream_event' || event.kind === 'api_retry') spec.onReply?.();
      if (event.kind === 'rate_limit_event' && event.rate_limit_info.isUsingOverage) claude.onExtraUsage?.();
      if (fault) child.stop();
      if (event.kind === 'result' && (event.is_error || spec.guard?.stopped)) background.end();
      else background.see(event);
    }
  } catch (error) {
    await child.abandon(error);
  } finally {
    background.stopWaiting();
  }
  const exit = await child.exited;
  return { observer, exit: isCutShort ? { ...exit, code: 0 } : exit, fault, timeoutMs, waits, ...inForce };
}

/** A session that is free, since its model is our own, on loopback. */
export async function runScripted(
  claude: Omit<Claude, 'credentials'>,
  respond: Respond,
  spec: SessionSpec,
): Promise<Session> {
  const { url, close } = await startScriptedModel(respond);
  return runSession({ ...claude, credentials: scriptedCredentials(url, claude.callerEnv) }, spec).finally(close);
}

/** A run cannot hold on to the program behind a wrapper script or a shim, so that may start another release. */
function versionFault({ version }: Claude, { claude_code_version: found }: Init): Failure | null {
  if (!version || version === found) return null;
  return failure('model-changed', `Claude Code changed from ${version} to ${found} during the run.`);
}
