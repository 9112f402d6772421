import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isProbe } from '../../model/actions.ts';
import type { Conversation } from '../../model/case.ts';
import { pluginsOf, usesModel } from '../../model/experiment.ts';
import { findSkill, leadingCommand } from '../../model/plugin.ts';
import { hamperedBy } from '../../model/reason.ts';
import { toolCalls } from '../../model/transcript.ts';
import { type Failure, failure, type SkillUse, type Trial } from '../../model/trial.ts';
import { sumOrUnknown } from '../../stats/summary.ts';
import { copyFile } from '../../system/files.ts';
import { hashOf } from '../../system/hash.ts';
import { isFile } from '../../system/paths.ts';
import type { Env } from '../../system/process.ts';
import { optionValues } from '../../target/user-config.ts';
import { copyReadable, type Workspace } from '../../workspace/workspace.ts';
import type { SessionResult, TrialRequest } from '../host.ts';
import { startMocks } from '../mocks.ts';
import { denialsIn, escapesIn, openedIn } from '../reached.ts';
import { userMessages } from '../set-up.ts';
import { fileAccess } from '../tools.ts';
import { codeStartedAt, markPrompt } from './code-start.ts';
import { confine } from './confinement.ts';
import type { Claude } from './environment.ts';
import type { Init } from './events.ts';
import { Guard } from './guard.ts';
import { policyDenial, sandboxFailure } from './machine-faults.ts';
import type { Observer } from './observer.ts';
import { costOf, failureOf, hitTurnCap, tokensOf } from './outcome.ts';
import { hookFault } from './policy.ts';
import { armFault } from './preflight.ts';
import { asProbe, loadOrder } from './probe.ts';
import { projectIn } from './project.ts';
import { GIT_CORRECTION, keepGitSettings } from './sandbox-shell.ts';
import { realServersIn, serverDown, serverFault, serverLogIn } from './servers.ts';
import { runSession, type SessionFlags } from './session.ts';
import { agentsUsed, hooksRun, namesModel, skillsUsed } from './usage.ts';

/** Holds a case's conversation, probe or wired hook test with the real Claude Code. */
export async function converse(
  claude: Claude,
  request: TrialRequest,
  pluginCache?: string,
  onReply?: () => void,
): Promise<{ hostResult: SessionResult; observer: Observer }> {
  const { planned, action, arm, model, workspace, target, others, isolation } = request;
  const { folder, cwd } = workspace;
  const own = isolationEnv(workspace, isolation.isolateConfig, pluginCache);
  const env = { ...workspace.env, ...own, ...action.env, ...isolation.variables };
  const confinement = await confine(claude, request, env);
  const { policy, settings, sandbox } = confinement;
  const sandboxed = sandbox !== null;
  const [prompt, ...turns] = userMessages(request);
  const project = projectIn(cwd, arm, workspace.inPlace && !policy.isAlone);
  const guard = new Guard({ ...policy, loadsNewCode: project.loadsNewCode });
  const mocks = await startMocks(request, guard);
  const checkInit = (init: Init): Failure | null => initFault(init, request, sandboxed) ?? serverFault(init, request);

  const session = await runSession(
    { ...claude, command: confinement.command },
    {
      cwd,
      folder,
      model,
      prompt,
      nextMessage: (reply) => guard.interview.answerReply(reply) ?? turns.shift() ?? null,
      tools: planned.grants.offered,
      usualTools: planned.grants.usual,
      loadsProject: project.loads,
      writesTranscript: policy.isAlone,
      pluginServers: realServersIn(arm, action).length > 0,
      hosted: mocks.hosted,
      pluginDirs: loadOrder(action.kind, target, others).map(({ pluginDir }) => pluginDir),
      settings: { ...project.settings, ...settings, pluginConfigs: pluginConfigs(request) },
      flags: flagsFor(request, sandboxed),
      env: { ...confinement.env, ...env },
      guard,
      alreadyRead: fileToChange(action, cwd),
      timeoutMs: planned.settings.timeoutSeconds * 1000,
      signal: request.signal,
      checkPolicy(managed) {
        const fault = hookFault(managed, arm);
        return fault ? failure('setup', fault) : markPrompt(folder);
      },
      checkInit,
      onLine: request.onLine,
      onRateLimit: request.onRateLimit,
      onReply,
    },
  );

  if (sandbox) await keepGitSettings(sandbox.state, workspace);
  const { observer } = session;
  // Claude Code has written its log by the time it ends, so a fault can then quote a server's error.
  if (session.fault && observer.init) session.fault = checkInit(observer.init) ?? session.fault;
  const calls = toolCalls(observer.transcript);
  const builtIn = observer.init?.skills.filter((name) => !name.includes(':')) ?? [];
  const skills = skillsUsed(observer, arm.plugin, builtIn, model);
  const setback =
    sandboxFailure(calls, sandbox) ??
    project.fault ??
    policyDenial(session, request, guard, { ...confinement, deny: [...confinement.deny, ...project.deny] }) ??
    serverDown(observer.init?.mcp_servers ?? [], folder);
  const hostResult: SessionResult = {
    skills,
    agents: agentsUsed(observer, arm),
    failure: failureOf(session, model) ?? notLoaded(request, observer, skills),
    cost_usd: costOf(session),
    cold_cost_usd: sumOrUnknown([costOf(session), observer.borrowed.savedUsd]),
    tokens: tokensOf(session),
    turns: observer.turns,
    effort: usesModel(planned) && observer.init ? session.effort : undefined,
    ending: endingOf(guard, observer),
    question: guard.question,
    answers: guard.interview.given,
    hooks_run: hooksRun(observer.transcript),
    replies: guard.interview.turnEndings(observer.replies),
    denials: denialsIn(calls, sandbox && { ...sandbox, cwd }, guard.objections),
    ...hamperedBy(setback),
    escapes: escapesIn(calls, { ...policy, suitePaths: isolation.suitePaths, sandboxed }),
    opened: target ? openedIn(calls, target.root, cwd) : [],
    // Nothing marks the moment at which a server starts.
    codeFromMs: pluginsOf(arm).some(({ servers }) => servers.length > 0) ? undefined : codeStartedAt(folder, observer),
  };
  return { hostResult: isProbe(action.kind) ? asProbe(hostResult, calls) : await mocks.addTo(hostResult), observer };
}

function endingOf({ question, stopped }: Guard, { result }: Observer): Trial['ending'] {
  if (question !== null) return 'question';
  if (stopped) return 'stopped';
  return hitTurnCap(result) ? 'turn-cap' : 'completed';
}

/** A wired test's call may change a file that a real model would have read first. */
function fileToChange({ call }: Conversation, cwd: string): string | undefined {
  const access = call && fileAccess(call.tool, call.input, cwd);
  return access?.writes && isFile(access.path) ? access.path : undefined;
}

function flagsFor(
  { planned, arm, action, workspace: { folder, root } }: TrialRequest,
  sandboxed: boolean,
): SessionFlags {
  const addDir = copyReadable(planned.case.workspace, folder);
  // Claude Code writes beside the session that it resumes, so it gets a copy.
  const resume = action.historyFile && join(folder, 'history', basename(action.historyFile));
  if (action.historyFile && resume) copyFile(action.historyFile, resume);
  const correction = sandboxed ? GIT_CORRECTION : null;
  return {
    agent: arm.agent,
    maxTurns: action.maxTurns,
    appendSystemPrompt: [correction, action.appendSystemPrompt].filter(Boolean).join('\n\n'),
    appendSubagentSystemPrompt: correction,
    resume,
    // The sandbox's notice holds the session's id, so a new one would keep a repeat out of the prompt cache.
    sessionId: resume ? null : hashOf(root).replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12})/, '$1-$2-4$3-8$4-$5'),
    addDir,
    effort: planned.settings.effort,
    debugFile: realServersIn(arm, action).length > 0 ? serverLogIn(folder) : null,
  };
}

/** Claude Code knows a plugin that is loaded from a folder as `NAME@inline`. */
function pluginConfigs({ arm, isolation: { pluginOptions } }: TrialRequest): Record<string, unknown> {
  const all = pluginsOf(arm).map((each) => [`${each.name}@inline`, { options: optionValues(each, pluginOptions) }]);
  return Object.fromEntries(all);
}

/** Puts Claude Code's configuration and plugin cache in the workspace, where the runner's flags ask for that. */
function isolationEnv({ root }: Workspace, isolateConfig: boolean, pluginCache: string | undefined): Env {
  const plugins = join(root, 'plugins');
  if (pluginCache) {
    cpSync(pluginCache, plugins, { recursive: true });
    for (const file of ['installed_plugins.json', 'known_marketplaces.json']
      .map((name) => join(plugins, name))
      .filter(isFile)) {
      writeFileSync(file, readFileSync(file, 'utf8').replaceAll(pluginCache, plugins));
    }
  }
  return {
    ...(isolateConfig ? { CLAUDE_CONFIG_DIR: join(root, 'config') } : {}),
    ...(pluginCache ? { CLAUDE_CODE_PLUGIN_CACHE_DIR: plugins } : {}),
  };
}

function initFault(init: Init, { planned, arm, model }: TrialRequest, sandboxed: boolean): Failure | null {
  const fault = armFault(init, planned, arm);
  if (fault) return failure('not-loaded', fault);
  if (usesModel(planned) && init.model !== model && !namesModel(arm))
    return failure('model-changed', `Claude Code started with ${init.model} in place of ${model}.`);
  return sandboxed && init.sandbox_enabled === false
    ? failure('setup', 'Claude Code did not turn its sandbox on. Run `skill-lab doctor`.')
    : null;
}

/** A skill that was chosen and then kept from loading leaves the arm unaided, which is no measure of the skill. */
function notLoaded({ planned, arm }: TrialRequest, observer: Observer, skills: SkillUse[]): Failure | null {
  const { plugin } = arm;
  if (!plugin || !usesModel(planned) || skills.some(({ own, loaded }) => own && loaded)) return null;
  const command = leadingCommand(arm.prompt)?.name;
  if (command && findSkill(plugin, command) && observer.result?.num_turns) {
    return failure('not-loaded', `Claude Code sent /${command} on to the model without loading the skill.`);
  }
  const refused = toolCalls(observer.transcript).find(
    ({ name, input, outcome }) =>
      name === 'Skill' && (outcome === 'denied' || outcome === 'blocked') && findSkill(plugin, String(input.skill)),
  );
  return refused
    ? failure(
        'not-loaded',
        `${String(refused.input.skill)} was selected but not loaded: the Skill call was ${refused.outcome}.`,
      )
    : null;
}
