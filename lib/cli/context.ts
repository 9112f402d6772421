import { AsyncResource } from 'node:async_hooks';
import { constants } from 'node:os';
import { createInterface } from 'node:readline/promises';
import type { Host } from '../hosts/host.ts';
import type { DryRun } from '../model/dry-run.ts';
import type { RunOptions } from '../model/options.ts';
import { renderForecast, renderOwnCode } from '../report/plan.ts';
import type { CommandContext } from '../runs/context.ts';
import { hostFor } from '../runs/hosts.ts';
import { Store } from '../store/store.ts';
import { currentCaller } from '../system/caller.ts';
import { invocation } from './invocation.ts';
import { tell, terminalOf } from './output.ts';
import { ProgressView } from './progress.ts';

export interface ContextFlags {
  store?: string;
  trustPlugin?: boolean;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function chosenHost(options: Partial<RunOptions>, pluginCache?: string): Host {
  return (invocation().hostFor ?? hostFor)(options, currentCaller().env, pluginCache);
}

/** For a command that starts nothing, and so has nothing to tell. */
export function quietContext(flags: ContextFlags): CommandContext {
  return {
    ...currentCaller(),
    store: new Store(flags.store),
    trustPlugin: flags.trustPlugin,
    signal: new AbortController().signal,
    listener: { onPlan() {}, onEvent() {}, confirmTrust: async () => false },
    hostFor: chosenHost,
  };
}

/**
 * Runs a command that makes trials, with progress on stderr. A signal ends the trials in flight and lets the command
 * report what finished; its code then replaces the command's own.
 */
export async function withContext(
  flags: ContextFlags,
  command: (context: CommandContext) => Promise<number>,
): Promise<number> {
  const interrupt = new AbortController();
  const view = new ProgressView();
  let signalCode: number | undefined;
  // Bound, since a signal arrives from outside this call, and what it sets off belongs to this call.
  const onSignal = AsyncResource.bind((name: NodeJS.Signals): void => {
    signalCode ??= 128 + constants.signals[name];
    interrupt.abort();
  });
  const { signals } = invocation();
  for (const name of SIGNALS) signals?.on(name, onSignal);
  try {
    const code = await command({
      ...quietContext(flags),
      signal: interrupt.signal,
      listener: {
        onPlan: tellPlan,
        onEvent: (event, progress) => view.show(event, progress),
        confirmTrust: askTrust,
      },
    });
    return signalCode ?? code;
  } catch (error) {
    if (signalCode === undefined) throw error;
    tell('Interrupted.');
    return signalCode;
  } finally {
    view.clear();
    for (const name of SIGNALS) signals?.off(name, onSignal);
  }
}

function tellPlan(plan: DryRun): void {
  // The report says this one, and it is no reason to stop a run.
  const warnings = plan.warnings.filter(({ code }) => code !== 'AGAINST_SAME_VERSION');
  if (plan.cases.length > 0) tell(renderForecast({ ...plan, warnings }, terminalOf('stderr')));
}

async function askTrust(ownCode: DryRun['own_code']): Promise<boolean> {
  tell(renderOwnCode(ownCode));
  const { stdin, stderr } = invocation();
  if (!stdin?.isTTY || !stderr.isTTY) return false;
  const lines = createInterface({ input: stdin, output: stderr });
  try {
    return /^y(es)?$/i.test((await lines.question('Run it, and remember that for these folders? [y/N] ')).trim());
  } catch {
    // Ctrl-C or Ctrl-D at the question.
    return false;
  } finally {
    lines.close();
  }
}
