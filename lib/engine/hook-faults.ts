import { hookRuns, started, type Transcript } from '../model/transcript.ts';
import { excerpt } from '../system/text.ts';
import { hookRuling } from '../target/hook-decision.ts';

/** Once or twice is a hook at work. */
const STOPS_BLOCKED_FROM = 3;

/** What went wrong with the hooks of a trial. The trial goes on without a failed hook, so no score shows it. */
export function hookFaults(transcript: Transcript): string[] {
  const runs = hookRuns(transcript);
  const failed = runs
    .filter(
      (run) => run.exit !== null && run.exit !== 0 && run.exit !== 2 && hookRuling(run.event, run).decision === 'none',
    )
    .map((run) => {
      // The plugin's copy stands in another folder in each trial.
      const said = excerpt(run.stderr.replace(/\/\S*\/plugins\/[^/\s]+\//g, ''), 160);
      return `a ${run.event} hook ${started(run) ? 'failed' : 'could not be run'} (exit ${run.exit})${said && `: ${said}`}`;
    });
  const blocks = runs.filter((run) => run.event === 'Stop' && hookRuling('Stop', run).decision === 'deny').length;
  const looped = blocks >= STOPS_BLOCKED_FROM ? [`a Stop hook blocked the end of the turn ${blocks} times`] : [];
  return [...new Set(failed), ...looped];
}
