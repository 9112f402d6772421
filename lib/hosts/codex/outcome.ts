import { type Failure, failure, outage } from '../../model/trial.ts';
import { isRecord } from '../../system/documents.ts';
import { excerpt } from '../../system/text.ts';
import { crashed, timedOut } from '../endings.ts';
import type { TurnError } from './events.ts';
import type { Session } from './session.ts';

const USAGE_LIMIT = /^(usageLimit|\w+SpendLimit)Exceeded$/;
/** A refusal, or a conversation that grew too long, follows from what the trial did. An unknown model will not appear. */
const NO_OUTAGE =
  /^(contextWindowExceeded|sessionBudgetExceeded|\w+Policy|misalignmentPolicyViolation|tooManyDenials|modelNotFound)$/;

/** Why a session may not become a score, or null if it may. Only Codex's own events count, never the model's words. */
export function failureOf({ observer, exit, fault, ending, timeoutMs, silentMs, model }: Session): Failure | null {
  if (exit.cause === 'aborted' && !ending) return failure('not-run', 'The run was interrupted.');
  if (fault) return fault;
  if (observer.error) return apiFailure(observer.error);
  if (observer.reroutedTo)
    return outage(failure('model-changed', `${observer.reroutedTo} answered in place of ${model}.`));
  if (ending) return null;
  // A slow trial is usually stopped while it waits for a reply too, so only a silence of half the limit counts.
  if (exit.cause === 'timeout') return timedOut(timeoutMs, !observer.isBusy && silentMs >= timeoutMs / 2);
  const what = exit.cause === 'unstarted' ? 'did not start' : `ended with exit code ${exit.code} and no result`;
  return crashed(`Codex ${what}`, excerpt(exit.stderr.slice(-600), 400), observer.transcript);
}

export function apiFailure({ message, codexErrorInfo: info }: TurnError): Failure {
  const [cause = '', detail] = isRecord(info) ? (Object.entries(info)[0] ?? []) : [String(info)];
  const status = isRecord(detail) ? detail.httpStatusCode : undefined;
  const request_id = /request id: ([\w-]+)/i.exec(message)?.[1] ?? null;
  const said = excerpt(message.replace(/,? \(?request id: [\w-]+\)?/i, ''), 500);
  const found = { message: said, from_api: true, request_id };
  if (cause === 'unauthorized' || status === 401)
    return { ...found, kind: 'login', message: `${said} Run \`codex login\`, or check your key.` };
  if (USAGE_LIMIT.test(cause)) return { ...found, kind: 'usage-limit' };
  if (cause === 'rateLimitExceeded' || status === 429) return outage({ ...found, kind: 'rate-limit' });
  return NO_OUTAGE.test(cause) ? { ...found, kind: 'api' } : outage({ ...found, kind: 'api' });
}
