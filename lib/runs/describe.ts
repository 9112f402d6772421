import { forecastOf } from '../cache/forecast.ts';
import { type Identify, type KeyedCase, keyCase } from '../cache/keyed-case.ts';
import type { Lookup } from '../cache/lookup.ts';
import { promptOf } from '../model/case.ts';
import { caseNames, named } from '../model/case-name.ts';
import type { DryRun, Forecast } from '../model/dry-run.ts';
import { usesJudge, usesModel } from '../model/experiment.ts';
import { hostVersion, unlessUsual } from '../model/host.ts';
import type { Plugin } from '../model/plugin.ts';
import { graderInfo } from '../score/case-result.ts';
import type { RunFolder, Store } from '../store/store.ts';
import { cached } from '../system/cached.ts';
import type { Env } from '../system/process.ts';
import { redacted } from '../system/redaction.ts';
import { unstaged } from '../workspace/stage.ts';
import { RUNS_SEARCHED, updatesFor } from './history.ts';
import type { Plan } from './plan.ts';
import { sensitivityOf } from './rounds.ts';
import { ownCodeOf } from './trust.ts';

/** Says what a run would do. It starts nothing, and needs no login. */
export function describePlan(plan: Plan, forecast: Forecast, callerEnv: Env): DryRun {
  const { experiment, options, variables } = plan;
  const scripted = options.modelScript !== undefined;
  const secretNames = Object.keys(variables.secrets);
  const { judgePayer } = plan.host.account();
  const labels = caseNames(experiment.cases.map((planned) => named(planned.case)));
  const shown = (model: string): string => plan.host.modelName?.(model) ?? model;
  const described: DryRun = {
    cases: experiment.cases.map((planned) => {
      const { case: testCase, settings, arms, blocked } = planned;
      return {
        id: testCase.id,
        name: testCase.name,
        label: labels.get(testCase.id),
        format: testCase.format,
        prompt: promptOf(testCase),
        graders: testCase.graders.map(graderInfo),
        trials: blocked ? 0 : settings.runs * arms.length,
        target: testCase.target?.name ?? null,
        arms: arms.map(({ name }) => name),
        model: usesModel(planned) ? shown(settings.model) : null,
        ...(settings.effort && { effort: settings.effort }),
        judge_model: usesJudge(planned) ? shown(settings.judgeModel) : null,
        threshold: settings.threshold,
        skipped: blocked?.reason ?? null,
      };
    }),
    not_run: plan.notRun,
    problems: plan.problems,
    warnings: plan.warnings,
    findings: plan.validation?.findings ?? [],
    forecast,
    sensitivity: sensitivityOf(plan),
    scripted,
    project_file: options.projectFile,
    payer: scripted || !experiment.cases.some(usesModel) ? null : plan.host.account().payer,
    ...(judgePayer && !scripted && experiment.cases.some(usesJudge) ? { judge_payer: judgePayer } : {}),
    ...(secretNames.length > 0 ? { secret_variables: secretNames } : {}),
    own_code: ownCodeOf(experiment, callerEnv, options.sandbox),
  };
  return redacted(described);
}

export async function dryForecast(plan: Plan, store: Store, resumed?: RunFolder): Promise<Forecast> {
  const { cases, lookup } = await storedCases(plan, store, resumed);
  return forecastOf(cases, plan.experiment.judgePrompt, lookup, plan.options.concurrency);
}

/** A plan's cases with their stored trials. It may not start the host, so it goes by the host's files and by earlier runs. */
export async function storedCases(
  { experiment, options, isolation, host }: Plan,
  store: Store,
  resumed?: RunFolder,
): Promise<{ cases: KeyedCase[]; lookup: Lookup }> {
  const runs = store.runs().slice(0, RUNS_SEARCHED);
  const earlier = [resumed ?? [], runs]
    .flat()
    .flatMap((run) => run.tryManifest()?.provenance ?? [])
    .filter((each) => hostVersion(each) && unlessUsual(each.host) === unlessUsual(host.id));
  const version = host.guessVersion() ?? earlier.map(hostVersion)[0] ?? null;
  const identify: Identify = async (model) => ({
    version,
    model: earlier.find(({ models }) => Object.hasOwn(models, model))?.models[model] ?? host.guessModel(model),
  });
  const snapshots = new Map<Plugin, ReturnType<Lookup['snapshotOf']>>();
  const lookup: Lookup = {
    pool: store.pool,
    runId: resumed?.id ?? '',
    host,
    account: host.account(),
    isolation,
    reuse: options.reuse,
    scripted: options.modelScript !== undefined,
    snapshotOf: (plugin) => cached(snapshots, plugin, () => unstaged(plugin, isolation.suitePaths)),
    updates: updatesFor(options, store, resumed),
    claims: new Map(),
    contents: new Map(),
  };
  const cases = await Promise.all(experiment.cases.map((planned) => keyCase(planned, identify, lookup)));
  return { cases, lookup };
}
