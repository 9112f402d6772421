import type { DryRun, Forecast } from '../model/dry-run.ts';
import { plural } from '../system/text.ts';
import { dollars } from './format.ts';

/** In simulation a harmless edit adds a quarter of the first round where cases are steady, and up to this much where not. */
const LIKELY_ADDED = 1.5;

function stagedSentence({ trials, cost_usd }: Forecast, most: number): string {
  const priced = (count: number): string =>
    `${count}${cost_usd && trials ? ` (${dollars((count * cost_usd) / trials)})` : ''}`;
  const likely = Math.ceil(LIKELY_ADDED * trials);
  const usually = likely > 0 && likely < most ? `likely ${priced(likely)} or fewer, and ` : '';
  return `More trials follow only where the answer leans: ${usually}at most ${priced(most)}. `;
}

/** What a run can hope to show, said before it spends. */
export function sensitivitySentence({ sensitivity, cases, forecast }: DryRun): string | null {
  if (!sensitivity) return null;
  const { detectable_delta, max_runs, most_added_trials } = sensitivity;
  const rounds =
    most_added_trials === 0
      ? ''
      : cases.some(({ arms }) => arms.includes('old'))
        ? stagedSentence(forecast, most_added_trials)
        : `Until the comparison is settled, up to ${plural(most_added_trials, 'more trial')} follow. `;
  if (detectable_delta === null) {
    return `${rounds}With so few trials no difference can be told from chance: raise ${max_runs ? '--max-runs' : '--runs'}, or add cases.`;
  }
  if (detectable_delta === 1) return `${rounds}With so few trials only a clean sweep is sure to be told from chance.`;
  return `${rounds}It can detect a difference of about ${Math.round(detectable_delta * 100)} points, or less where scores are steady.`;
}
