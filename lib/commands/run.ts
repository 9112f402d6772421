import { join } from 'node:path';
import type { CaseResult } from '../model/case-result.ts';
import type { DryRun } from '../model/dry-run.ts';
import type { Progress } from '../model/manifest.ts';
import { isSystemError, messageOf, type Problem, problem, refuse } from '../model/problem.ts';
import type { Scorecard, Stop } from '../model/scorecard.ts';
import { resumeCommand } from '../report/resume.ts';
import type { RunContext } from '../engine/lab.ts';
import { usesClaude } from '../plan/experiment.ts';
import { redactSuiteText } from '../engine/redaction.ts';
import { type CaseRun, type RunEvent, Runner } from '../engine/scheduler.ts';
import { removeAbandoned, Scratch } from '../workspace/scratch.ts';
import { caseFingerprint } from '../plan/trial-key.ts';
import { changedSince } from '../workspace/stage.ts';
import { inputStager } from '../workspace/stage-inputs.ts';
import { watchOver } from '../workspace/watchdog.ts';
import { caseResult } from '../score/case-result.ts';
import { suiteGate, targetGate } from '../score/gates.ts';
import { buildScorecard } from '../score/scorecard.ts';
import { DEFAULT_STORE, type RunFolder, type Store } from '../store/store.ts';
import { removeTree } from '../system/files.ts';
import { displayPath, isFile, realPath } from '../system/paths.ts';
import { connect } from './hosts.ts';
import { describe } from './describe.ts';
import { forecastOf } from '../plan/forecast.ts';
import { withPrevious } from './history.ts';
import type { Prepared } from './plan.ts';
import { manifestOf, provenanceOf, trialFlags } from './provenance.ts';
import { writeResultFile } from '../compat/outputs/result-files.ts';
import { decisionOf, measureInRounds } from './rounds.ts';
import { makeRunContext } from '../plan/isolation.ts';
import { Sitting } from '../engine/run-lease.ts';
import { readVariables } from '../plan/variables.ts';

/** Where a run stores its work, and how it reaches its caller. */
export interface Host {
  store: Store;
  signal: AbortSignal;
  /** Called once, after the free checks and before anything is paid for. */
  onPlan(plan: DryRun): void;
  onEvent(event: RunEvent, progress: Progress): void;
}

export interface Finished {
  scorecard: Scorecard;
  run: RunFolder;
}

/** A run that has been opened: its models are pinned, and its manifest is written. */
export interface OpenRun {
  run: RunFolder;
  context: RunContext;
  runner: Runner;
  cases: CaseRun[];
  /** The results as they stand. */
  results(): CaseResult[];
}

export interface Execution {
  /** The run to finish, in place of a new one. */
  resume?: RunFolder;
  pluginCache?: string;
  /** Decides which trials are made. By default, each case's planned number. */
  measure?: (open: OpenRun) => Promise<void>;
}

/** The one engine: every command that makes trials comes through here, and leaves a run in the store. */
export async function execute(prepared: Prepared, host: Host, execution: Execution = {}): Promise<Finished> {
  readVariables(prepared.options.env);
  const { resume } = execution;
  const store = resume?.store() ?? host.store;
  removeAbandoned();
  const scratch = new Scratch();
  const callOff = watchOver(scratch);
  const failed = new AbortController();
  const needsClaude = prepared.plan.some((planned) => !planned.blocked && usesClaude(planned));
  const connecting = needsClaude ? connect(prepared.options, scratch) : Promise.resolve(null);
  let sitting: Sitting | undefined;
  try {
    const claude = (await connecting)?.claude ?? null;
    const run = resume ?? store.createRun(prepared.workflow, prepared.name);
    sitting = new Sitting(run, !needsClaude || prepared.options.modelScript !== undefined);
    const signal = AbortSignal.any([host.signal, failed.signal]);
    await sitting.poolIsFree(signal);
    const pluginCache = execution.pluginCache ?? null;
    const context = makeRunContext(prepared, { runId: run.id, claude, store, scratch, pluginCache, signal });
    const stage = inputStager(scratch.newFolder);
    const plan = prepared.plan.map((planned) =>
      planned.blocked ? planned : { ...planned, case: stage(planned.case) },
    );
    const scorecard = await measureAndScore({ ...prepared, plan }, context, sitting, { ...host, store }, execution);
    await keep(scorecard, run);
    return { scorecard, run };
  } catch (error) {
    failed.abort();
    throw error;
  } finally {
    sitting?.finish();
    // Claude Code did not even start, so there is no run to keep.
    if (sitting && !resume && !isFile(sitting.run.path('manifest.json'))) removeTree(sitting.run.dir);
    await connecting.then((connection) => connection?.close()).catch(() => {});
    scratch.remove();
    await callOff();
  }
}

async function measureAndScore(
  prepared: Prepared,
  context: RunContext,
  sitting: Sitting,
  host: Host,
  execution: Execution,
): Promise<Scorecard> {
  const { options, plan } = prepared;
  const { run } = sitting;
  const startedAt = new Date(execution.resume?.manifest().started_at ?? Date.now());
  const scripted = options.modelScript !== undefined;
  const onEvent = (event: RunEvent): void => {
    sitting.see(event);
    host.onEvent(event, sitting.progress);
  };
  const runner: Runner = new Runner(context, onEvent, () => sitting.account(runner.brake));
  runner.brake.carryOver(sitting.carried);
  const cases = await Promise.all(plan.map((planned) => runner.open(planned)));
  const provenance = await provenanceOf(prepared, context, runner);
  run.write('manifest.json', {
    ...manifestOf(prepared, run.id, provenance, startedAt),
    origin: { cwd: process.cwd(), store: host.store.root },
    slots: cases.flatMap(({ arms }) => arms.flatMap(({ slot }) => slot || [])),
  });
  host.onPlan(describe(prepared, forecastOf(cases, context)));

  const resultOf = (each: CaseRun): CaseResult => {
    const of = each.planned.case;
    const result = caseResult(each, {
      file: displayPath(of.file),
      fingerprint: caseFingerprint(of),
      previous: null,
    });
    return redactSuiteText(result, context.redactor);
  };
  const open = { run, context, runner, cases, results: () => cases.map(resultOf) };
  await (execution.measure ? execution.measure(open) : measureInRounds(prepared, open));

  const probed = plan.some((planned) => planned.case.action.kind === 'probe');
  const results = probed
    ? await (await import('../engine/listing.ts')).withListings(open.results(), cases, context)
    : open.results();
  const changed = changedTargets(prepared, context);
  const unwritten = results.flatMap((result, index) => {
    const of = redactSuiteText(plan[index]?.case, context.redactor);
    return (of && options.writeResult && !scripted && writeResultFile(of, result, context.pool)) || [];
  });
  const { knownCostUsd, costUnknown } = runner.brake;
  const problems = prepared.problems.map(relocated);
  const scorecard = buildScorecard({
    run_id: run.id,
    skill_name: prepared.name,
    scripted,
    stop: stopOf(runner, cases),
    cost_usd: costUnknown ? null : knownCostUsd,
    known_cost_usd: knownCostUsd,
    started_at: startedAt.toISOString(),
    duration_ms: sitting.elapsedMs(),
    flags: trialFlags(options, host.store.root === realPath(DEFAULT_STORE) ? undefined : displayPath(host.store.root)),
    shard: options.shard ?? null,
    provenance,
    cases: withPrevious(results, { scripted, provenance }, run),
    decision: decisionOf(prepared),
    problems,
    warnings: [...prepared.warnings, ...unwritten, ...[...context.pool.damaged].map(damageWarning)].map(relocated),
    gates: [...prepared.gates, suiteGate(problems), targetGate(changed)],
  });
  context.pool.discardDamagedTrials();
  return scorecard;
}

const HEADROOM = 1.25;

function stopOf(runner: Runner, cases: CaseRun[]): Stop | null {
  const { stop, knownCostUsd, assumedCostUsd } = runner.brake;
  if (stop?.reason !== 'budget_exhausted') return stop;
  const neededUsd = knownCostUsd + assumedCostUsd + HEADROOM * runner.remainingUsd(cases);
  return { ...stop, needed_usd: Math.ceil(neededUsd * 100) / 100 };
}

async function keep(scorecard: Scorecard, run: RunFolder): Promise<void> {
  try {
    run.write('scorecard.json', scorecard);
    await (await import('./html-report.ts')).writeHtmlReport(scorecard, run);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    const message = `The scorecard or its report could not be written: ${messageOf(error)}.`;
    refuse(
      'STORE_UNWRITABLE',
      { file: run.dir },
      message,
      `The trials that were stored are kept. Make room, then run \`${resumeCommand(scorecard)}\`.`,
    );
  }
}

function changedTargets({ plan }: Prepared, context: RunContext): string[] {
  const targets = new Set(plan.flatMap(({ case: of, blocked }) => (of.target && !blocked ? [of.target] : [])));
  return [...targets].flatMap((target) =>
    changedSince(context.stagedOf(target)).map((path) => displayPath(join(target.root, path))),
  );
}

function relocated(each: Problem): Problem {
  return { ...each, file: each.file && displayPath(each.file) };
}

function damageWarning(file: string): Problem {
  return problem('STORE_DAMAGED', { file }, 'This stored file was missing or damaged, so its work was done again.', '');
}
