import type { RunEvent } from '../engine/task.ts';
import type { Host } from '../hosts/host.ts';
import { withJudgeOn } from '../hosts/judge-host.ts';
import type { Caller } from '../model/caller.ts';
import type { DryRun } from '../model/dry-run.ts';
import { hostIdOf } from '../model/host.ts';
import type { Progress } from '../model/manifest.ts';
import { judgeHostOf, parseModelName } from '../model/model-name.ts';
import type { RunOptions } from '../model/options.ts';
import type { RunFolder, Store } from '../store/store.ts';

/** How a command that makes trials reaches the person who gave it. */
export interface Listener {
  /** Called once, after the free checks and before anything is paid for. */
  onPlan(plan: DryRun): void;
  onEvent(event: RunEvent, progress: Progress): void;
  /** Asks whether this code may run as the user. */
  confirmTrust(ownCode: DryRun['own_code']): Promise<boolean>;
}

/** All that a command takes from the world around it. A test gives it a fake host. */
export interface CommandContext extends Caller {
  store: Store;
  signal: AbortSignal;
  listener: Listener;
  /** Set by `--trust-plugin`, which answers every question of trust. */
  trustPlugin?: boolean;
  hostFor(options: RunOptions, pluginCache?: string): Host;
}

/** The host of a run's trials, through which its judge is reached too. */
export function hostWithJudge(options: RunOptions, context: CommandContext, pluginCache?: string): Host {
  const host = context.hostFor(options, pluginCache);
  if (judgeHostOf(options) === hostIdOf(options)) return host;
  const judge = parseModelName(options.judgeModel ?? '');
  return withJudgeOn(context.hostFor({ ...options, host: judge.host, model: judge.model || undefined }), host);
}

/** A resumed run stays in its own store, wherever the command is given. */
export function inStoreOf(run: RunFolder | undefined, context: CommandContext): CommandContext {
  return run ? { ...context, store: run.store() } : context;
}
