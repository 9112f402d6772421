import { leadingCommand } from '../../model/plugin.ts';
import { hamperedBy } from '../../model/reason.ts';
import { type ToolCall, toolCalls } from '../../model/transcript.ts';
import { type AgentUse, failure } from '../../model/trial.ts';
import { copyReadable } from '../../workspace/workspace.ts';
import type { SessionResult, TrialRequest } from '../host.ts';
import { mocksIn, startMocks } from '../mocks.ts';
import { denialsIn, escapesIn, openedIn } from '../reached.ts';
import { userMessages } from '../set-up.ts';
import { confine } from './confinement.ts';
import { readListing } from './events.ts';
import { Guard } from './guard.ts';
import type { Codex } from './home.ts';
import { failureOf } from './outcome.ts';
import { runSession } from './session.ts';
import { armFault, placeSkills, rootsOf, skillsUsed, userMessage } from './skills.ts';

const SANDBOX_ERROR = /^(?:bwrap|sandbox-exec): .*/;

/** Holds a case's conversation or probe with the real Codex. */
export async function converse(codex: Codex, request: TrialRequest): Promise<SessionResult> {
  const { planned, action, arm, model, workspace, target, others, isolation } = request;
  const { folder, cwd, root } = workspace;
  const copies = [target ?? [], others].flat();
  const skills = placeSkills(copies);
  const readable = copyReadable(planned.case.workspace, folder);
  const { policy, sandbox, hasShell, config, features, launcher } = await confine(codex, request, readable);
  const guard = new Guard(policy);
  const mocks = await startMocks(request, guard);
  const mockTools = mocksIn(arm, action).flatMap(({ id, tools }) => tools.map(({ name }) => `mcp__${id}__${name}`));
  const messages = userMessages(request);
  const instructions = [action.appendSystemPrompt, ...readable.map((path) => `You may also read the folder ${path}.`)];

  const session = await runSession(codex, {
    folder,
    cwd,
    model,
    effort: planned.settings.effort,
    config,
    features,
    launcher,
    shellEnv: { ...workspace.env, ...action.env, ...isolation.variables },
    setting: { cwd, hasShell, skills, pluginDirs: copies.map(({ pluginDir }) => pluginDir), mockTools },
    skillRoots: rootsOf(skills),
    thread: { developerInstructions: instructions.filter(Boolean).join('\n\n') || undefined },
    hosted: mocks.hosted,
    guard,
    maxTurns: action.maxTurns,
    checkSkills(list) {
      const fault = armFault(list, skills, planned, arm, [folder, root, cwd]);
      return fault ? failure('not-loaded', fault) : null;
    },
    nextMessage(reply) {
      const text = (reply !== null && guard.interview.answerReply(reply)) || messages.shift();
      return text === undefined ? null : userMessage(text, arm, skills);
    },
    timeoutMs: planned.settings.timeoutSeconds * 1000,
    signal: request.signal,
    onLine: request.onLine,
    onRateLimit: request.onRateLimit,
  });

  const { observer } = session;
  const calls = toolCalls(observer.transcript);
  const command = leadingCommand(arm.prompt)?.name;
  const unloaded =
    command && observer.invoked.length === 0 && `Codex sent /${command} on to the model without loading the skill.`;
  const broken =
    sandbox && calls.map(({ outcome, output }) => outcome === 'error' && SANDBOX_ERROR.exec(output)?.[0]).find(Boolean);
  const listed = readListing(observer.listing);
  const seen = sandbox ? calls.filter(({ role }) => role === 'write') : calls;
  const hostResult: SessionResult = {
    skills: skillsUsed(observer, arm.plugin),
    agents: agentsUsed(calls),
    ...(listed.length > 0 && listed.every(({ description }) => !description) ? { names_only: true } : {}),
    failure: failureOf(session) ?? (unloaded ? failure('not-loaded', unloaded) : null),
    cost_usd: session.exit.cause === 'unstarted' ? 0 : null,
    tokens: observer.tokens,
    turns: observer.responses,
    effort: session.effort,
    ending: session.ending ?? 'completed',
    answers: guard.interview.given,
    replies: guard.interview.turnEndings(observer.replies),
    denials: denialsIn(
      calls.filter(({ partOfCommand }) => !partOfCommand),
      sandbox,
      guard.objections,
    ),
    ...hamperedBy(broken ? { kind: 'sandbox-failed', host: 'codex', detail: broken } : null),
    escapes: escapesIn(seen, {
      ...policy,
      home: folder,
      suitePaths: isolation.suitePaths,
      sandboxed: sandbox !== null,
    }),
    opened: target ? openedIn(calls, target.root, cwd) : [],
    // Codex reads files, and skills too, by commands.
    ranCode: calls.some(({ role, outcome }) => (role === 'read' || role === 'skill') && outcome !== 'stopped'),
    codeFromMs: session.firstCallAtMs,
  };
  return mocks.addTo(hostResult);
}

function agentsUsed(calls: ToolCall[]): AgentUse[] {
  if (!calls.some(({ role, outcome }) => role === 'agent' && outcome === 'ok')) return [];
  const tools = [...new Set(calls.filter(({ agent }) => agent).map(({ name }) => name))];
  return [{ name: 'general-purpose', own: false, via: 'delegated', model: null, tools }];
}
