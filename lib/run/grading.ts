import type { Ask } from '../claude/ask.ts';
import { makeAsk } from '../claude/make-ask.ts';
import { Evidence } from '../grade/evidence.ts';
import { gradeTrial } from '../grade/grade-trial.ts';
import type { Verdict } from '../model/grader.ts';
import { type Failure, failure, type Trial } from '../model/trial.ts';
import { sumOrUnknown } from '../stats/summary.ts';
import type { Brake } from './brake.ts';
import { claudeOf, type RunContext } from './context.ts';
import type { PlannedArm, PlannedCase } from './plan.ts';
import { Throttle } from './throttle.ts';
import { withheldFrom } from './withheld.ts';

/** A trial as scoring needs it. Its files and text stay in the pool, so that a large run stays small in memory. */
export interface GradedTrial {
  repeat: number;
  trial: Omit<Trial, 'files' | 'replies' | 'hook'> | null;
  failure: Failure | null;
  reused: boolean;
  empty: boolean;
  verdicts: Map<string, Verdict>;
  judgeCostUsd: number | null;
  /** Why it is not measured, should it fail. */
  withheld: string | null;
}

export function notRun(repeat: number, message: string): GradedTrial {
  const unrun = failure('not-run', message);
  return {
    repeat,
    trial: null,
    failure: unrun,
    reused: false,
    empty: false,
    verdicts: new Map(),
    judgeCostUsd: 0,
    withheld: null,
  };
}

/** After these, the judge would fail as the trials did. */
const POINTLESS = ['usage_limit', 'login_failed', 'manual_stop'];
const CALLS_PER_TRIAL = 3;

/** Grades trials as they end, under a limit of its own, so that the judge never takes a trial's place. */
export class Grading {
  readonly #context: RunContext;
  readonly #brake: Brake;
  readonly #trials: Throttle;
  readonly #calls: Throttle;
  #ask: Ask | undefined;

  constructor(context: RunContext, brake: Brake) {
    this.#context = context;
    this.#brake = brake;
    this.#trials = new Throttle(2 * context.options.concurrency);
    this.#calls = new Throttle(CALLS_PER_TRIAL * context.options.concurrency);
  }

  /** Asks a model, within the run's limits and on its account. */
  readonly ask: Ask = (question) =>
    this.#calls.run(async () => {
      const { scratch, signal } = this.#context;
      const { stop } = this.#brake;
      if (stop && POINTLESS.includes(stop.reason))
        return { value: undefined, failure: failure('not-run', 'The run had stopped.'), costUsd: 0 };
      this.#ask ??= makeAsk(claudeOf(this.#context), {
        newFolder: scratch.newFolder,
        signal,
        onRateLimit: () => this.#calls.slowDown(),
      });
      const answer = { ...(await this.#ask(question)), ...(this.#context.options.modelScript ? { costUsd: 0 } : {}) };
      this.#brake.pay(answer.costUsd);
      this.#brake.note('judge', answer.failure);
      if (!answer.failure) this.#calls.succeeded();
      return answer;
    });

  grade(planned: PlannedCase, arm: PlannedArm, trial: Trial, judgeModel: string): Promise<GradedTrial> {
    const { pool, options, runId, scratch, redactor, signal } = this.#context;
    const { files: _files, replies: _replies, hook: _hook, ...summary } = trial;
    const base = {
      ...notRun(trial.repeat, ''),
      trial: summary,
      failure: trial.failure,
      reused: trial.run_id !== runId,
    };
    if (trial.failure) return Promise.resolve(base);
    return this.#trials.run(async () => {
      const evidence = new Evidence(planned.case, trial, pool);
      const costs: (number | null)[] = [];
      const ask: Ask = async (question) => {
        const answer = await this.ask(question);
        costs.push(answer.costUsd);
        return answer;
      };
      const { votes, timeoutSeconds } = planned.settings;
      const judge = {
        ask,
        model: judgeModel,
        votes,
        extraPrompt: options.judgePrompt,
        timeoutMs: timeoutSeconds * 1000,
      };
      const verdicts = await gradeTrial(arm.graders, evidence, judge, {
        newFolder: scratch.newFolder,
        env: this.#context.env,
        redact: redactor.text,
        signal,
      });
      return {
        ...base,
        verdicts,
        empty: evidence.isEmpty(),
        judgeCostUsd: sumOrUnknown(costs),
        withheld: withheldFrom(planned, trial.denials),
      };
    });
  }
}
