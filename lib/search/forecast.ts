import { priceOf } from '../llm/prices.ts';
import type { CaseResult } from '../model/case-result.ts';
import type { Experiment, PlannedCase } from '../model/experiment.ts';
import type { SearchPlan } from '../model/search.ts';
import type { CommandContext } from '../runs/context.ts';
import { describePlan, dryForecast } from '../runs/describe.ts';
import { resultsToForecastBy } from '../runs/history.ts';
import type { Plan } from '../runs/plan.ts';
import { firstRound } from '../runs/rounds.ts';
import { firstTrials } from '../runs/staging.ts';
import { ownCodeOf } from '../runs/trust.ts';
import { canDecide } from '../stats/power.ts';
import { LEVELS, MOST_TRIALS } from '../stats/staging.ts';
import { sumOrUnknown } from '../stats/summary.ts';

/** What a search does after it has measured the current version. */
export interface Work {
  /** It may be a mean. */
  candidates: number;
  /** How often a model is asked, unless that is once for each candidate. */
  questions?: number;
  /** Made with `times`. A case may stand here more than once. */
  trials: PlannedCase[];
}

export interface Workload<Details> {
  most: Work;
  /** `known` has the last result of each of the plan's cases that an earlier run measured. */
  likely(known: CaseResult[]): Work;
  /** Null if no model is asked. */
  proposal: { model: string; input_tokens: number; output_tokens: number } | null;
  notes: string[];
  details: Details;
}

/** A search that ends at a fix is taken to find it in its first or second round. */
export function likelyCandidates(rounds: number): number {
  return Math.min(rounds, 1.5);
}

/** The cases with the number of trials that each gets, over all versions. */
export function times(cases: readonly PlannedCase[], count: (planned: PlannedCase) => number): PlannedCase[] {
  return cases.map((each) => ({ ...each, settings: { ...each.settings, runs: Math.round(count(each)) } }));
}

/** The most trials that one version gets in a staged comparison. */
export function mostStaged({ settings }: PlannedCase): number {
  return Math.max(settings.runs, MOST_TRIALS.case);
}

/** The trials of both versions in a staged comparison that ends after its first round, or after `least` rounds. */
export function staged(cases: readonly PlannedCase[], { options }: Plan, least = 1): PlannedCase[] {
  return times(cases, (each) => 2 * Math.max(least, firstTrials(each, firstRound(options))));
}

/** The rounds after which a clean sweep of so many cases is proven. */
export function roundsToProve(cases: number): number {
  let rounds = 1;
  while (cases > 0 && !canDecide(Array(cases).fill([rounds, rounds]), 2 * LEVELS.main)) rounds++;
  return rounds;
}

/** What a search is likely to cost, and what it costs if every round is used and every comparison runs to its limit. */
export async function forecastWorkload<Details>(
  skill: string,
  { plan, everyCase, workload }: { plan: Plan; everyCase: Experiment; workload: Workload<Details> },
  { store, env }: CommandContext,
): Promise<SearchPlan & Details> {
  const { proposal, notes, details } = workload;
  const current = await dryForecast(plan, store);
  const { payer, scripted } = describePlan(plan, current, env);
  const asking = proposal && !scripted ? priceOf(plan.host.guessModel(proposal.model), proposal) : 0;
  const price = async ({ candidates, questions = candidates, trials }: Work) => {
    const fresh: Plan = { ...plan, experiment: { cases: trials }, options: { ...plan.options, reuse: 'fresh' } };
    const added = await dryForecast(fresh, store);
    const cost_usd = sumOrUnknown([current.cost_usd, added.cost_usd, asking && asking * questions]);
    return { trials: current.trials + added.trials, cost_usd, basis: added.basis };
  };
  const most = await price(workload.most);
  // A case that is refused a tool has no verdict, so the search would pay for it and then leave it out.
  const ungranted = plan.warnings.filter(({ code }) => code === 'TOOL_NOT_GRANTED');
  const likely = await price(workload.likely(resultsToForecastBy(plan.experiment, scripted, store)));
  return {
    skill,
    ...details,
    candidates: workload.most.candidates,
    ...most,
    likely_trials: likely.trials,
    likely_cost_usd: likely.cost_usd,
    payer,
    notes: [...notes, ...new Set(ungranted.map(({ message, fix }) => `${message} ${fix}`))],
    own_code: ownCodeOf(everyCase, env, plan.options.sandbox),
  };
}
