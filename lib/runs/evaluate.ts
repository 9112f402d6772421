import type { DryRun } from '../model/dry-run.ts';
import type { Measurement } from '../model/measurement.ts';
import type { RunOptions } from '../model/options.ts';
import { usualArms } from '../plan/arms.ts';
import { noOwnSkillWarning } from '../plan/own-skill.ts';
import type { RunFolder } from '../store/store.ts';
import { checkSchemas } from '../suite/check-schemas.ts';
import { filterCases } from '../suite/filter.ts';
import { loadSuites } from '../suite/load.ts';
import { Targets } from '../target/locate.ts';
import { oldVersions } from '../versions/against.ts';
import { uncommittedEdits } from '../versions/uncommitted.ts';
import { temporaryFolders } from '../workspace/scratch.ts';
import { onlyChanged } from './changed.ts';
import { type CommandContext, inStoreOf } from './context.ts';
import { describePlan, dryForecast } from './describe.ts';
import { editsSince, withoutStaleBuilds } from './edits.ts';
import { type FinishedRun, restoreOutputs, writeOutputs } from './outputs.ts';
import { checkPackages } from './package-gates.ts';
import { makePlan, type Plan } from './plan.ts';
import { checkComparisonFlags, measureInRounds, staged } from './rounds.ts';
import { type OpenRun, scoreRun, startRun } from './run.ts';
import { requireTrust } from './trust.ts';

/** Loads and checks everything that a run would, and starts nothing. */
export async function dryRun(options: RunOptions, context: CommandContext, resume?: RunFolder): Promise<DryRun> {
  if (options.modelScript) {
    const { isScriptModule, readModelScript } = await import('./model-script.ts');
    if (!isScriptModule(options.modelScript)) readModelScript(options.modelScript);
  }
  using folders = temporaryFolders();
  const plan = await planEvaluation(options, inStoreOf(resume, context), false, folders.newFolder);
  const described = describePlan(plan, await dryForecast(plan, resume?.store() ?? context.store, resume), context.env);
  const uncommitted = plan.staging ? [] : await uncommittedEdits(plan.experiment, plan.isolation);
  return uncommitted.length > 0 ? { ...described, uncommitted } : described;
}

/** Plans, measures, scores and writes. */
export async function evaluate(options: RunOptions, caller: CommandContext, resume?: RunFolder): Promise<FinishedRun> {
  const context = inStoreOf(resume, caller);
  using folders = temporaryFolders();
  const makeThePlan = (mayStart: boolean): Promise<Plan> =>
    planEvaluation(options, context, mayStart, folders.newFolder);
  const earlier = resume?.tryScorecard();
  if (resume && earlier?.complete)
    return restoreOutputs({ scorecard: earlier, run: resume }, options, () => makeThePlan(false), context.cwd);
  const plan = await makeThePlan(true);
  await requireTrust(plan.experiment, context, options.sandbox);
  await using run = await startRun(plan, context, resume);
  return await finishRun(run, await measureInRounds(plan, run.lab));
}

export async function finishRun(run: OpenRun, measured: Measurement): Promise<FinishedRun> {
  const { measurement, warnings } = await withoutStaleBuilds(run.plan, run.lab, measured);
  const plan = { ...run.plan, warnings: [...run.plan.warnings, ...warnings] };
  return writeOutputs(plan, scoreRun({ ...run, plan }, measurement), run.folder, run.cwd);
}

export async function planEvaluation(
  options: RunOptions,
  context: CommandContext,
  mayStart: boolean,
  newFolder: () => string,
): Promise<Plan> {
  const targets = new Targets();
  const loaded = await checkSchemas(loadSuites(options.paths, targets, options));
  const cases = loaded.cases.length > 0 ? filterCases(loaded.cases, options, loaded.problems) : [];
  const old = await oldVersions(cases, options, newFolder);
  const suites = { ...loaded, cases, paths: [...loaded.paths, ...(old?.suitePaths ?? [])] };
  const checked = checkPackages(suites, options, targets);
  const edits = old && editsSince(old, cases, [...suites.paths, context.store.root]);
  const request = {
    ...checked,
    workflow: 'evaluate',
    options: { ...options, ...old?.pinned },
    targets,
    mayStart,
    arms: usualArms(old?.byTarget),
    staging: edits ? { edited: edits.edited, shards: options.shard?.count ?? 1 } : undefined,
    staleBuilds: edits?.staleBuilds,
    warnings: [
      ...(edits?.warnings ?? []),
      ...(checked.warnings ?? []),
      ...(options.ablation === 'skill' ? noOwnSkillWarning(cases) : []),
    ],
  };
  const plan = await makePlan(checked.suites, request, context);
  // The project file's rules for a comparison are for the runs that have one.
  const fromFile = ['minDelta', 'maxRuns'].filter((name) => options.projectFile?.used.includes(name));
  const typed = { ...plan.options, ...Object.fromEntries(fromFile.map((name) => [name, undefined])) };
  checkComparisonFlags({ ...plan, options: typed });
  return staged(options.changed && edits ? await onlyChanged(plan, edits, context.store) : plan);
}
