import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isSystemError } from '../model/problem.ts';
import { type Failure, failure, type Trial, type TrialRecord } from '../model/trial.ts';
import { sum } from '../stats/summary.ts';
import { Brake } from './budget.ts';
import { type ArmRun, type CaseRun, mayShare, openCase } from '../plan/keyed-case.ts';
import type { Job, RunContext } from './lab.ts';
import { Estimates, type Figures, type Price } from '../plan/estimates.ts';
import { type GradedTrial, Grading, judgeCallsFor, notRun } from './grading.ts';
import { type PlannedArm, type PlannedCase, usesClaude, usesJudge } from '../plan/experiment.ts';
import { Preflights } from '../hosts/claude/host.ts';
import { findReusable } from '../plan/reuse.ts';
import { Throttle } from './throttle.ts';
import { attemptTrial } from './trial.ts';

export type { ArmRun, CaseRun };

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
    };

interface Task {
  run: CaseRun;
  armRun: ArmRun;
  repeat: number;
  /** The id of the stored trial that serves. */
  stored: string | undefined;
}

/** How often a trial is attempted in all, after outages. Claude Code has already retried each request. */
const ATTEMPTS = { rateLimit: 3, other: 2 };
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
  readonly #estimates: Estimates;

  constructor(context: RunContext, emit: (event: RunEvent) => void, onPay?: () => void) {
    this.#context = context;
    this.#emit = emit;
    this.brake = new Brake(context.options.maxCostUsd, onPay);
    this.#estimates = new Estimates(context.options.modelScript !== undefined);
    this.grading = new Grading(context, this.brake);
    this.#preflights = new Preflights(context);
    this.#throttle = new Throttle(context.options.projectDir ? 1 : context.options.concurrency);
    const interrupted = (): void => this.brake.halt('manual_stop', 'The run was interrupted.');
    context.signal.addEventListener('abort', interrupted);
    if (context.signal.aborted) interrupted();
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
    const endpoint = this.#context.claude?.credentials.endpoint ?? null;
    const run = openCase(planned, { model, judgeModel, endpoint, claudeVersion: this.claudeVersion }, this.#context);
    this.#estimates.recall(run);
    return run;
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
    const waiting = new Set(tasks.filter(({ run, armRun, stored }) => !stored && mayShare(run, armRun, this.#context)));
    await Promise.all(tasks.filter((task) => !waiting.has(task)).map((task) => this.#complete(task)));
    for (const [armRun, run] of new Map([...waiting].map((task) => [task.armRun, task.run])))
      this.#lookAgain(run, armRun);
    await Promise.all(
      [...waiting].map((task) => this.#complete({ ...task, stored: task.armRun.found.trials.get(task.repeat) })),
    );
  }

  /** What it should cost to finish these cases, after a stop. */
  remainingUsd(runs: CaseRun[]): number {
    const unfinished = (run: CaseRun, armRun: ArmRun): Task[] =>
      armRun.trials
        .filter(({ failure }) => failure?.kind === 'not-run')
        .map(({ repeat, trial }) => ({ run, armRun, repeat, stored: trial && !trial.failure ? trial.id : undefined }));
    const tasks = runs.flatMap((run) => run.arms.flatMap((armRun) => unfinished(run, armRun)));
    return sum(tasks.map((task) => this.#priceOf(task).usd));
  }

  #lookAgain({ planned }: CaseRun, armRun: ArmRun): void {
    armRun.found = findReusable(armRun.slot, planned, armRun.arm, this.#context);
  }

  #tasksFor(run: CaseRun, armRun: ArmRun, count: number): Task[] {
    const repeats = Array.from({ length: count }, (_, repeat) => repeat).slice(armRun.trials.length);
    if (repeats.length > 0 && armRun.trials.length > 0) this.#lookAgain(run, armRun);
    return repeats.map((repeat) => ({ run, armRun, repeat, stored: armRun.found.trials.get(repeat) }));
  }

  /** The trial, unless it is stored, and its grading. */
  #priceOf({ run, armRun, stored }: Task): Price {
    const call = this.#estimates.call(run, armRun);
    const grading = { ...call, usd: call.usd * judgeCallsFor(run, armRun.arm, stored ?? null, this.#context) };
    if (stored) return grading;
    const trial = this.#estimates.trial(run, armRun);
    const guessed = grading.usd > 0 && grading.basis === 'listed' && trial.basis === 'measured';
    return { usd: trial.usd + grading.usd, basis: guessed ? 'listed' : trial.basis };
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
      if (!task.stored) armRun.rerunReason ??= armRun.found.reason;
      graded = await this.#obtain(task, label);
    } catch (error) {
      graded = notRun(repeat, this.#haltOn(error));
    }
    armRun.trials[repeat] = graded;
    this.#emit({ type: 'finished', label, planned, arm: armRun.arm, graded });
  }

  /** A full disk, most likely. What is stored stays good, so the run ends in order and can be resumed. */
  #haltOn(error: unknown): string {
    if (!isSystemError(error)) throw error;
    this.brake.halt('error', `A file could not be read or written: ${error.message}`);
    return error.message;
  }

  /** Money for a trial is set aside from its start until it is graded. Its slot is free again as soon as it has ended. */
  async #obtain(task: Task, label: string): Promise<GradedTrial> {
    const { run, armRun, repeat, stored } = task;
    if (!stored && this.#context.options.reuse === 'regrade')
      return notRun(repeat, 'There is no stored trial to grade again. Run without --regrade.');
    let release: (() => void) | null | undefined;
    const start = async (): Promise<string | null> => {
      release = await this.brake.reserve(() => this.#priceOf(task));
      if (!release) return null;
      if (stored) return stored;
      // The run must stop before the slot is free, or the next trial would be paid for too.
      return this.#perform(task, label).catch((error) => {
        this.#haltOn(error);
        throw error;
      });
    };
    try {
      const id = await (stored ? start() : this.#throttle.run(start));
      if (!id) return notRun(repeat, `The run stopped before this trial${stored ? ' was graded' : ''}.`);
      const graded = await this.grading.gradeStored(run, armRun.arm, id, repeat);
      if (graded.judgeCalls > 0 && graded.judgeCostUsd !== null)
        this.#learn(task, { call_usd: graded.judgeCostUsd / graded.judgeCalls });
      return graded;
    } finally {
      release?.();
    }
  }

  /** Gives the id of the last attempt, or null if the run stopped first. Each is stored as it ends, before any grading. */
  async #perform(task: Task, label: string): Promise<string | null> {
    const { run, armRun } = task;
    let trial: Trial | null = null;
    const earlier = [...(armRun.found.failed.get(task.repeat) ?? [])];
    for (let attempt = 1; this.#mayStart(task); attempt++) {
      if (attempt === 1) this.#emit({ type: 'started', label });
      const record = await this.#attempt(task);
      trial = this.#context.pool.putTrial(
        armRun.slot,
        earlier.length > 0 ? { ...record, earlier_attempts: earlier } : record,
      );
      const { failure } = record;
      if (!failure) {
        this.#throttle.succeeded();
        this.#learn(task, { trial_usd: record.cost_usd, trial_ms: record.duration_ms });
      }
      const most = failure?.kind === 'rate-limit' ? ATTEMPTS.rateLimit : ATTEMPTS.other;
      if (!failure?.outage || !usesClaude(run.planned) || attempt >= most) break;
      earlier.push(failure);
      this.#emit({ type: 'retrying', label, failure });
      if (failure.kind === 'rate-limit')
        await sleep(RATE_LIMIT_PAUSE_MS * attempt, undefined, { signal: this.#context.signal }).catch(() => {});
    }
    if (trial && usesClaude(run.planned)) this.brake.note('trial', trial.failure);
    return trial?.id ?? null;
  }

  #mayStart({ run, armRun }: Task): boolean {
    const free = this.#estimates.trial(run, armRun).usd === 0;
    return this.brake.stop === null && (free || this.brake.hasFunds()) && this.#hasRoom();
  }

  #hasRoom(): boolean {
    const { scratch } = this.#context;
    const full = scratch.isFull();
    if (full) this.brake.halt('error', `The disk that holds ${dirname(scratch.root)} is full.`);
    return !full;
  }

  async #attempt({ run, armRun, repeat }: Task): Promise<TrialRecord> {
    const onRateLimit = (): void => this.#throttle.slowDown();
    const [model, judgeModel] = [run.model ?? '', run.judgeModel ?? ''];
    const job: Job = { planned: run.planned, arm: armRun.arm, repeat, model, judgeModel, onRateLimit };
    const { usd } = this.#estimates.trial(run, armRun);
    let record: TrialRecord | undefined;
    try {
      record = await attemptTrial(job, this.#context);
    } finally {
      // An attempt that could not even be recorded may still have been paid for.
      this.brake.pay(record ? record.cost_usd : usd === 0 ? 0 : null, usd);
    }
    return this.#hasRoom()
      ? record
      : { ...record, failure: failure('not-run', 'The disk filled up during this trial.') };
  }

  #learn({ run, armRun }: Task, figures: Figures): void {
    this.#estimates.learn(run, armRun, figures);
    if (armRun.memoKey) this.#context.pool.putMemo(armRun.memoKey, this.#estimates.memoOf(run, armRun));
  }
}
