// The library. Each function does what its command does, and gives what `--json` prints. index.d.ts has its public types.

import { setMaxListeners } from 'node:events';
import * as z from 'zod';
import { compareStored } from './commands/compare.ts';
import { evaluationOf } from './commands/evaluate.ts';
import { validateRequest } from './commands/validate.ts';
import type { RunEvent } from './engine/task.ts';
import type { Caller } from './model/caller.ts';
import type { LabEvent } from './model/event.ts';
import type { Progress } from './model/manifest.ts';
import { libraryKeys, optionsFrom, schemaFor } from './model/option-schema.ts';
import { refuse, UserError } from './model/problem.ts';
import type { Request } from './model/request.ts';
import { renderOwnCode } from './report/plan.ts';
import type { CommandContext } from './runs/context.ts';
import type { hostFor } from './runs/hosts.ts';
import { writeGroupCopies } from './runs/models/stored.ts';
import { writeCopies } from './runs/outputs.ts';
import { trialResult } from './score/trial-result.ts';
import { Store } from './store/store.ts';
import { asCaller, currentCaller } from './system/caller.ts';
import { checked, isRecord } from './system/documents.ts';
import { isDirectory, realPath } from './system/paths.ts';
import { redacted } from './system/redaction.ts';
import { currentRedactor } from './system/redactor.ts';
import { resolveRequest } from './target/project-file.ts';

const callSchema = z.object({
  paths: z.array(z.string()).optional(),
  cwd: z.string().optional(),
  signal: z.instanceof(AbortSignal).optional(),
  onEvent: z.custom<(event: LabEvent) => void>((value) => typeof value === 'function', 'Give a function').optional(),
  /** The flag `--env`, for a call whose `env` is its environment. */
  passEnv: z.array(z.string()).optional(),
});
type Call = z.infer<typeof callSchema>;

/** What a program would get by parsing the command's output. */
function plain<T>(value: T): T {
  return JSON.parse(JSON.stringify(redacted(value)));
}

async function call<T>(
  command: string,
  given: unknown,
  work: (request: Request, call: Call) => Promise<T>,
): Promise<T> {
  if (!isRecord(given))
    refuse('USAGE', null, `${command} takes an object of options.`, 'Give paths as { paths: […] }.');
  const environment = isRecord(given.env) ? ({ ...given.env } as Caller['env']) : undefined;
  const { env: _, ...others } = given;
  const keys = libraryKeys(command);
  const schema = schemaFor(keys).extend(callSchema.shape);
  const document = { file: `the options of ${command}`, value: environment ? others : given, lineOf: () => 0 };
  const values = withoutPlace(() => checked(schema, document, [], Object.keys(schema.shape)));
  const own = values as Call;
  const cwd = realPath(own.cwd ?? '.');
  if (!isDirectory(cwd)) refuse('PATH_MISSING', { file: cwd }, 'There is no such folder.', 'Correct `cwd`.');
  return asCaller({ cwd, env: environment ?? currentCaller().env }, async () => {
    try {
      own.signal?.throwIfAborted();
      const options = optionsFrom(values, keys);
      const env = own.passEnv ? [...(options.env ?? []), ...own.passEnv] : options.env;
      return plain(await work(resolveRequest(command, { ...options, env, paths: own.paths }), own));
    } catch (error) {
      throw error instanceof UserError ? new UserError(...plain(error.problems)) : error;
    }
  });
}

/** The options of a call stand in no file. */
function withoutPlace<T>(check: () => T): T {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(...error.problems.map((each) => ({ ...each, file: null, line: null })));
  }
}

function toLabEvent(event: RunEvent, { done, total, known_cost_usd }: Progress): LabEvent | null {
  if (event.type === 'queued') return null;
  const shared = { label: event.label, done, total, known_cost_usd };
  if (event.type === 'started') return { type: 'started', ...shared };
  if (event.type === 'retrying') return { type: 'retrying', ...shared, message: event.failure.message };
  const { planned, arm, graded } = event;
  const { score } = trialResult(graded, planned, arm);
  return { type: 'finished', ...shared, case_id: planned.case.id, arm: arm.name, score, reused: graded.reused };
}

async function evaluate(request: Request, { signal, onEvent }: Call, hosts: typeof hostFor): Promise<unknown> {
  const { options } = request;
  // A listener that throws stops the run as an interruption does, so that what was paid for is kept.
  const failed = new AbortController();
  const emit = (event: LabEvent | null): void => {
    try {
      if (event && !failed.signal.aborted) onEvent?.(plain(event));
    } catch (error) {
      failed.abort(error);
    }
  };
  const context: CommandContext = {
    ...currentCaller(),
    store: new Store(options.store),
    trustPlugin: options.trustPlugin,
    signal: AbortSignal.any([failed.signal, ...(signal ? [signal] : [])]),
    listener: {
      onPlan: (plan) => emit({ type: 'plan', plan }),
      onEvent: (event, progress) => emit(onEvent ? toLabEvent(event, progress) : null),
      confirmTrust: async (ownCode) =>
        refuse(
          'UNTRUSTED',
          null,
          `Nothing was run.\n${currentRedactor().message(renderOwnCode(ownCode))}\n`,
          'If you would run it yourself, pass `trustPlugin: true`. The answer is remembered.',
        ),
    },
    hostFor: (run, pluginCache) => hosts(run, currentCaller().env, pluginCache),
  };
  setMaxListeners(0, context.signal);
  const evaluation = evaluationOf(request, context.store);
  if (options.dryRun) return evaluation.plan(context);
  const finished = await evaluation.run(context).catch((error) => {
    context.signal.throwIfAborted();
    throw error;
  });
  failed.signal.throwIfAborted();
  await ('result' in finished ? writeGroupCopies(options, finished) : writeCopies(options, finished));
  return 'result' in finished ? finished.result : finished.scorecard;
}

type Library = Record<'evaluate' | 'validate' | 'compare', (options?: unknown) => Promise<unknown>>;

/** The library on these hosts. A test gives it a fake one. */
export function libraryOn(hosts: typeof hostFor): Library {
  return {
    evaluate: (options = {}) => call('evaluate', options, (request, own) => evaluate(request, own, hosts)),
    validate: (options = {}) => call('validate', options, validateRequest),
    compare: (options = {}) => call('compare', options, async (request) => compareStored(request).result),
  };
}
