import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection, Host, SessionResult, TrialRequest } from '../../lib/hosts/host.ts';
import { denialsIn, openedIn } from '../../lib/hosts/reached.ts';
import { STREAM_READERS } from '../../lib/hosts/streams.ts';
import type { ModelReply, Question } from '../../lib/llm/ask.ts';
import { isProbe } from '../../lib/model/actions.ts';
import type { PlannedArm, PlannedCase } from '../../lib/model/experiment.ts';
import { pluginsOf } from '../../lib/model/experiment.ts';
import { findSkill, type Plugin } from '../../lib/model/plugin.ts';
import type { Problem } from '../../lib/model/problem.ts';
import type { ToolCall, Transcript } from '../../lib/model/transcript.ts';
import { toolCalls } from '../../lib/model/transcript.ts';
import type { HostResult } from '../../lib/model/trial.ts';
import { failure } from '../../lib/model/trial.ts';
import { writeAtomic } from '../../lib/system/files.ts';
import { isFile, isWithin, relativePath } from '../../lib/system/paths.ts';
import { readDefinition } from '../../lib/target/header.ts';

/** What a fake trial does. A string is a reply and nothing else. */
export interface FakeTrial extends SessionResult {
  say?: string;
  /** A skill of the target to call first. */
  skill?: string;
  via?: 'tool' | 'slash';
  /** Calls that it has already made, with `callTool`. */
  calls?: ToolCall[];
  /** Files to write, by their path from the working directory. */
  write?: Record<string, string>;
  /** Files to read. What it finds is added to its reply. */
  read?: string[];
}

export interface FakeScript {
  /** Called for the prompt, which is turn 0, and for each further turn. */
  trial(request: TrialRequest, turn: number): FakeTrial | string | Promise<FakeTrial | string>;
  ask?(question: Question): ModelReply | Promise<ModelReply>;
  checkLoads?(planned: PlannedCase, arm: PlannedArm): string | null;
  /** False for a machine on which the recorder fails its test. */
  recordsReads?: boolean;
  version?: string;
  /** The full id that every alias has. */
  modelId?: string;
  /** Gives the full id of each alias. */
  fullId?(model: string): string;
  sandboxProblem?: Problem;
}

const TRIAL_USD = 0.01;

// Its stream is its transcript, with one step on each line.
STREAM_READERS.fake = async (lines) => {
  const transcript: Transcript = [];
  for await (const line of lines) transcript.push(JSON.parse(line));
  return { transcript, pluginDirs: [], dataDirs: [] };
};

/** A host that starts no program, for the engine's tests. The script may be changed between runs. */
export function fakeHost(script: FakeScript): Host {
  const version = (): string => script.version ?? '1.0.0';
  const fullId = (model: string): string =>
    script.fullId?.(model) ?? (model.startsWith('fake-') ? model : (script.modelId ?? `fake-${model}`));
  const connection: Connection = {
    identify: async (model) => ({ version: version(), model: fullId(model) }),
    version: async () => version(),
    checkLoads: async (planned, arm) => script.checkLoads?.(planned, arm) ?? null,
    listing: async ({ arm }) => listingOf(arm),
    presented: async ({ copies }) =>
      JSON.stringify(copies.map(({ plugin, root }) => plugin.skills.map(({ file }) => start(plugin, root, file)))),
    recordsReads: async () => script.recordsReads ?? true,
    run: (request) => converse(script, request),
    ask: async (question) => script.ask?.(question) ?? { value: undefined, failure: null, costUsd: 0 },
    warnings: () => [],
    close: async () => {},
  };
  return {
    id: 'fake',
    workspaceFolders: [],
    account: () => ({ payer: 'nobody', endpoint: 'fake', secrets: {}, privatePaths: [] }),
    guessModel: fullId,
    guessVersion: version,
    sandboxProblem: async () => script.sandboxProblem ?? null,
    checks: (_, tools) => ({ 'Fake host': async () => version(), ...tools }),
    connect: async () => connection,
  };
}

/** Opens a skill as a host does when it starts, and gives what it lists of it. */
function start(plugin: Plugin, root: string, file: string): unknown {
  return readDefinition(join(root, relativePath(plugin.root, file))).fields.description;
}

export function listingOf(arm: PlannedArm): Record<string, string> {
  return Object.fromEntries(
    pluginsOf(arm).flatMap((plugin) =>
      plugin.skills.map((skill) => [`${plugin.name}:${skill.name}`, skill.description ?? '']),
    ),
  );
}

/** Holds each turn, until one fails, the time is up or the run is interrupted. */
async function converse(script: FakeScript, request: TrialRequest): Promise<HostResult> {
  const { arm, planned, signal } = request;
  for (const { file } of request.target?.plugin.skills ?? []) start(request.target.plugin, request.target.root, file);
  const over = new AbortController();
  const cutShort = sleep(planned.settings.timeoutSeconds * 1000, null, {
    signal: AbortSignal.any([signal, over.signal]),
  }).then(
    (): FakeTrial => ({ failure: { ...failure('timeout', 'It was still waiting for the model.'), outage: true } }),
    (): FakeTrial => ({ failure: failure('not-run', 'The run was interrupted.') }),
  );
  let hostResult: HostResult = {};
  try {
    for (const [turn, prompt] of [arm.prompt, ...arm.turns].entries()) {
      const next = act(await Promise.race([script.trial(request, turn), cutShort]), {
        ...request,
        arm: { ...arm, prompt },
      });
      const [replies, skills] = [
        [hostResult.replies, next.replies],
        [hostResult.skills, next.skills],
      ];
      hostResult = {
        ...next,
        replies: replies.flatMap((each) => each ?? []),
        skills: skills.flatMap((each) => each ?? []),
      };
      if (hostResult.failure) break;
    }
  } finally {
    over.abort();
  }
  return hostResult;
}

/** Carries out a Skill, Read or Write call. Any other tool is denied. */
export function callTool(
  name: string,
  input: Record<string, string>,
  { workspace, isolation }: TrialRequest,
): ToolCall {
  const call = { kind: 'tool' as const, id: '', name, input, output: '', blockedHosts: [], agent: null };
  if (name === 'Skill') return { ...call, role: 'skill', outcome: 'ok' };
  if (name !== 'Read' && name !== 'Write') return { ...call, role: 'other', outcome: 'denied' };
  const path = input.file_path;
  const file = resolve(workspace.cwd, path);
  const isOwn = isWithin(workspace.root, file) || isWithin(workspace.cwd, file);
  if (name === 'Write') {
    if (isOwn) writeAtomic(file, input.content);
    return { ...call, role: 'write', path, outcome: isOwn ? 'ok' : 'denied' };
  }
  const isHidden = !isOwn && !isWithin(workspace.folder, file) && isolation.hidden.some((each) => isWithin(each, file));
  const outcome = isHidden ? 'denied' : isFile(file) ? 'ok' : 'error';
  return { ...call, role: 'read', path, outcome, output: outcome === 'ok' ? readFileSync(file, 'utf8') : '' };
}

function act(given: FakeTrial | string, request: TrialRequest): HostResult {
  const { arm, action, onLine } = request;
  const {
    say = '',
    skill: name,
    via = 'tool',
    calls = [],
    write = {},
    read = [],
    ...rest
  }: FakeTrial = typeof given === 'string' ? { say: given } : given;
  const skill = arm.plugin && name ? findSkill(arm.plugin, name) : undefined;
  const loaded = skill !== undefined && !isProbe(action.kind);
  const steps: Transcript = [{ kind: 'user', text: arm.prompt, agent: null }];
  if (skill && via === 'tool') steps.push(callTool('Skill', { skill: name }, request));
  steps.push(...calls);
  for (const [file_path, content] of Object.entries(write))
    steps.push(callTool('Write', { file_path, content }, request));
  const reads = read.map((file_path) => callTool('Read', { file_path }, request));
  steps.push(...reads);
  const reply = [say, ...reads.map(({ output }) => output)].filter(Boolean).join('\n');
  if (reply) steps.push({ kind: 'assistant', text: reply, agent: null });
  for (const step of steps) onLine(JSON.stringify(step));
  return {
    cost_usd: TRIAL_USD,
    cold_cost_usd: rest.cost_usd === undefined ? TRIAL_USD : rest.cost_usd,
    turns: 1,
    replies: [reply],
    denials: denialsIn(toolCalls(steps), null, new Map()),
    skills: skill ? [{ name: skill.name, own: true, via, loaded, position: 0 }] : [],
    opened: request.target ? openedIn(toolCalls(steps), request.target.root, request.workspace.cwd) : [],
    ...rest,
  };
}
