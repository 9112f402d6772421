import { renderImprovement, renderImprovePlan } from '../report/improvement.ts';
import { forecastImprovement, improve } from '../search/improve/improve.ts';
import { improveState } from '../search/improve/stored.ts';
import { runSearchCommand } from './search.ts';

export function run(args: string[]): Promise<number> {
  return runSearchCommand(args, {
    name: 'improve',
    summary: "Searches for small edits to a skill's text that fix its failing cases.",
    suites: 'suite',
    settings: (shared, { labels }) => ({ ...shared, labels }),
    settingsOf: (resumed) => improveState.read(resumed).settings,
    forecast: forecastImprovement,
    search: improve,
    renderPlan: renderImprovePlan,
    render: renderImprovement,
  });
}
