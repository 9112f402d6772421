import { priceOf } from '../llm/prices.ts';
import type { PlannedCase } from '../model/experiment.ts';
import type { SearchPlan } from '../model/search.ts';
import type { CommandContext } from '../runs/context.ts';
import { describePlan, dryForecast } from '../runs/describe.ts';
import type { Plan } from '../runs/plan.ts';
import { sumOrUnknown } from '../stats/summary.ts';

export interface Workload {
  /** A case stands here once for each version that it is put to. */
  cases: PlannedCase[];
  proposals: number;
  proposerModel: string;
  typicalProposal: { input_tokens: number; output_tokens: number };
}

/** What a search costs if nothing is reused. */
export async function forecastWorkload(
  plan: Plan,
  { cases, proposals, proposerModel, typicalProposal }: Workload,
  { store, env }: CommandContext,
): Promise<Pick<SearchPlan, 'trials' | 'cost_usd' | 'basis' | 'payer'>> {
  const unreused: Plan = { ...plan, experiment: { cases }, options: { ...plan.options, reuse: 'fresh' } };
  const forecast = await dryForecast(unreused, store);
  const { payer, scripted } = describePlan(plan, forecast, env);
  const proposalCosts = Array.from({ length: scripted ? 0 : proposals }, () =>
    priceOf(plan.host.guessModel(proposerModel), typicalProposal),
  );
  const { trials, cost_usd, basis } = forecast;
  return { trials, cost_usd: sumOrUnknown([cost_usd, ...proposalCosts]), basis, payer };
}
