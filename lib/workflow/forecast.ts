import { guessModel, priceOf } from '../claude/prices.ts';
import { judgeGroups } from '../grade/grade-trial.ts';
import type { Forecast } from '../model/dry-run.ts';
import { usesClaude } from '../run/plan.ts';
import { sum, sumOrUnknown } from '../stats/summary.ts';
import type { Prepared } from './prepare.ts';

/** A trial of about ten requests, mostly read from the prompt cache, and a judge's call on a few pages of output. */
const TYPICAL_TRIAL = {
  input_tokens: 1000,
  cache_creation_input_tokens: 25_000,
  cache_read_input_tokens: 200_000,
  output_tokens: 6000,
};
const TYPICAL_PROBE = { input_tokens: 15_000, output_tokens: 200 };
const TYPICAL_CALL = { input_tokens: 8000, output_tokens: 1500 };

export function forecastOf({ plan, options }: Prepared): Forecast {
  const arms = plan
    .filter(({ blocked }) => !blocked)
    .flatMap((planned) => planned.arms.map((arm) => ({ planned, arm })));
  const parts = arms.map(({ planned, arm }) => {
    const { runs, votes, model, judgeModel } = planned.settings;
    const calls = runs * judgeGroups(arm.graders).length * (Math.floor(votes / 2) + 1);
    const trialUsd = usesClaude(planned)
      ? priceOf(guessModel(model), planned.case.action.kind === 'probe' ? TYPICAL_PROBE : TYPICAL_TRIAL)
      : 0;
    const callUsd = calls > 0 ? priceOf(guessModel(judgeModel), TYPICAL_CALL) : 0;
    return { runs, calls, costUsd: trialUsd === null || callUsd === null ? null : runs * trialUsd + calls * callUsd };
  });
  const costUsd = options.modelScript ? 0 : sumOrUnknown(parts.map((part) => part.costUsd));
  const free = options.modelScript ? 'the model is scripted' : 'no model is needed';
  return {
    trials: sum(parts.map(({ runs }) => runs)),
    judge_calls: sum(parts.map(({ calls }) => calls)),
    cost_usd: costUsd,
    basis: costUsd === 0 ? free : costUsd === null ? "a model's price is not known" : 'a rough guess from list prices',
  };
}
