import type { PlannedCase } from '../../model/experiment.ts';
import type { ImprovePlan, ImproveSettings } from '../../model/improvement.ts';
import type { CommandContext } from '../../runs/context.ts';
import { ownCodeOf } from '../../runs/trust.ts';
import { forecastWorkload } from '../forecast.ts';
import { runsToRecheck } from './guards.ts';
import type { Improvable } from './load.ts';
import { runsToConfirm } from './search.ts';

const TYPICAL_PROPOSAL = { input_tokens: 20_000, output_tokens: 3000 };

/** Which cases fail is not known yet, so it allows for every case in every round, and for half of them held out. */
export async function forecastSearch(
  { skill, plan }: Improvable,
  { rounds, proposerModel }: ImproveSettings,
  context: CommandContext,
): Promise<ImprovePlan> {
  const all = plan.experiment.cases.toSorted((a, b) => b.settings.runs - a.settings.runs);
  const inBothVersions = (cases: PlannedCase[], leastRuns: number): PlannedCase[] =>
    [...cases, ...cases].map((each) => ({
      ...each,
      settings: { ...each.settings, runs: Math.max(each.settings.runs, leastRuns) },
    }));
  const heldOut = all.slice(0, Math.ceil(all.length / 2));
  const mayAddRuns = plan.options.runs === undefined && all.length > 1;
  const confirmation = inBothVersions(heldOut, mayAddRuns ? runsToConfirm(heldOut.length) : 1);
  const recheck = all.length > 1 ? inBothVersions(all.slice(0, 1), runsToRecheck(1)) : [];
  const cases = [...all, ...Array.from({ length: rounds }, () => [...all, ...recheck]).flat(), ...confirmation];
  const workload = { cases, proposals: rounds, proposerModel, typicalProposal: TYPICAL_PROPOSAL };
  const note =
    all.length > 1
      ? `That allows for one case a round that seems broken. Each further one adds ${recheck.length * runsToRecheck(1)} or more trials.`
      : 'With one case none can be held out, so the verdict is at best inconclusive.';
  return {
    skill: skill.name,
    cases: all.length,
    candidates: rounds,
    ...(await forecastWorkload(plan, workload, context)),
    notes: [note],
    own_code: ownCodeOf(plan.experiment, context.env, plan.options.sandbox),
  };
}
