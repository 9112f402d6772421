import { join } from 'node:path';
import { Lab, type LabSetup } from '../engine/lab.ts';
import { openResources } from '../engine/resources.ts';
import { RunLease } from '../engine/run-lease.ts';
import { usesModel } from '../model/experiment.ts';
import { type Manifest, totalCostUsd } from '../model/manifest.ts';
import type { Measurement } from '../model/measurement.ts';
import { problem } from '../model/problem.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { caseResult } from '../score/case-result.ts';
import { packageGate, suiteGate, targetGate } from '../score/gates.ts';
import { buildScorecard } from '../score/scorecard.ts';
import type { RunFolder } from '../store/store.ts';
import { removeTree } from '../system/files.ts';
import { displayPath, isFile, relocated } from '../system/paths.ts';
import { changedSince } from '../workspace/stage.ts';
import type { CommandContext } from './context.ts';
import { describePlan } from './describe.ts';
import { updatesFor, withPrevious } from './history.ts';
import type { Plan } from './plan.ts';
import { manifestOf, provenanceOf } from './provenance.ts';
import { askedFields, shownRequest } from './request.ts';
import { comparisonRules } from './rounds.ts';
import { searchesOf } from './searches.ts';

/** A run that has begun: this process holds it, its models are pinned, and its manifest is written. */
export interface OpenRun extends AsyncDisposable {
  plan: Plan;
  lab: Lab;
  folder: RunFolder;
  manifest: Manifest;
  lease: RunLease;
  cwd: string;
}

/** A run's place among those of several models. */
export interface Membership {
  groupId: string;
  /** The model, as `--models` names it. */
  name: string;
  spentElsewhereUsd(): number;
  isOnExtraUsage(): boolean;
  onPay(): void;
}

export function labSetup({ host, options, isolation, experiment }: Plan, context: CommandContext): LabSetup {
  const { reuse, concurrency, maxCostUsd, workspaceRoot, keepWorkspace, projectDir, timeoutSeconds } = options;
  return {
    host,
    pool: context.store.pool,
    needsModel: experiment.cases.some((planned) => !planned.blocked && usesModel(planned)),
    scripted: options.modelScript !== undefined,
    isolation,
    placement: { workspaceRoot, keepWorkspace, projectDir, timeoutSeconds },
    reuse,
    concurrency,
    maxCostUsd,
    callerEnv: context.env,
    signal: context.signal,
  };
}

/** Opens a lab on the account of a new run, or of the one to resume, and announces the plan. */
export async function startRun(
  plan: Plan,
  context: CommandContext,
  resume?: RunFolder,
  member?: Membership,
): Promise<OpenRun> {
  const { store, listener, cwd, signal } = context;
  const setup = { ...labSetup(plan, context), updates: updatesFor(plan.options, store, resume) };
  const resources = await openResources(setup);
  let held: RunLease | undefined;
  const close = async (): Promise<void> => {
    held?.release();
    // The host did not even start, so there is no run to keep.
    if (held && !resume && !isFile(held.run.path('manifest.json'))) removeTree(held.run.dir);
    await resources[Symbol.asyncDispose]();
  };
  try {
    const folder = resume ?? store.createRun(plan.workflow, member ? `${plan.name}-${member.name}` : plan.name);
    const lease = new RunLease(folder, setup.scripted || !setup.needsModel);
    held = lease;
    await lease.poolIsFree(signal);
    const lab = new Lab(setup, resources, {
      runId: folder.id,
      opening: lease.carried,
      spentElsewhereUsd: member?.spentElsewhereUsd,
      isOnExtraUsage: member?.isOnExtraUsage,
      onPay(spending) {
        lease.account(spending);
        member?.onPay();
      },
      onUse: (id) => folder.noteTrial(id),
      onEvent(event) {
        lease.see(event);
        listener.onEvent(event, lease.progress);
      },
    });
    const startedAt = resume?.manifest().started_at ?? new Date().toISOString();
    const { forecast, keys, versions } = await lab.forecast(plan.experiment);
    const origin = { cwd, store: store.root };
    const manifest = {
      ...manifestOf(plan, folder.id, await provenanceOf(plan, lab), startedAt),
      origin,
      slots: keys,
      ...(member && { group: member.groupId }),
      ...(versions.length > 0 ? { earlier_versions: versions } : {}),
    };
    folder.write('manifest.json', manifest);
    const warnings = [...plan.warnings, ...lab.warnings(plan.experiment)];
    listener.onPlan(describePlan({ ...plan, warnings }, forecast, context.env));
    return { plan, lab, folder, manifest, lease, cwd, [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}

export function scoreRun(
  { plan, lab, folder, manifest, lease, cwd }: OpenRun,
  { cases, spending, stop }: Measurement,
): Scorecard {
  const { options, validation } = plan;
  const { provenance, scripted } = manifest;
  const show = (path: string): string => displayPath(path, cwd);
  const results = cases.map((each) => caseResult(each, show(each.planned.case.file)));
  const targets = new Set(cases.flatMap(({ planned }) => (!planned.blocked && planned.case.target) || []));
  const changed = [...targets].flatMap((target) =>
    changedSince(lab.staged(target)).map((path) => show(join(target.root, path))),
  );
  const damaged = lab
    .takeDamaged()
    .map((file) =>
      problem('STORE_DAMAGED', { file }, 'This stored file was missing or damaged, so its work was done again.', ''),
    );
  const problems = relocated(plan.problems, cwd);
  const request = shownRequest(plan.workflow, manifest.options, folder.store().root, cwd);
  const planned = plan.experiment.cases.map((each) => each.case);
  return buildScorecard({
    run_id: folder.id,
    skill_name: plan.name,
    scripted,
    stop,
    cost_usd: totalCostUsd(spending),
    known_cost_usd: spending.known_cost_usd,
    unpriced_tokens: spending.unpriced_tokens,
    started_at: manifest.started_at,
    duration_ms: lease.elapsedMs(),
    ...askedFields(request, searchesOf(planned, results, request, cwd)),
    shard: options.shard ?? null,
    provenance,
    cases: withPrevious(results, manifest, folder),
    not_run: plan.notRun,
    decision: comparisonRules(plan),
    problems,
    warnings: relocated([...plan.warnings, ...lab.warnings(plan.experiment), ...damaged], cwd),
    gates: [
      ...(validation ? [packageGate(relocated(validation.findings, cwd))] : []),
      suiteGate(problems),
      targetGate(changed),
    ],
  });
}
