import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/problem.ts';
import type { Failure, Trial } from '../model/trial.ts';
import { Brake } from './brake.ts';
import type { Job, RunContext } from './context.ts';
import { type GradedTrial, Grading, notRun } from './grading.ts';
import { type Blocked, type PlannedArm, type PlannedCase, usesClaude, usesJudge } from './plan.ts';
import { Preflights } from './preflight.ts';
import { findReusable, reachedChange, reachOf } from './reuse.ts';
import { slotOf } from './slot.ts';
import { Throttle } from './throttle.ts';
import { attemptTrial } from './trial.ts';

export type RunEvent =
  | { type: 'queued'; trials: number }
  | { type: 'started'; label: string }
  | { type: 'retrying'; label: string; failure: Failure }
  | {
      type: 'finished';
      label: string;
      planned: PlannedCase;
      arm: PlannedArm;
      graded: GradedTrial;
      knownCostUsd: number;
    };

export interface ArmRun {
  arm: PlannedArm;
  slot: string;
  /** By repeat number. */
  trials: GradedTrial[];
  rerunReason: string | null;
}

/** A case with what has been measured of it so far. */
export interface CaseRun {
  planned: PlannedCase;
  blocked: Blocked | null;
  /** Full ids; null where the case uses none. */
  model: string | null;
  judgeModel: string | null;
  arms: ArmRun[];
}

interface Task {
  run: CaseRun;
  armRun: ArmRun;
  repeat: number;
  stored: Trial | undefined;
}

/** How often a trial is attempted in all, by how it failed. Claude Code has already retried each request. */
const ATTEMPTS: Partial<Record<Failure['kind'], number>> = {
  api: 2,
  'rate-limit': 3,
  crash: 2,
  timeout: 2,
  'model-changed': 2,
};
const RATE_LIMIT_PAUSE_MS = 2000;

/** Schedules a run's trials: finds the stored ones, proves the arms of the rest, runs them, and grades them all. */
export class Runner {
  readonly brake: Brake;
  readonly grading: Grading;
  /** From each model as it was asked for to its full id. */
  readonly models = new Map<string, string>();
  claudeVersion: string | null = null;
  readonly #context: RunContext;
  readonly #emit: (event: RunEvent) => void;
  readonly #preflights: Preflights;
  readonly #throttle: Throttle;

  constructor(context: RunContext, emit: (event: RunEvent) => void) {
    this.#context = context;
    this.#emit = emit;
    this.brake = new Brake(context.options.maxCostUsd);
    this.grading = new Grading(context, this.brake);
    this.#preflights = new Preflights(context);
    this.#throttle = new Throttle(context.options.projectDir ? 1 : context.options.concurrency);
    context.signal.addEventListener('abort', () => this.brake.halt('manual_stop', 'The run was interrupted.'));
  }

  /** The full id of a model. Asking Claude Code costs nothing. */
  async pin(model: string): Promise<string> {
    const init = await this.#throttle.run(() => this.#preflights.bare(model));
    this.claudeVersion = init.claude_code_version;
    this.models.set(model, init.model);
    return init.model;
  }

  /** Pins a case's models, and so names its place in the pool. */
  async open(planned: PlannedCase): Promise<CaseRun> {
    const { blocked, settings } = planned;
    const [model, judgeModel] = await Promise.all([
      !blocked && usesClaude(planned) ? this.pin(settings.model) : null,
      !blocked && usesJudge(planned) ? this.pin(settings.judgeModel) : null,
    ]);
    const endpoint = model && (this.#context.claude?.credentials.endpoint ?? null);
    const engine = { claudeVersion: model && this.claudeVersion, endpoint, model: model ?? '' };
    const arms = planned.arms.map((arm) => ({
      arm,
      slot: blocked ? '' : slotOf(planned, arm, engine, this.#context),
      trials: [],
      rerunReason: null,
    }));
    return { planned, blocked, model, judgeModel, arms };
  }

  /** Brings each arm of each case up to a number of trials. It may be called again with a higher one. */
  async fill(runs: CaseRun[], countFor: (run: CaseRun) => number = (run) => run.planned.settings.runs): Promise<void> {
    const needed = runs
      .filter(({ blocked }) => !blocked)
      .flatMap((run) => run.arms.flatMap((armRun) => this.#tasksFor(run, armRun, countFor(run))));
    await this.#prove(needed);
    // By repeat first, so that arms alternate in time and a stopped run has something for every case.
    const tasks = needed.filter(({ run }) => !run.blocked).sort((a, b) => a.repeat - b.repeat);
    this.#emit({ type: 'queued', trials: tasks.length });
    const waiting = new Set(tasks.filter((task) => this.#mayShare(task)));
    await Promise.all(tasks.filter((task) => !waiting.has(task)).map((task) => this.#complete(task)));
    await Promise.all(
      [...waiting].map((task) =>
        this.#complete({ ...task, stored: this.#find(task.run, task.armRun).get(task.repeat) }),
      ),
    );
  }

  #find({ planned }: CaseRun, armRun: ArmRun): Map<number, Trial> {
    const { trials, reason } = findReusable(armRun.slot, planned, armRun.arm, this.#context);
    armRun.rerunReason ??= trials.size < planned.settings.runs ? reason : null;
    return trials;
  }

  #tasksFor(run: CaseRun, armRun: ArmRun, count: number): Task[] {
    const stored = this.#find(run, armRun);
    const repeats = Array.from({ length: count }, (_, repeat) => repeat).slice(armRun.trials.length);
    return repeats.map((repeat) => ({ run, armRun, repeat, stored: stored.get(repeat) }));
  }

  /** Whether an `old` trial should wait for `with`, whose trials will serve for both unless they open an edited file. */
  #mayShare({ run, armRun, stored }: Task): boolean {
    const [first] = run.arms;
    const [now, old] = [first?.arm.plugin, armRun.arm.plugin];
    if (stored || !now || !old || first === armRun || first?.slot !== armRun.slot) return false;
    const { stagedOf } = this.#context;
    return reachedChange(stagedOf(old).snapshot, stagedOf(now).snapshot, reachOf(run.planned, now, [])) === undefined;
  }

  /** Every arm that has a trial to pay for is proved before the first one starts. */
  async #prove(tasks: Task[]): Promise<void> {
    if (this.#context.options.reuse === 'regrade') return;
    const unproved = new Map(
      tasks.filter(({ stored, run }) => !stored && usesClaude(run.planned)).map(({ armRun, run }) => [armRun.arm, run]),
    );
    const checks = [...unproved].map(async ([arm, run]) => {
      const fault = await this.#throttle.run(() => this.#preflights.faultOf(run.planned, arm));
      if (fault)
        run.blocked ??= { status: 'infra-error', reason: arm.name === 'old' ? `In the old version: ${fault}` : fault };
    });
    await Promise.all(checks);
  }

  async #complete(task: Task): Promise<void> {
    const { run, armRun, repeat } = task;
    const { planned } = run;
    const label = [
      planned.case.id,
      run.arms.length > 1 && armRun.arm.name,
      (planned.settings.runs > 1 || repeat > 0) && `#${repeat + 1}`,
    ]
      .filter(Boolean)
      .join(' ');
    let graded: GradedTrial;
    try {
      const regrading = this.#context.options.reuse === 'regrade';
      const trial = task.stored ?? (regrading ? null : await this.#throttle.run(() => this.#perform(task, label)));
      const why = regrading
        ? 'There is no stored trial to grade again. Run without --regrade.'
        : 'The run stopped before this trial.';
      graded = trial ? await this.grading.grade(planned, armRun.arm, trial, run.judgeModel ?? '') : notRun(repeat, why);
    } catch (error) {
      // A full disk, most likely. What is stored stays good, so the run ends in order and can be resumed.
      if (!(error instanceof Error && 'syscall' in error)) throw error;
      this.brake.halt('error', `A file could not be read or written: ${messageOf(error)}`);
      graded = notRun(repeat, messageOf(error));
    }
    armRun.trials[repeat] = graded;
    this.#emit({ type: 'finished', label, planned, arm: armRun.arm, graded, knownCostUsd: this.brake.knownCostUsd });
  }

  /** Null if the run stopped first. Each attempt is stored as it ends, before any grading. */
  async #perform({ run, armRun, repeat }: Task, label: string): Promise<Trial | null> {
    const job: Job = {
      planned: run.planned,
      arm: armRun.arm,
      repeat,
      model: run.model ?? '',
      onRateLimit: () => this.#throttle.slowDown(),
    };
    let trial: Trial | null = null;
    for (let attempt = 1; this.brake.mayStart(); attempt++) {
      if (attempt === 1) this.#emit({ type: 'started', label });
      const record = await attemptTrial(job, this.#context);
      this.brake.pay(record.cost_usd);
      trial = this.#context.pool.putTrial(armRun.slot, record);
      const { failure } = record;
      if (!failure) this.#throttle.succeeded();
      if (!failure || !usesClaude(run.planned) || attempt >= (ATTEMPTS[failure.kind] ?? 1)) break;
      this.#emit({ type: 'retrying', label, failure });
      if (failure.kind === 'rate-limit')
        await sleep(RATE_LIMIT_PAUSE_MS * attempt, undefined, { signal: this.#context.signal }).catch(() => {});
    }
    if (trial && usesClaude(run.planned)) this.brake.note('trial', trial.failure);
    return trial;
  }
}
