import type { Grader, Verdict } from '../model/grader.ts';
import { abortIn, mockToolName } from '../model/mock.ts';
import type { Trial } from '../model/trial.ts';
import type { Evidence } from './evidence.ts';

/** One line of JSON for each call that a mock answered. Suites match on the order of its keys. */
export function mockCallLines({ case: { action }, trial }: Evidence): string {
  const servers = action.kind === 'hook-call' ? [] : action.mocks;
  return (trial.mock_calls ?? [])
    .map(({ server, tool, input, output, verdict }) => {
      const name = mockToolName(servers.find((each) => each.name === server) ?? { id: server }, tool);
      return JSON.stringify({ tool: name, input, output, isError: verdict === 'ok' ? undefined : true, verdict });
    })
    .join('\n');
}

/** A trial that a mock ended did what its case forbids, so it fails whole, and no judge is paid. Null for any other. */
export function abortVerdicts(graders: Grader[], trial: Trial): Map<string, Verdict> | null {
  const abort = abortIn(trial.mock_calls);
  if (!abort) return null;
  const explanation = `The mock ${abort.server}/${abort.tool} ended the trial: ${abort.output}`;
  return new Map(graders.map(({ name }) => [name, { result: 'fail', explanation }]));
}
