import { type Answer, type Ask, estimatedInputTokens, type Question } from '../llm/ask.ts';
import { makeAsk } from '../hosts/claude/make-ask.ts';
import { priceOf } from '../llm/prices.ts';
import { Evidence } from '../grade/evidence.ts';
import { gradeTrial, judgeGroups, verdictKey } from '../grade/grade-trial.ts';
import { missingSource } from '../grade/source-text.ts';
import type { JudgeGrader, Verdict } from '../model/grader.ts';
import { abortIn } from '../model/mock.ts';
import { type Failure, failure, type Trial } from '../model/trial.ts';
import { sum, sumOrUnknown } from '../stats/summary.ts';
import type { Brake } from './budget.ts';
import type { CaseRun } from '../plan/keyed-case.ts';
import { claudeOf, type RunContext } from './lab.ts';
import { assumedUsd } from '../plan/estimates.ts';
import { hookFaults } from './hook-faults.ts';
import { type PlannedArm, type PlannedCase, usesClaude } from '../plan/experiment.ts';
import { askWithout, RestoringPool, redactVerdict, restoreRecord } from './redaction.ts';
import type { Lookup } from '../plan/reuse.ts';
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
  /** Those that were paid for. */
  judgeCalls: number;
  /** Why it could have scored more, should it fall short. */
  hampered: string | null;
  hookFaults: string[];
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
    judgeCalls: 0,
    hampered: null,
    hookFaults: [],
  };
}

/** How many calls of the judge a trial needs if the votes agree: a new one, or a stored one whose verdicts may be there too. */
export function judgeCallsFor(
  { planned, judgeModel }: CaseRun,
  { graders }: PlannedArm,
  trialId: string | null,
  { pool, options }: Pick<Lookup, 'pool' | 'options'>,
): number {
  const { votes } = planned.settings;
  const groups = judgeGroups(graders);
  const trial = trialId && groups.length > 0 ? pool.getTrial(trialId) : null;
  const evidence = trial && new Evidence(planned.case, trial, pool);
  const judge = { model: judgeModel ?? '', votes, extraPrompt: options.judgePrompt };
  if (evidence && (evidence.isEmpty() || abortIn(trial.mock_calls))) return 0;
  const isOpen = (grader: JudgeGrader): boolean =>
    !evidence ||
    !(pool.getVerdict(trial.id, verdictKey(grader, evidence, judge)) ?? missingSource(grader.evidence, evidence));
  const lacking = groups.filter((group) => group.some(isOpen));
  return lacking.length * (Math.floor(votes / 2) + 1);
}

/** After these, the judge would fail as the trials did. */
const POINTLESS = ['usage_limit', 'login_failed', 'manual_stop'];
/** For each slot: two trials in grading, with two agreeing votes each. */
const CALLS_PER_TRIAL = 4;

const SHORT_REPLY_TOKENS = 300;

function expectedUsd(question: Question): number {
  const usage = { input_tokens: estimatedInputTokens(question), output_tokens: SHORT_REPLY_TOKENS };
  return priceOf(question.model, usage) ?? assumedUsd(usage);
}

/** Grades trials as they end, under a limit of its own, so that the judge never takes a trial's place. */
export class Grading {
  readonly #context: RunContext;
  readonly #brake: Brake;
  readonly #trials: Throttle;
  readonly #calls: Throttle;
  /** Each call that has been sent, with what it is expected to cost. */
  readonly #inFlight = new Map<Promise<Answer>, number>();
  #ask: Ask | undefined;

  constructor(context: RunContext, brake: Brake) {
    this.#context = context;
    this.#brake = brake;
    this.#trials = new Throttle(2 * context.options.concurrency);
    this.#calls = new Throttle(CALLS_PER_TRIAL * context.options.concurrency);
  }

  /** Asks a model, within the run's limits and on its account. A request that is too large to pay for is not sent. */
  readonly ask: Ask = (question) =>
    this.#calls.run(async () => {
      const { scratch, signal, options } = this.#context;
      const brake = this.#brake;
      const free = options.modelScript !== undefined;
      const usd = free ? 0 : expectedUsd(question);
      while (this.#inFlight.size > 0 && !brake.covers(usd + sum([...this.#inFlight.values()])))
        await Promise.race(this.#inFlight.keys());
      const affordable = free || (brake.hasFunds() && brake.covers(usd));
      if (!affordable) {
        const message = `The limit of $${options.maxCostUsd} leaves no room for a call of the judge, at about $${usd.toFixed(2)}.`;
        brake.halt('budget_exhausted', message);
      }
      if (!affordable || brake.judgeUnusable || POINTLESS.includes(brake.stop?.reason ?? ''))
        return { value: undefined, failure: failure('not-run', 'The run had stopped.'), costUsd: 0 };
      this.#ask ??= makeAsk(claudeOf(this.#context), {
        newFolder: scratch.newFolder,
        signal,
        onRateLimit: () => this.#calls.slowDown(),
      });
      const call: Promise<Answer> = this.#ask(question)
        .then((given) => {
          const answer = free ? { ...given, costUsd: 0 } : given;
          brake.pay(answer.costUsd, Math.max(usd, assumedUsd()));
          brake.note('judge', answer.failure);
          if (!answer.failure) this.#calls.succeeded();
          return answer;
        })
        .finally(() => this.#inFlight.delete(call));
      this.#inFlight.set(call, usd);
      return call;
    });

  grade(planned: PlannedCase, arm: PlannedArm, trial: Trial, judgeModel: string): Promise<GradedTrial> {
    return this.#trials.run(() => this.#grade(planned, arm, trial, judgeModel));
  }

  /** The trial is read only when its turn comes, so that a long queue holds no more than ids. */
  gradeStored({ planned, judgeModel }: CaseRun, arm: PlannedArm, id: string, repeat: number): Promise<GradedTrial> {
    return this.#trials.run(async () => {
      const trial = this.#context.pool.getTrial(id);
      return trial
        ? this.#grade(planned, arm, trial, judgeModel ?? '')
        : notRun(repeat, 'The stored trial went missing during the run.');
    });
  }

  async #grade(planned: PlannedCase, arm: PlannedArm, trial: Trial, judgeModel: string): Promise<GradedTrial> {
    const { pool, options, runId, scratch, redactor, signal } = this.#context;
    const { files: _files, replies: _replies, hook: _hook, ...summary } = trial;
    const base = {
      ...notRun(trial.repeat, ''),
      trial: summary,
      failure: trial.failure,
      reused: trial.run_id !== runId,
    };
    if (trial.failure) return base;
    const unstored = arm.plugin ? this.#context.stagedOf(arm.plugin).unstored : undefined;
    const restored = restoreRecord(trial, redactor);
    const evidence = new Evidence(planned.case, restored, new RestoringPool(pool, redactor, unstored));
    const costs: (number | null)[] = [];
    let ungraded: Failure | null = null;
    const ask: Ask = async (question) => {
      const answer = await this.ask(question);
      if (answer.failure?.kind === 'not-run')
        ungraded = failure('not-run', 'The run stopped before this trial was graded.');
      if (answer.costUsd !== 0) costs.push(answer.costUsd);
      return answer;
    };
    const { votes, timeoutSeconds } = planned.settings;
    const judge = {
      ask: askWithout(this.#context.credentialRedactor, ask),
      model: judgeModel,
      votes,
      extraPrompt: options.judgePrompt,
      timeoutMs: timeoutSeconds * 1000,
    };
    const verdicts = await gradeTrial(arm.graders, evidence, judge, {
      newFolder: scratch.newFolder,
      env: this.#context.env,
      redact: redactor.message,
      signal,
    });
    const withheld = withheldFrom(planned, restored.denials);
    const hooks = usesClaude(planned) && arm.plugin ? hookFaults(await evidence.transcript()) : [];
    return {
      ...base,
      failure: ungraded,
      verdicts: new Map([...verdicts].map(([name, verdict]) => [name, redactVerdict(verdict, redactor)])),
      empty: evidence.isEmpty(),
      judgeCostUsd: sumOrUnknown(costs),
      judgeCalls: costs.length,
      hampered: trial.hampered ?? (withheld && redactor.message(withheld)),
      hookFaults: hooks.map(redactor.message),
    };
  }
}
