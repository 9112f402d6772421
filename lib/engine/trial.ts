import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { KeyedArm } from '../cache/keyed-case.ts';
import type { Lookup } from '../cache/lookup.ts';
import { isOutput } from '../grade/evidence.ts';
import { namedIn } from '../grade/mentions.ts';
import type { Connection, Host, SessionResult } from '../hosts/host.ts';
import { readStream } from '../hosts/streams.ts';
import { awaitedQuestion } from '../llm/plain-questions.ts';
import { ACTIONS, isHookTest, needsModel } from '../model/actions.ts';
import type { WorkspaceSpec } from '../model/case.ts';
import { type Isolation, pluginsOf } from '../model/experiment.ts';
import { unlessUsual } from '../model/host.ts';
import type { RunOptions } from '../model/options.ts';
import type { Plugin } from '../model/plugin.ts';
import { UserError } from '../model/problem.ts';
import { failure, type HostResult, type StoredFile, type TrialRecord } from '../model/trial.ts';
import { runsOwnCode } from '../plan/own-code.ts';
import type { Pool } from '../store/pool.ts';
import { cached } from '../system/cached.ts';
import { discardTree } from '../system/files.ts';
import { statOf } from '../system/paths.ts';
import { optionVariables } from '../target/user-config.ts';
import { capture, captureOutside, listOutside, withChanges } from '../workspace/capture.ts';
import { plainEnvironment } from '../workspace/environment.ts';
import { callHook, hookEnvironment } from '../workspace/hook-call.ts';
import { Packages } from '../workspace/packages.ts';
import { type Opens, recordOpens } from '../workspace/reads.ts';
import type { Scratch } from '../workspace/scratch.ts';
import { type Installed, install } from '../workspace/stage.ts';
import { describeStaged } from '../workspace/staged-workspace.ts';
import { fillWorkspace, newWorkspace, type Placement, type Workspace } from '../workspace/workspace.ts';
import { dependenciesOf, type Seen } from './dependencies.ts';
import type { Observations } from './observations.ts';
import type { LabResources } from './resources.ts';
import type { Task } from './task.ts';

export interface TrialContext extends Pick<LabResources, 'callerEnv' | 'staged' | 'signal'> {
  runId: string;
  host: Host;
  connection: Pick<Connection, 'run' | 'ask'>;
  pool: Pool;
  scratch: Scratch;
  isolation: Isolation;
  placement: Placement & Pick<RunOptions, 'timeoutSeconds'>;
  /** A rehearsal costs nothing, whatever the host reckons. */
  scripted: boolean;
  lookup: Lookup;
  observations: Pick<Observations, 'recordsReads'>;
}

/** The emptied workspaces of an arm's earlier trials. A trial at the same paths sends the same request, which the API has cached. */
const vacated = new WeakMap<KeyedArm, Workspace[]>();

/** Whether all that a case runs, in any arm, is held by the sandbox. The user's own project may hold any code. */
function isConfined({ testCase: { planned } }: Task, { isolation, placement }: TrialContext): boolean {
  return isolation.sandbox && !placement.projectDir && !runsOwnCode(planned.case, planned.arms.flatMap(pluginsOf));
}

/** Code that runs outside the sandbox could keep state under a path's name, so its paths are never used again. */
function vacate(workspace: Workspace, task: Task, context: TrialContext): void {
  discardTree(workspace.folder);
  if (context.placement.keepWorkspace) return;
  const own = [workspace.folder, workspace.root, `${workspace.folder}.work`];
  own.forEach(discardTree);
  if (isConfined(task, context) && !own.some(statOf)) cached(vacated, task.keyed, () => []).push(workspace);
}

/** Makes one attempt at a trial: a fresh workspace, the case's action, and all that it left behind. */
export async function attemptTrial(task: Task, context: TrialContext, onRateLimit: () => void): Promise<TrialRecord> {
  const { host, pool, scratch, placement, callerEnv, signal } = context;
  const { action, workspace: spec } = task.testCase.planned.case;
  const { plugin } = task.keyed.arm;
  const workspace = vacated.get(task.keyed)?.pop() ?? newWorkspace(spec, placement, scratch);
  const startedAt = new Date();
  let hostResult: HostResult;
  let files: StoredFile[] = [];
  let durationMs = 0;
  let staged: TrialRecord['staged'];
  let seen: Omit<Seen, 'transcript' | 'startUp'> = { opens: null };
  try {
    mkdirSync(workspace.folder, { recursive: true });
    const env = isHookTest(action.kind)
      ? hookEnvironment(callerEnv, workspace, ACTIONS[action.kind].runsIn === 'shell')
      : plainEnvironment(callerEnv, workspace.folder);
    await fillWorkspace(workspace, spec, scratch, { env, signal, timeoutSeconds: placement.timeoutSeconds });
    const before = capture(workspace, pool, host.workspaceFolders);
    if (spec.setup && needsModel(action.kind) && !workspace.inPlace) staged = await describeStaged(workspace);
    const outsideBefore = listOutside(workspace);
    const start = performance.now();
    const session = await perform(task, workspace, context, onRateLimit);
    const { opens = null, ranCode, codeFromMs, waitedMs = 0, ...found } = session;
    [hostResult, seen] = [found, { opens, ranCode, codeFromMs }];
    durationMs = Math.round(performance.now() - start - waitedMs);
    files = withChanges(before, capture(workspace, pool, host.workspaceFolders));
    if (needsModel(action.kind)) {
      const { stream = null } = hostResult;
      const readNames = async () =>
        namedIn((await readStream({ host: unlessUsual(host.id), stream }, pool)).transcript);
      hostResult = { ...hostResult, outside_files: await captureOutside(workspace, outsideBefore, pool, readNames) };
      if (!hostResult.outside_files) hostResult = { ...hostResult, ...waitingOn(hostResult, files, spec) };
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    hostResult = { failure: failure(signal.aborted ? 'not-run' : 'setup', error.message) };
  } finally {
    vacate(workspace, task, context);
  }
  const record: TrialRecord = {
    format_version: 1,
    host: unlessUsual(host.id),
    run_id: context.runId,
    repeat: task.repeat,
    started_at: startedAt.toISOString(),
    duration_ms: durationMs,
    cost_usd: 0,
    tokens: 0,
    turns: 0,
    failure: null,
    ending: 'completed',
    question: null,
    answers: [],
    replies: [],
    skills: [],
    agents: [],
    denials: [],
    escapes: [],
    hook: null,
    hooks_run: [],
    stream: null,
    workspace: workspace.root,
    cwd: workspace.cwdName,
    files,
    snapshot: plugin && context.lookup.snapshotOf(plugin).id,
    opened: [],
    staged,
    ...hostResult,
    ...(context.scripted ? { cost_usd: 0, cold_cost_usd: 0 } : {}),
  };
  const startUp = record.stream && (await task.keyed.startUp());
  if (!plugin || !startUp) return record;
  const [{ planned }, { arm }] = [task.testCase, task.keyed];
  const { transcript } = await readStream(record, pool);
  const opens = (await context.observations.recordsReads(planned, arm)) ? seen.opens : null;
  const all = { ...seen, opens, transcript, startUp };
  return { ...record, dependencies: dependenciesOf(record, planned, { ...arm, plugin }, all, context.lookup) };
}

async function perform(
  task: Task,
  workspace: Workspace,
  context: TrialContext,
  onRateLimit: () => void,
): Promise<SessionResult & { opens?: Opens | null }> {
  const { planned, model, judgeModel } = task.testCase;
  const { arm } = task.keyed;
  const { action } = planned.case;
  const { timeoutSeconds } = planned.settings;
  const { connection, isolation, pool, callerEnv, signal } = context;
  if (action.kind === 'hook-call') {
    const variables = {
      ...(arm.plugin && optionVariables(arm.plugin, isolation.pluginOptions)),
      ...isolation.variables,
    };
    return callHook(action, workspace, { callerEnv, variables, timeoutSeconds, signal });
  }
  const stream = pool.openStream(join(context.scratch.root, `${basename(workspace.folder)}.jsonl`));
  const confined = isConfined(task, context);
  using packages = new Packages(context.scratch, isolation, confined);
  const copyOf = (plugin: Plugin) => install(context.staged(plugin), workspace.folder, confined);
  const provide = (copy: Installed) => packages.provide(copy, workspace.folder);
  const target = arm.plugin && copyOf(arm.plugin);
  using recording = target && recordOpens(target.root);
  const hostResult = await connection.run({
    planned,
    action,
    arm,
    model: model ?? planned.settings.model,
    workspace,
    target: target && (await provide(target)),
    others: await Promise.all(arm.others.map((other) => provide(copyOf(other)))),
    isolation: { ...isolation, hidden: [...isolation.hidden, context.scratch.root] },
    async askForMock(question) {
      const reply = await connection.ask(
        { ...question, model: judgeModel ?? '', timeoutMs: timeoutSeconds * 1000 },
        onRateLimit,
      );
      return context.scripted ? { ...reply, costUsd: 0 } : reply;
    },
    onLine: stream.add,
    keep: (text) => pool.putObject(text),
    onRateLimit,
    signal,
  });
  return { ...hostResult, stream: stream.close(), opens: recording?.stop() };
}

/** A trial that changed no file, and whose last reply is only a new question, was waiting for an answer. This decides no score. */
function waitingOn({ ending, replies, answers }: HostResult, files: StoredFile[], spec: WorkspaceSpec): HostResult {
  if (ending !== 'completed' || files.some((file) => isOutput(file, spec))) return {};
  const question = awaitedQuestion(replies?.at(-1) ?? '', answers ?? []);
  return question ? { ending: 'question', question } : {};
}
