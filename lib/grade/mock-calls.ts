import { mockedTools } from '../model/mock.ts';
import { toolCalls } from '../model/transcript.ts';
import type { Evidence } from './evidence.ts';

/** One line of JSON for each call that a mock answered. Suites match on the order of its keys. */
export async function mockCallLines(evidence: Evidence): Promise<string> {
  const { action } = evidence.case;
  const mocked = mockedTools(action.kind === 'hook-call' ? [] : action.mocks);
  return toolCalls(await evidence.transcript())
    .filter(({ name, outcome }) => mocked.includes(name) && (outcome === 'ok' || outcome === 'error'))
    .map(({ name: tool, input, output, outcome }) => {
      const how = outcome === 'ok' ? { verdict: 'ok' } : { isError: true, verdict: 'tool_error' };
      return JSON.stringify({ tool, input, output, ...how });
    })
    .join('\n');
}
