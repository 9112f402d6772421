// The ways in which a session of any host may be cut short.
import type { Transcript } from '../model/transcript.ts';
import { type Failure, failure, outage } from '../model/trial.ts';

export function timedOut(limitMs: number, wasWaitingOnApi: boolean): Failure {
  return wasWaitingOnApi
    ? outage(failure('timeout', `After ${limitMs / 1000} s it was still waiting for the model API.`))
    : failure('timeout', `It had not finished after ${limitMs / 1000} s. Raise --timeout.`);
}

/** Once the model has called a tool, the crash may be its doing. */
export function crashed(what: string, said: string, transcript: Transcript): Failure {
  const crash = failure('crash', `${what}${said ? `: ${said}` : '.'}`);
  return transcript.some(({ kind }) => kind === 'tool') ? crash : outage(crash);
}
