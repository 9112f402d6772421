import { readCredentials } from '../hosts/claude/credentials.ts';
import { guessModel } from '../llm/prices.ts';
import type { Forecast } from '../model/dry-run.ts';
import type { Plugin } from '../model/plugin.ts';
import { openCase } from '../plan/keyed-case.ts';
import { usesClaude, usesJudge } from '../plan/experiment.ts';
import type { Lookup } from '../plan/reuse.ts';
import { unstaged } from '../workspace/stage.ts';
import type { RunFolder, Store } from '../store/store.ts';
import { forecastOf } from '../plan/forecast.ts';
import type { Prepared } from './plan.ts';
import { readVariables } from '../plan/variables.ts';

const RUNS_SEARCHED = 20;

/** The forecast of a dry run. It may not start Claude Code, so it takes the version and the models' ids from earlier runs. */
export function survey({ plan, options, suitePaths }: Prepared, store: Store, resumed?: RunFolder): Forecast {
  const runs = store.runs().slice(0, RUNS_SEARCHED);
  const earlier = runs.flatMap((run) => run.tryManifest()?.provenance ?? []).filter((each) => each.claude_version);
  const pin = (model: string): string =>
    earlier.find(({ models }) => Object.hasOwn(models, model))?.models[model] ?? guessModel(model);
  const seen = new Map<Plugin, ReturnType<Lookup['stagedOf']>>();
  const lookup: Lookup = {
    pool: store.pool,
    options,
    runId: resumed?.id ?? '',
    env: readVariables(options.env).env,
    stagedOf: (plugin) => {
      const staged = seen.get(plugin) ?? unstaged(plugin, [...suitePaths, store.root]);
      seen.set(plugin, staged);
      return staged;
    },
  };
  const engine = {
    claudeVersion: earlier[0]?.claude_version ?? null,
    endpoint: options.modelScript ? 'scripted' : readCredentials(process.env).endpoint,
  };
  const cases = plan.map((planned) => {
    const model = usesClaude(planned) ? pin(planned.settings.model) : null;
    const judgeModel = usesJudge(planned) ? pin(planned.settings.judgeModel) : null;
    return openCase(planned, { ...engine, model, judgeModel }, lookup);
  });
  return forecastOf(cases, lookup);
}
