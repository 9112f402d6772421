import { type ScriptedReply, startScriptedModel } from '../../llm/scripted-model.ts';
import { describeRequest, type ModelRequest } from '../../llm/scripted-request.ts';
import type { WiredCall } from '../../model/hook.ts';
import { hookRuns, toolCalls } from '../../model/transcript.ts';
import { type Failure, failure, type HostResult } from '../../model/trial.ts';
import { excerpt } from '../../system/text.ts';
import type { TrialRequest } from '../host.ts';
import { converse } from './conversation.ts';
import { scriptedCredentials } from './credentials.ts';
import type { Claude } from './environment.ts';
import type { Observer } from './observer.ts';

/** Variables that would lead Claude Code away from the scripted model, to one that costs money. */
const REROUTING = /^(ANTHROPIC_|CLAUDE_CODE_(USE_|OAUTH_)|(HTTPS?|ALL)_PROXY$)/i;

/** The model of a wired test: it makes one call, and notes what it is shown. */
class Puppet {
  readonly seen = new Set<string>();
  readonly askedBy = new Set<string>();
  #call: WiredCall | undefined;

  constructor(call: WiredCall | undefined) {
    this.#call = call;
  }

  respond({ body, headers, schema, text }: ModelRequest): ScriptedReply {
    if (schema) {
      this.askedBy.add(/"hook_event_name":\s*"(\w+)"/.exec(text)?.[1] ?? 'unknown');
      return { json: { ok: true, reason: 'Scripted.' } };
    }
    for (const message of body.messages.filter(({ role }) => role !== 'assistant'))
      this.seen.add(describeRequest({ model: body.model, messages: [message] }, headers).text);
    const call = this.#call;
    this.#call = undefined;
    return call ?? { say: 'Done.' };
  }
}

/** Runs a wired hook test: the real Claude Code with the plugin, against a model that is ours alone. */
export async function wireHook(program: Omit<Claude, 'credentials'>, request: TrialRequest): Promise<HostResult> {
  const { action, arm, workspace, isolation } = request;
  const expanded = <T>(value: T): T =>
    JSON.parse(JSON.stringify(value).replaceAll('{workspace}', () => JSON.stringify(workspace.root).slice(1, -1)));
  const call = action.call && expanded(action.call);
  const puppet = new Puppet(call);
  const model = await startScriptedModel((each) => puppet.respond(each));
  try {
    const { hostResult, observer } = await converse(
      { ...program, credentials: scriptedCredentials(model.url, program.callerEnv) },
      {
        ...request,
        action: { ...action, call, env: withoutRerouting(expanded(action.env)) },
        isolation: { ...isolation, variables: withoutRerouting(isolation.variables) },
      },
    );
    // That the plugin does not load is the finding here, not an obstacle to one.
    const dropped = observer.init?.plugins.every(({ name }) => name !== arm.plugin?.name);
    const seen = [...puppet.seen].join('\n');
    return {
      ...hostResult,
      failure: dropped ? null : (hostResult.failure ?? rejection(call, observer)),
      cost_usd: 0,
      tokens: 0,
      wiring: {
        refused: dropped ? (hostResult.failure?.message ?? null) : null,
        runs: hookRuns(observer.transcript).map(({ name, exit, stdout, stderr }) => ({ name, exit, stdout, stderr })),
        seen: seen ? request.keep(seen) : null,
        asked_model: [...puppet.askedBy],
      },
    };
  } finally {
    await model.close();
  }
}

export function withoutRerouting(env: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REROUTING.test(name)));
}

/** A call that Claude Code turns down as malformed never reaches a hook, and so says nothing about one. */
function rejection(call: WiredCall | undefined, { transcript }: Observer): Failure | null {
  const [made] = toolCalls(transcript);
  const said = made?.outcome !== 'ok' && /^<tool_use_error>(.*)<\/tool_use_error>/s.exec(made?.output ?? '')?.[1];
  if (!call || !said) return null;
  return failure('setup', `Claude Code rejected the ${call.tool} call before any hook saw it: ${excerpt(said, 300)}`);
}
