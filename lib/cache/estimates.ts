import { Evidence } from '../grade/evidence.ts';
import { judgeGroups, verdictKey } from '../grade/grade-trial.ts';
import { callsFor } from '../grade/judge.ts';
import { missingSource } from '../grade/source-text.ts';
import { DEAREST_MODEL, priceOf, type Usage } from '../llm/prices.ts';
import { ACTIONS } from '../model/actions.ts';
import type { PlannedArm, PlannedCase } from '../model/experiment.ts';
import type { JudgeGrader } from '../model/grader.ts';
import type { LastSeen } from '../model/last-seen.ts';
import { abortIn } from '../model/mock.ts';
import { sum } from '../stats/summary.ts';
import type { Pool } from '../store/pool.ts';
import type { KeyedArm, KeyedCase } from './keyed-case.ts';

/** A judge's call on a few pages of output. */
const TYPICAL_CALL = { input_tokens: 8000, output_tokens: 1500 };

export interface Price {
  usd: number;
  /** `assumed` is for a model whose price is not known, which is taken to be the dearest on the list. */
  basis: 'measured' | 'list-price' | 'assumed';
}

const MEASURES = ['trial_usd', 'trial_ms', 'call_usd'] as const;
type Measure = (typeof MEASURES)[number];
export type Figures = Partial<Pick<LastSeen, Measure>>;

/** What a trial and a call of the judge will take: as the same arm did, else as others on that model did, else a guess. */
export class Estimates {
  readonly #free: boolean;
  readonly #tallies = new Map<string, { sum: number; count: number }>();

  constructor(scripted: boolean) {
    this.#free = scripted;
  }

  /** Takes in what the store remembers of a case. Figures from another model say nothing of this one. */
  recall(testCase: KeyedCase): void {
    for (const keyed of testCase.arms) {
      const { lastSeen } = keyed;
      if (lastSeen?.model === testCase.model)
        this.learn(testCase, keyed, { trial_usd: lastSeen.trial_usd, trial_ms: lastSeen.trial_ms });
      if (lastSeen?.judge_model === testCase.judgeModel) this.learn(testCase, keyed, { call_usd: lastSeen.call_usd });
    }
  }

  learn(testCase: KeyedCase, keyed: KeyedArm, figures: Figures): void {
    for (const measure of MEASURES) {
      const value = figures[measure];
      if (typeof value !== 'number') continue;
      for (const key of keysOf(testCase, keyed, measure)) {
        const { sum, count } = this.#tallies.get(key) ?? { sum: 0, count: 0 };
        this.#tallies.set(key, { sum: sum + value, count: count + 1 });
      }
    }
  }

  trial(testCase: KeyedCase, keyed: KeyedArm): Price {
    return this.#price(testCase.model, this.#best(testCase, keyed, 'trial_usd'), typicalUsage(testCase.planned));
  }

  call(testCase: KeyedCase, keyed: KeyedArm): Price {
    return this.#price(testCase.judgeModel, this.#best(testCase, keyed, 'call_usd'), TYPICAL_CALL);
  }

  trialMs(testCase: KeyedCase, keyed: KeyedArm): number {
    return this.#best(testCase, keyed, 'trial_ms') ?? ACTIONS[testCase.planned.case.action.kind].typical.ms;
  }

  lastSeenOf(testCase: KeyedCase, keyed: KeyedArm): LastSeen {
    const own = (measure: Measure): number | null => this.#mean(keysOf(testCase, keyed, measure)[0]);
    return {
      slot: keyed.key,
      traits: keyed.parts(),
      model: testCase.model,
      judge_model: testCase.judgeModel,
      trial_usd: own('trial_usd'),
      trial_ms: own('trial_ms'),
      call_usd: own('call_usd'),
    };
  }

  #price(model: string | null, measured: number | null, typical: Usage): Price {
    if (this.#free || model === null) return { usd: 0, basis: 'measured' };
    if (measured !== null) return { usd: measured, basis: 'measured' };
    const listed = priceOf(model, typical, false);
    return listed === null ? { usd: assumedUsd(typical), basis: 'assumed' } : { usd: listed, basis: 'list-price' };
  }

  #best(testCase: KeyedCase, keyed: KeyedArm, measure: Measure): number | null {
    const [own, alike] = keysOf(testCase, keyed, measure);
    return this.#mean(own) ?? this.#mean(alike);
  }

  #mean(key: string): number | null {
    const tally = this.#tallies.get(key);
    return tally ? tally.sum / tally.count : null;
  }
}

/** What a cost limit counts for a request whose price is not known. */
export function assumedUsd(usage: Usage = TYPICAL_CALL): number {
  return priceOf(DEAREST_MODEL, usage) ?? 0;
}

function keysOf(testCase: KeyedCase, { key }: KeyedArm, measure: Measure): [own: string, alike: string] {
  const alike = measure === 'call_usd' ? testCase.judgeModel : `${testCase.model} ${testCase.planned.case.action.kind}`;
  return [`${measure} ${key}`, `${measure} ${alike}`];
}

function typicalUsage(planned: PlannedCase): Usage {
  const { input, output, cacheWrite, cacheRead } = ACTIONS[planned.case.action.kind].typical;
  return {
    input_tokens: input,
    output_tokens: output,
    cache_creation_input_tokens: cacheWrite,
    cache_read_input_tokens: cacheRead,
  };
}

/** How many calls of the judge a trial needs if the votes agree: a new one, or a stored one whose verdicts may be there too. */
export function judgeCallsFor(
  { planned, judgeModel }: KeyedCase,
  { graders }: PlannedArm,
  trialId: string | undefined,
  pool: Pool,
  extraPrompt: string | undefined,
): number {
  const { votes, criteriaPerCall } = planned.settings;
  const groups = judgeGroups(graders);
  const trial = trialId && groups.length > 0 ? pool.getTrial(trialId) : null;
  const evidence = trial && new Evidence(planned.case, trial, pool);
  const judge = { model: judgeModel ?? '', votes, criteriaPerCall, extraPrompt };
  if (evidence && (evidence.isEmpty() || abortIn(trial.mock_calls))) return 0;
  const isOpen = (grader: JudgeGrader): boolean =>
    !evidence ||
    !(pool.getVerdict(trial.id, verdictKey(grader, evidence, judge)) ?? missingSource(grader.evidence, evidence));
  return sum(groups.map((group) => callsFor(group.filter(isOpen), judge)));
}
