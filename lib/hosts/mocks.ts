import { Responder } from '../llm/mocks/responder.ts';
import type { HostedServer } from '../llm/mocks/serve.ts';
import type { Conversation } from '../model/case.ts';
import type { PlannedArm } from '../model/experiment.ts';
import type { MockServer } from '../model/mock.ts';
import type { HostResult } from '../model/trial.ts';
import { sumOrUnknown } from '../stats/summary.ts';
import type { TrialRequest } from './host.ts';

const CALLS_PER_TURN = 4;

export function mocksIn(arm: Pick<PlannedArm, 'plugin'>, action: Conversation): MockServer[] {
  return action.mocks.filter(({ shadows }) => arm.plugin || !shadows);
}

export interface TrialMocks {
  hosted: Map<string, HostedServer>;
  /** Adds the mocks' calls, cost and failure to a finished trial. */
  addTo(hostResult: HostResult): Promise<HostResult>;
}

/** A mock may end the session, which it does by setting `guard.stopped`. */
export async function startMocks(
  { arm, action, askForMock }: TrialRequest,
  guard: { stopped: boolean },
): Promise<TrialMocks> {
  const mocks = mocksIn(arm, action);
  if (mocks.length === 0) return { hosted: new Map(), addTo: async (hostResult) => hostResult };
  const responder = new Responder({
    ask: askForMock,
    budget: CALLS_PER_TURN * (action.maxTurns ?? Infinity),
    // The session ends at its next tool call or reply. Killing it would lose its cost.
    onEnd: () => {
      guard.stopped = true;
    },
  });
  const { serve } = await import('../llm/mocks/serve.ts');
  return {
    hosted: new Map(await Promise.all(mocks.map(async (mock) => [mock.id, await serve(mock, responder)] as const))),
    addTo: async (hostResult) => ({
      ...hostResult,
      cost_usd: sumOrUnknown([hostResult.cost_usd ?? null, await responder.finish()]),
      failure: responder.failure ?? hostResult.failure ?? null,
      mock_calls: responder.calls,
    }),
  };
}
