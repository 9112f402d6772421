import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelReply, Question } from '../../llm/ask.ts';
import { isProbe } from '../../model/actions.ts';
import type { PlannedArm, PlannedCase } from '../../model/experiment.ts';
import { pluginsOf } from '../../model/experiment.ts';
import { findSkill } from '../../model/plugin.ts';
import type { Problem } from '../../model/problem.ts';
import type { Transcript } from '../../model/transcript.ts';
import { toolCalls } from '../../model/transcript.ts';
import type { Performed } from '../../model/trial.ts';
import { failure } from '../../model/trial.ts';
import { writeAtomic } from '../../system/files.ts';
import { isWithin, relativePath } from '../../system/paths.ts';
import type { Connection, Host, TrialRequest } from '../host.ts';
import { denialsIn } from '../reached.ts';
/** What a fake trial does. A string is a reply and nothing else. */
export interface FakeTrial extends Performed {
  say?: string;
  /** A skill of the target to call first. */
  skill?: string;
  /** What a hook or a command showed the model, with no trace in the transcript. */
  shown?: string;
  /** Files to write, by their path from the working directory. */
  write?: Record<string, string>;
  /** Files to read. What it finds is added to its reply. */
  read?: string[];
}

export interface FakeScript {
  /** Called for the prompt, which is turn 0, and for each further turn. */
  trial(request: TrialRequest, turn: number): FakeTrial | string | Promise<FakeTrial | string>;
  ask?(question: Question): ModelReply | Promise<ModelReply>;
  prove?(planned: PlannedCase, arm: PlannedArm): string | null;
  /** Acts a stored trial out again. Without it no trial can be replayed. */
  replay?(request: TrialRequest, stream: string[]): FakeTrial | string | Promise<FakeTrial | string>;
  version?: string;
  /** The full id that every alias has. */
  modelId?: string;
  sandboxProblem?: Problem;
}

const TRIAL_USD = 0.01;

/** A host that starts no program, for the engine's tests. The script may be changed between runs. */
export function fakeHost(script: FakeScript): Host {
  const version = (): string => script.version ?? '1.0.0';
  const fullId = (model: string): string => (model.startsWith('fake-') ? model : (script.modelId ?? `fake-${model}`));
  const connection: Connection = {
    identify: async (model) => ({ version: version(), model: fullId(model) }),
    version: async () => version(),
    prove: async (planned, arm) => script.prove?.(planned, arm) ?? null,
    listing: async ({ arm }) =>
      Object.fromEntries(
        pluginsOf(arm).flatMap((plugin) =>
          plugin.skills.map((skill) => [`${plugin.name}:${skill.name}`, skill.description ?? '']),
        ),
      ),
    async run(request) {
      const { replay, ...performed } = await converse(script, request);
      return script.replay ? { ...performed, replay } : performed;
    },
    async replay(request, stream) {
      const given = (await script.replay?.(request, stream)) ?? '';
      return {
        performed: act(given, request),
        requests: [typeof given === 'string' ? '' : (given.shown ?? '')],
        withoutIds: (text) => text,
      };
    },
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

/** Holds each turn, until one fails, the time is up or the run is interrupted. */
async function converse(script: FakeScript, request: TrialRequest): Promise<Performed> {
  const { arm, planned, signal } = request;
  const over = new AbortController();
  const cutShort = sleep(planned.settings.timeoutSeconds * 1000, null, {
    signal: AbortSignal.any([signal, over.signal]),
  }).then(
    (): FakeTrial => ({ failure: { ...failure('timeout', 'It was still waiting for the model.'), outage: true } }),
    (): FakeTrial => ({ failure: failure('not-run', 'The run was interrupted.') }),
  );
  let performed: Performed = {};
  try {
    for (const [turn, prompt] of [arm.prompt, ...arm.turns].entries()) {
      const next = act(await Promise.race([script.trial(request, turn), cutShort]), {
        ...request,
        arm: { ...arm, prompt },
      });
      const [replies, skills] = [
        [performed.replies, next.replies],
        [performed.skills, next.skills],
      ];
      performed = {
        ...next,
        replies: replies.flatMap((each) => each ?? []),
        skills: skills.flatMap((each) => each ?? []),
      };
      if (performed.failure) break;
    }
  } finally {
    over.abort();
  }
  return performed;
}

function act(given: FakeTrial | string, { arm, action, workspace, isolation, onLine }: TrialRequest): Performed {
  const {
    say = '',
    skill: name,
    write = {},
    read = [],
    shown: _shown,
    ...rest
  }: FakeTrial = typeof given === 'string' ? { say: given } : given;
  const skill = arm.plugin && name ? findSkill(arm.plugin, name) : undefined;
  const loaded = skill !== undefined && !isProbe(action.kind);
  const call = { kind: 'tool' as const, id: '', output: '', outcome: 'ok' as const, blockedHosts: [], agent: null };
  const steps: Transcript = [{ kind: 'user', text: arm.prompt, agent: null }];
  if (skill) steps.push({ ...call, name: 'Skill', role: 'skill', input: { skill: name } });
  for (const [path, content] of Object.entries(write)) {
    const outcome =
      isWithin(workspace.root, resolve(workspace.cwd, path)) || isWithin(workspace.cwd, resolve(workspace.cwd, path))
        ? 'ok'
        : 'denied';
    if (outcome === 'ok') writeAtomic(resolve(workspace.cwd, path), content);
    steps.push({ ...call, name: 'Write', role: 'write', path, input: { file_path: path, content }, outcome });
  }
  const isHidden = (path: string): boolean =>
    !isWithin(workspace.root, path) && isolation.hidden.some((each) => isWithin(each, path));
  const found = read.map((path) => {
    const file = resolve(workspace.cwd, path);
    const output = isHidden(file) ? '' : readFileSync(file, 'utf8');
    steps.push({
      ...call,
      name: 'Read',
      role: 'read',
      path,
      input: { file_path: path },
      output,
      outcome: isHidden(file) ? 'denied' : 'ok',
    });
    return output;
  });
  const reply = [say, ...found].filter(Boolean).join('\n');
  if (reply) steps.push({ kind: 'assistant', text: reply, agent: null });
  for (const step of steps) onLine(JSON.stringify(step));
  const opened = loaded && arm.plugin ? [relativePath(arm.plugin.root, skill.dir ?? skill.file)] : [];
  return {
    cost_usd: TRIAL_USD,
    turns: 1,
    replies: [reply],
    denials: denialsIn(toolCalls(steps), null),
    skills: skill ? [{ name: skill.name, own: true, via: 'tool', loaded, position: 0 }] : [],
    opened,
    replay: { opened, folder: workspace.folder },
    ...rest,
  };
}
