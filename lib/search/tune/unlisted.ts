import { openResources } from '../../engine/resources.ts';
import { refuse } from '../../model/problem.ts';
import type { CommandContext } from '../../runs/context.ts';
import type { Plan } from '../../runs/plan.ts';
import { labSetup } from '../../runs/run.ts';

/** No description can do better than another where the model is shown none. One free session tells. */
export async function refuseUnlistedDescriptions(plan: Plan, context: CommandContext): Promise<void> {
  const [planned] = plan.experiment.cases;
  const arm = planned?.arms[0];
  if (!plan.host.mayOmitDescriptions || !planned || !arm) return;
  await using resources = await openResources(labSetup(plan, context));
  const { model } = await resources.connection.identify(planned.settings.model);
  const descriptions = Object.values(
    (await resources.connection.listing({ planned, arm, model, isolation: plan.isolation })) ?? {},
  );
  if (descriptions.length === 0 || descriptions.some(Boolean)) return;
  const message = `Codex shows ${model} only the names of skills, so no description can change its choice.`;
  refuse('TUNE_NAMES_ONLY', null, message, 'Tune it on Claude Code, or try another name with `skill-lab evaluate`.');
}
