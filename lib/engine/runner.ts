import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Estimates, type Figures, judgeCallsFor, type Price } from '../cache/estimates.ts';
import type { Lookup } from '../cache/lookup.ts';
import { usesModel } from '../model/experiment.ts';
import { type GradedTrial, notRun } from '../model/measurement.ts';
import { isSystemError } from '../model/problem.ts';
import { failure, type Trial, type TrialRecord } from '../model/trial.ts';
import type { Budget } from './budget.ts';
import { type GradingContext, gradeStored } from './grading.ts';
import { Lanes } from './lanes.ts';
import { type Finished, resolveSplits } from './split-verdicts.ts';
import type { StopPolicy } from './stop-policy.ts';
import { labelOf, type RunEvent, type Task } from './task.ts';
import { Throttle } from './throttle.ts';
import { attemptTrial, type TrialContext } from './trial.ts';

/** How often a trial is attempted in all, after outages. The host has already retried each request. */
const ATTEMPTS = { rateLimit: 3, other: 2 };
const RATE_LIMIT_PAUSE_MS = 2000;
/** For each trial at once, two may be in grading. */
export const GRADING_PER_TRIAL = 2;

export interface RunnerParts {
  trials: TrialContext;
  grading: GradingContext;
  lookup: Lookup;
  budget: Budget;
  policy: StopPolicy;
  /** Limits the host's sessions, the free ones included. */
  sessions: Throttle;
  emit(event: RunEvent): void;
  /** Told of each trial that the run makes or takes from the pool. */
  onUse(id: string): void;
}

/** Takes one task from start to verdicts: it sets money aside, makes the trial unless it is stored, and has it graded. */
export class Runner {
  readonly estimates: Estimates;
  readonly #parts: RunnerParts;
  /** Grading has a limit of its own, so that the judge never takes a trial's place. */
  readonly #grading: Throttle;
  readonly #lanes: Lanes;

  constructor(parts: RunnerParts) {
    this.#parts = parts;
    this.#lanes = new Lanes(parts.sessions);
    this.estimates = new Estimates(parts.lookup.scripted);
    this.#grading = new Throttle(GRADING_PER_TRIAL * parts.sessions.concurrency);
  }

  async complete(task: Task): Promise<GradedTrial> {
    const graded = await this.#obtain(task).catch((error) => notRun(task.repeat, this.#haltOn(error)));
    this.#parts.emit({
      type: 'finished',
      label: labelOf(task),
      planned: task.testCase.planned,
      arm: task.keyed.arm,
      graded,
    });
    return graded;
  }

  async resolveSplits(arms: Finished[][]): Promise<void> {
    await this.#grading.run(() => resolveSplits(arms, this.#parts.grading)).catch((error) => this.#haltOn(error));
  }

  /** The trial, unless it is stored, and its grading. Once it has its first votes, each open verdict takes one more. */
  priceOf({ testCase, keyed, storedId, judgePrompt }: Task, openVerdicts = 0): Price {
    const call = this.estimates.call(testCase, keyed);
    const calls = judgeCallsFor(testCase, keyed.arm, storedId, this.#parts.lookup.pool, judgePrompt);
    const grading = { ...call, usd: call.usd * (calls || openVerdicts) };
    if (storedId) return grading;
    const trial = this.estimates.trial(testCase, keyed);
    const guessed = grading.usd > 0 && grading.basis === 'list-price' && trial.basis === 'measured';
    return { usd: trial.usd + grading.usd, basis: guessed ? 'list-price' : trial.basis };
  }

  /** Money is set aside from a trial's start until it is graded. Another trial may start as soon as it has ended. */
  async #obtain(task: Task): Promise<GradedTrial> {
    const { budget, lookup, grading, onUse } = this.#parts;
    const { repeat, storedId } = task;
    if (!storedId && lookup.reuse === 'regrade')
      return notRun(repeat, 'There is no stored trial to grade again. Run without --regrade.');
    if (storedId) onUse(storedId);
    let release: (() => void) | null | undefined;
    const start = async (): Promise<string | null> => {
      release = await budget.reserve(() => this.priceOf(task));
      if (!release || storedId) return release && (storedId ?? null);
      // The run must stop before the next trial is let in, or that one would be paid for too.
      return this.#make(task).catch((error) => {
        this.#haltOn(error);
        throw error;
      });
    };
    try {
      const id = await (storedId ? start() : this.#lanes.run(task.testCase.planned, task.keyed.arm, start));
      if (!id) return notRun(repeat, `The run stopped before this trial${storedId ? ' was graded' : ''}.`);
      const graded = await this.#grading.run(() => gradeStored(task, id, grading));
      if (graded.judgeCalls > 0 && graded.judgeCostUsd !== null)
        this.#learn(task, { call_usd: graded.judgeCostUsd / graded.judgeCalls });
      return graded;
    } finally {
      release?.();
    }
  }

  /** Gives the id of the last attempt, or null if the run stopped first. Each is stored as it ends, before any grading. */
  async #make(task: Task): Promise<string | null> {
    const { lookup, policy, sessions, emit, onUse, trials } = this.#parts;
    const { planned } = task.testCase;
    const [label, earlier] = [labelOf(task), [...task.earlier]];
    let trial: Trial | null = null;
    for (let attempt = 1; this.#mayStart(task); attempt++) {
      if (attempt === 1) emit({ type: 'started', label });
      const record = await this.#attempt(task);
      trial = lookup.pool.putTrial(task.keyed.key, {
        ...record,
        earlier_attempts: earlier.length > 0 ? [...earlier] : undefined,
      });
      lookup.claims.set(trial.id, planned.case.id);
      onUse(trial.id);
      const { failure } = trial;
      if (!failure) {
        sessions.succeeded();
        this.#learn(task, { trial_usd: record.cost_usd, trial_ms: record.duration_ms });
      }
      const limited = failure?.kind === 'rate-limit';
      if (!failure?.outage || !usesModel(planned) || attempt >= (limited ? ATTEMPTS.rateLimit : ATTEMPTS.other)) break;
      earlier.push(failure);
      emit({ type: 'retrying', label, failure });
      if (limited) await sleep(RATE_LIMIT_PAUSE_MS * attempt, undefined, { signal: trials.signal }).catch(() => {});
    }
    if (trial && usesModel(planned)) policy.note('trial', trial.failure);
    return trial?.id ?? null;
  }

  async #attempt(task: Task): Promise<TrialRecord> {
    const { budget, trials, sessions } = this.#parts;
    const { usd } = this.estimates.trial(task.testCase, task.keyed);
    let record: TrialRecord | undefined;
    try {
      record = await attemptTrial(task, trials, () => sessions.slowDown());
    } finally {
      // An attempt that could not even be recorded may still have been paid for.
      budget.pay(record ? record.cost_usd : usd === 0 ? 0 : null, usd, record?.tokens);
    }
    return this.#hasRoom()
      ? record
      : { ...record, failure: failure('not-run', 'The disk filled up during this trial.') };
  }

  #mayStart({ testCase, keyed }: Task): boolean {
    const free = this.estimates.trial(testCase, keyed).usd === 0;
    return this.#parts.policy.stop === null && (free || this.#parts.budget.hasFunds()) && this.#hasRoom();
  }

  #hasRoom(): boolean {
    const { scratch } = this.#parts.trials;
    const full = scratch.isFull();
    if (full) this.#parts.policy.halt('error', `The disk that holds ${dirname(scratch.root)} is full.`);
    return !full;
  }

  /** A full disk, most likely. What is stored stays good, so the run ends in order and can be resumed. */
  #haltOn(error: unknown): string {
    if (!isSystemError(error)) throw error;
    this.#parts.policy.halt('error', `A file could not be read or written: ${error.message}`);
    return error.message;
  }

  #learn({ testCase, keyed }: Task, figures: Figures): void {
    this.estimates.learn(testCase, keyed, figures);
    if (keyed.lastSeenKey)
      this.#parts.lookup.pool.putMemo(keyed.lastSeenKey, this.estimates.lastSeenOf(testCase, keyed));
  }
}
