// What every host does alike before a session.

import { isProbe } from '../model/actions.ts';
import type { PlannedArm, PlannedCase } from '../model/experiment.ts';
import { findSkill } from '../model/plugin.ts';
import type { TrialRequest } from './host.ts';
import { writePatterns } from './tools.ts';
import type { GuardRules } from './write-rules.ts';

function filledIn(text: string, { workspace }: TrialRequest): string {
  return text.replaceAll('{workspace}', () => workspace.root);
}

/** The prompt, and then the further turns. */
export function userMessages(request: TrialRequest): string[] {
  return [request.arm.prompt, ...request.arm.turns].map((text) => filledIn(text, request));
}

/** All but the folders, which depend on the host's own sandbox. */
export function guardRules(request: TrialRequest): Omit<GuardRules, 'writable' | 'hidden'> {
  const { planned, arm, action, workspace, isolation } = request;
  const answers = Object.entries(action.answers).map(([question, answer]) => [question, filledIn(answer, request)]);
  return {
    cwd: workspace.cwd,
    unconfined: !isolation.sandbox,
    writePatterns: writePatterns(planned.grants.rules),
    answers: Object.fromEntries(answers),
    stopAtSkill: isProbe(action.kind) ? probeEnding(planned, arm) : null,
  };
}

/** The call that ends a probe, whichever skill it names. */
const MOST_SKILL_CALLS = 3;

/** Says of each Skill call whether the probe is decided. The model may call another skill first and this one next. */
function probeEnding(planned: PlannedCase, { plugin }: PlannedArm): (invoked: string) => boolean {
  const watched = planned.selection.flatMap(({ skills }) => skills);
  let calls = 0;
  return (invoked) => {
    const skill = plugin && findSkill(plugin, invoked.trim());
    calls++;
    return calls >= MOST_SKILL_CALLS || (!!skill && (watched.length === 0 || watched.includes(skill.name)));
  };
}
