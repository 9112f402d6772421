import { join } from 'node:path';
import type { ModelReply, Question } from '../../llm/ask.ts';
import { isProbe } from '../../model/actions.ts';
import type { PlannedArm, PlannedCase } from '../../model/experiment.ts';
import { pluginsOf } from '../../model/experiment.ts';
import { findSkill } from '../../model/plugin.ts';
import type { Problem } from '../../model/problem.ts';
import type { Transcript } from '../../model/transcript.ts';
import type { Performed } from '../../model/trial.ts';
import { writeAtomic } from '../../system/files.ts';
import { relativePath } from '../../system/paths.ts';
import type { Connection, Host, TrialRequest } from '../host.ts';
/** What a fake trial does. A string is a reply and nothing else. */
export interface FakeTrial extends Performed {
  say?: string;
  /** A skill of the target to call first. */
  skill?: string;
  /** What a hook or a command showed the model, with no trace in the transcript. */
  shown?: string;
  /** Files to write, by their path from the working directory. */
  write?: Record<string, string>;
}

export interface FakeScript {
  trial(request: TrialRequest): FakeTrial | string | Promise<FakeTrial | string>;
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
      const { replay, ...performed } = act(await script.trial(request), request);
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
    whyStale: () => null,
    checks: (_, tools) => ({ 'Fake host': async () => version(), ...tools }),
    connect: async () => connection,
  };
}

function act(given: FakeTrial | string, { arm, action, workspace, onLine }: TrialRequest): Performed {
  const {
    say = '',
    skill: name,
    write = {},
    shown: _shown,
    ...rest
  }: FakeTrial = typeof given === 'string' ? { say: given } : given;
  const skill = arm.plugin && name ? findSkill(arm.plugin, name) : undefined;
  const loaded = skill !== undefined && !isProbe(action.kind);
  const call = { kind: 'tool' as const, id: '', output: '', outcome: 'ok' as const, blockedHosts: [], agent: null };
  const steps: Transcript = [{ kind: 'user', text: arm.prompt, agent: null }];
  if (skill) steps.push({ ...call, name: 'Skill', role: 'skill', input: { skill: name } });
  for (const [path, content] of Object.entries(write)) {
    writeAtomic(join(workspace.cwd, path), content);
    steps.push({ ...call, name: 'Write', role: 'write', path, input: { file_path: path, content } });
  }
  if (say) steps.push({ kind: 'assistant', text: say, agent: null });
  for (const step of steps) onLine(JSON.stringify(step));
  const opened = loaded && arm.plugin ? [relativePath(arm.plugin.root, skill.dir ?? skill.file)] : [];
  return {
    cost_usd: TRIAL_USD,
    turns: 1,
    replies: [say],
    skills: skill ? [{ name: skill.name, own: true, via: 'tool', loaded, position: 0 }] : [],
    opened,
    replay: { opened, folder: workspace.folder },
    ...rest,
  };
}
