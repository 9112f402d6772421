import * as z from 'zod';
import type { HostedServer } from '../../llm/mocks/serve.ts';
import { type Failure, failure } from '../../model/trial.ts';
import type { Exit } from '../../system/process.ts';
import { type AppServer, ServerError, startAppServer } from './app-server.ts';
import { openBridge } from './bridge.ts';
import { Dialogue, type DialogueSpec } from './dialogue.ts';
import { type Setting, type SkillList, skillListSchema } from './events.ts';
import { type Codex, type HomeSpec, prepareHome } from './home.ts';
import type { Observer } from './observer.ts';

const catalogueSchema = z.object({
  data: z.array(
    z.object({
      model: z.string(),
      defaultReasoningEffort: z.string(),
      supportedReasoningEfforts: z.array(z.object({ reasoningEffort: z.string() })),
    }),
  ),
});

export interface SessionSpec extends HomeSpec, DialogueSpec {
  /** Undefined for the one that Codex would choose. */
  model: string | undefined;
  /** Null for the model's default. Absent where it need not be learnt either. */
  effort?: string | null;
  /** Starts Codex, in place of its own program. */
  launcher?: string;
  setting: Setting;
  /** The folders of the skills to load. */
  skillRoots: string[];
  /** Further parameters of `thread/start`. */
  thread?: Record<string, unknown>;
  hosted?: Map<string, HostedServer>;
  /** Renews a subscription's token before anything else. */
  refreshLogin?: boolean;
  /** A fault found here ends the session before it is given its prompt. */
  checkSkills?(list: SkillList): Failure | null;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Session {
  observer: Observer;
  exit: Exit;
  /** What made us end it, or kept it from starting. */
  fault: Failure | null;
  /** How it ended; null if it was cut short. */
  ending: Dialogue['ending'];
  model: string | undefined;
  /** Null where Codex sends none. */
  effort?: string | null;
  skills: SkillList;
  timeoutMs: number;
  /** For how long before its time limit it had been silent. */
  silentMs: number;
  firstCallAtMs: number;
}

const anything = z.unknown();

/** Runs one Codex session to its end. Trials, preflights and the judge all go through here. */
export async function runSession(codex: Codex, spec: SessionSpec): Promise<Session> {
  const { cwd, timeoutMs, signal } = spec;
  const dialogue = new Dialogue(spec);
  using bridge = await openBridge(spec.folder, (input) => dialogue.onHook(input), spec.hosted ?? new Map());
  const env = prepareHome(codex, { ...spec, config: { ...spec.config, ...bridge.config } });
  const deadline = performance.now() + timeoutMs;
  const server = startAppServer(spec.launcher ?? codex.command, { cwd, env, timeoutMs, signal }, dialogue);
  const found: Pick<Session, 'model' | 'effort' | 'skills'> = { model: undefined, skills: { skills: [], errors: [] } };

  const hold = async (): Promise<Failure | null> => {
    const version = await introduce(server, codex, spec.refreshLogin);
    // npm updates Codex in place, so the file that a run began with may come to hold another release.
    if (version !== codex.version)
      return failure('model-changed', `Codex changed from ${codex.version} to ${version} during the run.`);
    await server.request('skills/extraRoots/set', { extraRoots: spec.skillRoots }, anything);
    found.skills = (await server.request('skills/list', { cwds: [cwd] }, skillListSchema)).data[0] ?? found.skills;
    const fault = spec.checkSkills?.(found.skills);
    if (fault) return fault;
    // Given a `cwd` here, Codex would trust it, and run the hooks and servers that a fixture's `.codex` names. Told to
    // distrust it, Codex would leave out its AGENTS.md too.
    const settings = { model: spec.model, ephemeral: true, experimentalRawEvents: true, ...spec.thread };
    const { thread, model, reasoningEffort } = await server.request(
      'thread/start',
      // The only hooks are ours.
      { ...settings, config: { bypass_hook_trust: true, model_reasoning_effort: spec.effort ?? undefined } },
      z.object({ thread: z.object({ id: z.string() }), model: z.string(), reasoningEffort: z.string().nullish() }),
    );
    found.model = model;
    if (spec.model && model !== spec.model)
      return failure('model-changed', `Codex started with ${model} in place of ${spec.model}.`);
    if (spec.effort !== undefined) {
      const { data } = await server.request('model/list', { includeHidden: true }, catalogueSchema);
      const known = data.find((each) => each.model === model);
      const levels = known?.supportedReasoningEfforts.map((each) => each.reasoningEffort) ?? [];
      found.effort = reasoningEffort ?? known?.defaultReasoningEffort ?? null;
      // Codex would send it all the same.
      if (spec.effort && levels.length > 0 && !levels.includes(spec.effort))
        return failure('setup', `${model} has no effort ${spec.effort}. Give --effort one of: ${levels.join(', ')}.`);
    }
    await dialogue.hold(server, { ...spec.setting, threadId: thread.id }, found.skills);
    return null;
  };
  const fault = await hold()
    .catch((error) => {
      if (!(error instanceof ServerError)) throw error;
      return error.message ? failure('setup', `Codex could not start the session: ${error.message}`) : null;
    })
    .finally(server.close);
  const exit = await server.exited;
  const { observer, ending, lastStepAt, firstCallAtMs } = dialogue;
  return { ...found, observer, exit, fault, ending, timeoutMs, firstCallAtMs, silentMs: deadline - lastStepAt };
}

/** Logs in, and gives Codex's version. */
async function introduce(
  server: AppServer,
  { credentials: { apiKey } }: Codex,
  refreshLogin = false,
): Promise<string | undefined> {
  const { userAgent } = await server.request(
    'initialize',
    { clientInfo: { name: 'skill-lab', version: '1' }, capabilities: { experimentalApi: true } },
    z.object({ userAgent: z.string() }),
  );
  server.notify('initialized');
  // The key is kept in Codex's memory, and so is in no file or environment that a trial could read.
  if (apiKey) await server.request('account/login/start', { type: 'apiKey', apiKey }, anything);
  // This also looks up the account, which may fail once the token is renewed. A bad login shows in the first trial.
  if (refreshLogin) await server.request('account/read', { refreshToken: true }, anything).catch(() => {});
  return /\/(\S+)/.exec(userAgent)?.[1];
}
