import type { CaseResult } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { describeFailure, type Failure } from '../model/trial.ts';
import { groupBy } from '../stats/summary.ts';
import { plural } from '../system/text.ts';
import { resumeCommand } from './commands.ts';
import { grouped, type Item, itemAbout, type Mentioner, placedTrials } from './items.ts';

const API_BODY = /\{"type":"error","error":\{.*?"message":"((?:[^"\\]|\\.)*)".*?(?:\}(?![,}])|$)/s;
const REQUEST_ID = /\breq_\w+/;

/** A failure's message without the API's JSON wrapping and request id, so that trials lost to one cause read alike. */
export function plainMessage(message: string): string {
  return message
    .replace(API_BODY, (_, words: string) => words.replace(/\\(["\\/])/g, '$1'))
    .replace(/(?<![.!?…])$/, '.');
}

function requestOf({ request_id, message }: Failure): string | undefined {
  return request_id ?? REQUEST_ID.exec(message)?.[0];
}

/** Why a case, or some of its trials, has no score. */
export function errorsOf(result: CaseResult): string[] {
  if (!result.verdict) return [`${result.status}. ${result.reason ?? ''}`];
  return Object.entries(result.arms).flatMap(([name, arm]) => {
    const cause = arm?.trials.find(({ failure }) => failure)?.failure;
    if (!arm || !cause) return [];
    return [`${arm.errors} of ${plural(arm.trials.length, `"${name}" trial`)} not measured. ${describeFailure(cause)}`];
  });
}

/** One item for each cause, however many cases and arms it struck. The last says how to retry. */
export function unmeasuredItems(card: Scorecard, mention: Mentioner): Item[] {
  const lost = card.cases.flatMap((each) =>
    placedTrials(each).flatMap((at) =>
      at.trial.failure ? { failure: at.trial.failure, about: mention(each, at) } : [],
    ),
  );
  const causes = groupBy(lost, ({ failure }) => plainMessage(failure.message)).map((same) => {
    const [{ failure }] = same;
    const trials = plural(same.length, 'trial');
    const about = same.map((each) => each.about);
    if (same.some((each) => card.stop?.message.includes(each.failure.message)))
      return itemAbout(about, `${trials}, lost to the error that stopped the run.`);
    const request = requestOf(failure);
    return itemAbout(about, `${trials}. ${plainMessage(failure.message)}${request ? ` (request ${request})` : ''}`);
  });
  const blocked = grouped(card.cases, mention, (each) =>
    !each.verdict && !placedTrials(each).some(({ trial }) => trial.failure || trial.hampered)
      ? [`${each.status === 'skipped' ? 'skipped' : 'not run'}. ${each.reason ?? ''}`]
      : [],
  );
  const retry = { advice: 'Retry with:', command: resumeCommand(card) };
  return [...blocked, ...causes.map((item, index) => (index === causes.length - 1 ? { ...item, ...retry } : item))];
}
