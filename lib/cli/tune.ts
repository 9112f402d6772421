import { renderTunePlan, renderTuning } from '../report/tuning.ts';
import { oneLine } from '../search/tune/edit.ts';
import { forecastTuning, tune, tuneState } from '../search/tune/tune.ts';
import { runSearchCommand } from './search.ts';

export function run(args: string[]): Promise<number> {
  return runSearchCommand(args, {
    name: 'tune',
    summary: 'Searches for a description with which a skill triggers better.',
    suites: 'probes',
    settings: (shared, { maxChars = 600, candidate = [] }) => ({
      ...shared,
      maxChars,
      candidates: candidate.map(oneLine),
    }),
    settingsOf: (resumed) => tuneState.read(resumed).settings,
    forecast: forecastTuning,
    search: tune,
    renderPlan: renderTunePlan,
    render: renderTuning,
  });
}
