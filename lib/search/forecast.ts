import { priceOf } from '../llm/prices.ts';
import type { Experiment, PlannedCase } from '../model/experiment.ts';
import type { SearchPlan } from '../model/search.ts';
import type { CommandContext } from '../runs/context.ts';
import { describePlan, dryForecast } from '../runs/describe.ts';
import type { Plan } from '../runs/plan.ts';
import { ownCodeOf } from '../runs/trust.ts';
import { sumOrUnknown } from '../stats/summary.ts';

/** The most that a search does after it has measured the current version. */
export interface Workload<Details> {
  candidates: number;
  /** A case stands here once for each version that it is put to. */
  eachCandidate: readonly PlannedCase[];
  /** These are put to the winner and to the current version. */
  confirmation: PlannedCase[];
  /** Null if no model is asked. */
  proposal: { model: string; input_tokens: number; output_tokens: number } | null;
  notes: string[];
  details: Details;
}

/** What a search costs if every round is used and nothing is reused. */
export async function forecastWorkload<Details>(
  skill: string,
  { plan, everyCase, workload }: { plan: Plan; everyCase: Experiment; workload: Workload<Details> },
  { store, env }: CommandContext,
): Promise<SearchPlan & Details> {
  const { candidates, eachCandidate, confirmation, proposal, notes, details } = workload;
  const rounds = Array.from({ length: candidates }, () => eachCandidate);
  const cases = [plan.experiment.cases, ...rounds, confirmation, confirmation].flat();
  const unreused: Plan = { ...plan, experiment: { cases }, options: { ...plan.options, reuse: 'fresh' } };
  const forecast = await dryForecast(unreused, store);
  const { payer, scripted } = describePlan(plan, forecast, env);
  const asking = proposal && !scripted ? rounds.map(() => priceOf(plan.host.guessModel(proposal.model), proposal)) : [];
  const { trials, basis } = forecast;
  const cost_usd = sumOrUnknown([forecast.cost_usd, ...asking]);
  const own_code = ownCodeOf(everyCase, env, plan.options.sandbox);
  return { skill, ...details, candidates, trials, cost_usd, basis, payer, notes, own_code };
}
