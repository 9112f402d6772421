import { DEAREST_MODEL, priceOf, type Usage } from '../llm/prices.ts';
import type { Memo } from '../model/last-seen.ts';
import type { ArmRun, CaseRun } from './keyed-case.ts';

/** A trial of about ten requests, mostly read from the prompt cache, and a judge's call on a few pages of output. */
const TYPICAL = {
  conversation: {
    usage: {
      input_tokens: 1000,
      cache_creation_input_tokens: 25_000,
      cache_read_input_tokens: 200_000,
      output_tokens: 6000,
    },
    ms: 90_000,
  },
  probe: { usage: { input_tokens: 15_000, output_tokens: 200 }, ms: 6000 },
  'wired-hook': { usage: { input_tokens: 0, output_tokens: 0 }, ms: 1500 },
  'hook-call': { usage: { input_tokens: 0, output_tokens: 0 }, ms: 100 },
};
const TYPICAL_CALL = { input_tokens: 8000, output_tokens: 1500 };

export interface Price {
  usd: number;
  /** `assumed` is for a model whose price is not known, which is taken to be the dearest on the list. */
  basis: 'measured' | 'listed' | 'assumed';
}

const MEASURES = ['trial_usd', 'trial_ms', 'call_usd'] as const;
type Measure = (typeof MEASURES)[number];
export type Figures = Partial<Pick<Memo, Measure>>;

/** What a trial and a call of the judge will take: as the same arm did, else as others on that model did, else a guess. */
export class Estimates {
  readonly #free: boolean;
  readonly #tallies = new Map<string, { sum: number; count: number }>();

  constructor(scripted: boolean) {
    this.#free = scripted;
  }

  /** Takes in what the store remembers of a case. Figures from another model say nothing of this one. */
  recall(run: CaseRun): void {
    for (const armRun of run.arms) {
      const { memo } = armRun;
      if (memo?.model === run.model) this.learn(run, armRun, { trial_usd: memo.trial_usd, trial_ms: memo.trial_ms });
      if (memo?.judge_model === run.judgeModel) this.learn(run, armRun, { call_usd: memo.call_usd });
    }
  }

  learn(run: CaseRun, armRun: ArmRun, figures: Figures): void {
    for (const measure of MEASURES) {
      const value = figures[measure];
      if (typeof value !== 'number') continue;
      for (const key of keysOf(run, armRun, measure)) {
        const { sum, count } = this.#tallies.get(key) ?? { sum: 0, count: 0 };
        this.#tallies.set(key, { sum: sum + value, count: count + 1 });
      }
    }
  }

  trial(run: CaseRun, armRun: ArmRun): Price {
    return this.#price(run.model, this.#best(run, armRun, 'trial_usd'), TYPICAL[run.planned.case.action.kind].usage);
  }

  call(run: CaseRun, armRun: ArmRun): Price {
    return this.#price(run.judgeModel, this.#best(run, armRun, 'call_usd'), TYPICAL_CALL);
  }

  trialMs(run: CaseRun, armRun: ArmRun): number {
    return this.#best(run, armRun, 'trial_ms') ?? TYPICAL[run.planned.case.action.kind].ms;
  }

  memoOf(run: CaseRun, armRun: ArmRun): Memo {
    const own = (measure: Measure): number | null => this.#mean(keysOf(run, armRun, measure)[0]);
    return {
      slot: armRun.slot,
      traits: armRun.traits,
      model: run.model,
      judge_model: run.judgeModel,
      trial_usd: own('trial_usd'),
      trial_ms: own('trial_ms'),
      call_usd: own('call_usd'),
    };
  }

  #price(model: string | null, measured: number | null, typical: Usage): Price {
    if (this.#free || model === null) return { usd: 0, basis: 'measured' };
    if (measured !== null) return { usd: measured, basis: 'measured' };
    const listed = priceOf(model, typical);
    return listed === null ? { usd: assumedUsd(typical), basis: 'assumed' } : { usd: listed, basis: 'listed' };
  }

  #best(run: CaseRun, armRun: ArmRun, measure: Measure): number | null {
    const [own, alike] = keysOf(run, armRun, measure);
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

function keysOf(run: CaseRun, { slot }: ArmRun, measure: Measure): [own: string, alike: string] {
  const alike = measure === 'call_usd' ? run.judgeModel : `${run.model} ${run.planned.case.action.kind}`;
  return [`${measure} ${slot}`, `${measure} ${alike}`];
}
