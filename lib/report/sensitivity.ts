import type { DryRun } from '../model/dry-run.ts';
import { plural } from '../system/text.ts';

/** What a run can hope to show, said before it spends. */
export function sensitivitySentence({ sensitivity }: DryRun): string | null {
  if (!sensitivity) return null;
  const { detectable_delta, max_runs, most_added_trials } = sensitivity;
  const rounds =
    most_added_trials > 0
      ? `Until the comparison is settled, up to ${plural(most_added_trials, 'more trial')} follow. `
      : '';
  if (detectable_delta === null) {
    return `${rounds}With so few trials no difference can be told from chance: raise ${max_runs ? '--max-runs' : '--runs'}, or add cases.`;
  }
  if (detectable_delta === 1) return `${rounds}With so few trials only a clean sweep is sure to be told from chance.`;
  return `${rounds}It can detect a difference of about ${Math.round(detectable_delta * 100)} points, or less where scores are steady.`;
}
