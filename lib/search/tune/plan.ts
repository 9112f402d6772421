import type { TunePlan, TuneSettings } from '../../model/tuning.ts';
import { countUnits, type Split } from '../../plan/probe-splits.ts';
import type { CommandContext } from '../../runs/context.ts';
import { plural } from '../../system/text.ts';
import { forecastWorkload } from '../forecast.ts';
import type { Tunable } from './load.ts';

const TYPICAL_PROPOSAL = { input_tokens: 5000, output_tokens: 1000 };
/** With fewer, even a clean sweep would come by chance more than once in forty. */
const FEWEST_TO_CONFIRM = 6;

/** The most that a search can cost: every round is used, and nothing is reused. */
export async function forecastSearch(
  { skill, probes, everyProbe, plan }: Tunable,
  settings: TuneSettings,
  context: CommandContext,
): Promise<TunePlan> {
  const inSplit = (wanted: Split) => probes.filter(({ split }) => split === wanted);
  const heldOut = inSplit('held-out');
  const candidates = settings.candidates.length || settings.rounds;
  const confirmation = everyProbe.cases.filter((each) => heldOut.some(({ id }) => id === each.case.id));
  const cases = [
    ...Array.from({ length: 1 + candidates }, () => plan.experiment.cases).flat(),
    ...confirmation,
    ...confirmation,
  ];
  const proposals = settings.candidates.length > 0 ? 0 : settings.rounds;
  const workload = { cases, proposals, proposerModel: settings.proposerModel, typicalProposal: TYPICAL_PROPOSAL };
  const positives = countUnits(heldOut.filter(({ role }) => role === 'positive'));
  const notes = [
    positives < FEWEST_TO_CONFIRM &&
      `Only ${plural(positives, 'held-out probe')} should trigger the skill. Confirming a gain takes at least ${FEWEST_TO_CONFIRM} that improve, so add more.`,
    positives === countUnits(heldOut) && 'No held-out probe checks for false matches. Add near misses.',
  ];
  return {
    skill: skill.name,
    probes: { train: inSplit('train').length, validation: inSplit('validation').length, held_out: heldOut.length },
    candidates,
    ...(await forecastWorkload(plan, workload, context)),
    notes: notes.filter((note) => note !== false),
  };
}
