import { join } from 'node:path';
import { forecastOf } from '../cache/forecast.ts';
import { type Identify, type KeyedCase, keyCase } from '../cache/keyed-case.ts';
import type { Lookup } from '../cache/lookup.ts';
import { caseFingerprint } from '../cache/trial-key.ts';
import { NO_UPDATES, type Updates } from '../cache/updates.ts';
import type { Connection } from '../hosts/host.ts';
import type { Ask } from '../llm/ask.ts';
import type { Forecast } from '../model/dry-run.ts';
import type { Experiment, PlannedArm, PlannedCase } from '../model/experiment.ts';
import type { Spending } from '../model/manifest.ts';
import type { MeasuredCase, Measurement } from '../model/measurement.ts';
import { parseModelName } from '../model/model-name.ts';
import type { RunOptions } from '../model/options.ts';
import type { Plugin } from '../model/plugin.ts';
import type { Problem } from '../model/problem.ts';
import type { Stop } from '../model/scorecard.ts';
import { cached } from '../system/cached.ts';
import { writeAtomic } from '../system/files.ts';
import { relativePath } from '../system/paths.ts';
import { Redactor } from '../system/redactor.ts';
import { readPlugin } from '../target/plugin.ts';
import type { Staged } from '../workspace/stage.ts';
import { askOnAccount } from './asking.ts';
import { Budget, type Payer } from './budget.ts';
import { listingFinder } from './listing.ts';
import { Observations } from './observations.ts';
import { askWithout, RestoringPool } from './redaction.ts';
import type { LabResources, ResourceSetup } from './resources.ts';
import { GRADING_PER_TRIAL, Runner } from './runner.ts';
import { type RunsFor, Scheduler } from './scheduler.ts';
import { StopPolicy } from './stop-policy.ts';
import type { RunEvent } from './task.ts';
import { Throttle } from './throttle.ts';
import type { TrialContext } from './trial.ts';

/** For each trial in grading, two agreeing votes may be out. */
const CALLS_PER_GRADING = 2;
/** A limit that should let a stopped run finish has this much to spare. */
export const HEADROOM = 1.25;

export interface LabSetup extends ResourceSetup, Pick<RunOptions, 'reuse' | 'concurrency' | 'maxCostUsd'> {
  scripted: boolean;
  placement: TrialContext['placement'];
  updates?: Updates;
}

/** The run on whose account a lab works. */
export interface RunHooks extends Payer {
  runId: string;
  onEvent(event: RunEvent): void;
  onUse(trialId: string): void;
}

/**
 * Measures experiments. It owns all that outlasts one: the budget, the judge, the limits on concurrency and the trials
 * so far. Every command that spends money does so through one of these.
 */
export class Lab {
  /** Asks a model within the run's limits, and on its account. */
  readonly ask: Ask;
  readonly #resources: LabResources;
  readonly #lookup: Lookup;
  readonly #concurrency: number;
  readonly #policy = new StopPolicy();
  readonly #budget: Budget;
  readonly #sessions: Throttle;
  readonly #observations: Observations;
  readonly #runner: Runner;
  readonly #scheduler: Scheduler;
  readonly #listingOf: ReturnType<typeof listingFinder>;
  readonly #keyed = new Map<PlannedCase, Promise<KeyedCase>>();
  readonly #models = new Map<string, string>();
  #version: string | null = null;

  constructor(setup: LabSetup, resources: LabResources, hooks: RunHooks) {
    const { host, pool, isolation, scripted, reuse, placement, concurrency } = setup;
    const { connection, scratch, signal, account } = resources;
    const { runId, onEvent: emit, onUse } = hooks;
    const policy = this.#policy;
    this.#resources = resources;
    this.#concurrency = concurrency;
    const isOnExtraUsage = (): boolean => this.isOnExtraUsage || Boolean(hooks.isOnExtraUsage?.());
    this.#budget = new Budget(setup.maxCostUsd, policy, { ...hooks, isOnExtraUsage });
    this.#sessions = new Throttle(placement.projectDir ? 1 : concurrency);
    this.#observations = new Observations(resources, setup, concurrency);
    this.#lookup = {
      pool,
      runId,
      host,
      account,
      isolation,
      reuse,
      scripted,
      snapshotOf: resources.staged,
      updates: setup.updates ?? NO_UPDATES,
      claims: new Map(),
      contents: new Map(),
      observe: this.#observations,
    };
    const callsAtOnce = CALLS_PER_GRADING * GRADING_PER_TRIAL * concurrency;
    this.ask = askOnAccount(connection, this.#budget, policy, scripted, callsAtOnce);
    const common = { ...setup, ...resources, runId };
    const grading = {
      ...common,
      pool: new RestoringPool(pool, resources.unstored),
      ask: askWithout(new Redactor(account.secrets), this.ask),
      newFolder: scratch.newFolder,
    };
    this.#runner = new Runner({
      trials: { ...common, lookup: this.#lookup, observations: this.#observations },
      grading,
      lookup: this.#lookup,
      budget: this.#budget,
      policy,
      sessions: this.#sessions,
      emit,
      onUse,
    });
    // After an interruption no trial starts, and the host would refuse to.
    const checkLoads: Connection['checkLoads'] = async (planned, arm) =>
      signal.aborted ? null : this.#sessions.run(() => connection.checkLoads(planned, arm));
    this.#scheduler = new Scheduler(this.#runner, this.#lookup, checkLoads, emit);
    this.#listingOf = listingFinder(connection, isolation);
    const interrupted = (): void => policy.halt('manual_stop', 'The run was interrupted.');
    signal.addEventListener('abort', interrupted);
    if (signal.aborted) interrupted();
  }

  /** The host's version and a model's full id. It costs nothing. */
  readonly identify: Identify = async (model) => {
    const { host: elsewhere } = parseModelName(model);
    const pinned = new Map(Object.entries(this.#lookup.updates.models)).get(model);
    const name = pinned && elsewhere ? `${elsewhere}:${pinned}` : (pinned ?? model);
    const found = await this.#sessions.run(() => this.#resources.connection.identify(name));
    if (!elsewhere) this.#version = found.version;
    this.#models.set(model, found.model);
    return found;
  };

  /** What an experiment would cost, the keys of its trials, and the older versions that it draws on. Nothing is paid for. */
  async forecast(experiment: Experiment): Promise<{ forecast: Forecast; keys: string[]; versions: string[] }> {
    const cases = await this.#key(experiment);
    await this.#observations.prepare(this.#lookup.reuse === 'regrade' ? [] : cases);
    const older = cases.flatMap((each) => (each.older?.allowed ? each.older : []));
    const arms = [...cases, ...older.map(({ testCase }) => testCase)].flatMap((each) => each.arms);
    return {
      forecast: forecastOf(cases, experiment.judgePrompt, this.#lookup, this.#concurrency),
      keys: arms.map(({ key }) => key),
      versions: [...new Set(older.map(({ version }) => version))],
    };
  }

  /** Finds or makes the trials, and grades them. Measuring the same cases again adds only the trials that are lacking. */
  async measure(experiment: Experiment, runsFor: RunsFor = (planned) => planned.settings.runs): Promise<Measurement> {
    const cases = await this.#key(experiment);
    await this.#scheduler.fill(cases, runsFor, experiment.judgePrompt);
    const measurement = this.#measurement(experiment, cases);
    for (const each of measurement.cases) each.listing = await this.#listingOf(each);
    return measurement;
  }

  /** By arm, how many of a case's first trials other runs have stored. A run's own do not count, so it resumes as it began. */
  async storedRuns(planned: PlannedCase, most: number): Promise<Partial<Record<string, number>>> {
    const { pool, runId } = this.#lookup;
    const arms = (await this.#key({ cases: [planned] })).flatMap((each) => each.arms);
    const counts = arms.map(({ arm, lookUp }) => {
      const { ids } = lookUp(most);
      let count = 0;
      while (ids.has(count) && pool.getTrial(ids.get(count) ?? '')?.run_id !== runId) count++;
      return [arm.name, count];
    });
    return Object.fromEntries(counts);
  }

  /** Grades the given stored trials, and makes none. */
  async regrade(
    experiment: Experiment,
    idsOf: (planned: PlannedCase, arm: PlannedArm) => string[],
  ): Promise<Measurement> {
    const { judgePrompt } = experiment;
    // No trial is looked for, so no set-up script may run: the user has not been asked to trust any.
    const cases = await this.#key(experiment, { ...this.#lookup, observe: undefined });
    const tasks = cases.flatMap((testCase) =>
      testCase.arms.flatMap((keyed) =>
        idsOf(testCase.planned, keyed.arm).map((storedId, repeat) => ({
          testCase,
          keyed,
          repeat,
          storedId,
          earlier: [],
          judgePrompt,
        })),
      ),
    );
    await this.#scheduler.complete(tasks);
    return this.#measurement(experiment, cases);
  }

  /** A copy of a target as it was staged, with some files replaced. They are named by their path in the original. */
  edited(plugin: Plugin, files: Record<string, Buffer>): Plugin {
    const { root } = this.#resources.install(plugin, this.#resources.scratch.newFolder());
    for (const [file, content] of Object.entries(files))
      writeAtomic(join(root, relativePath(plugin.root, file)), content);
    return { ...readPlugin(root, plugin.kind), name: plugin.name };
  }

  staged(plugin: Plugin): Staged {
    return this.#resources.staged(plugin);
  }

  /** Who answered, as far as has been learnt. `needsHost` asks for the version where no model was needed. */
  async hostAndModel(needsHost: boolean): Promise<{ version: string | null; models: Record<string, string> }> {
    const version = this.#version ?? (needsHost ? await this.#resources.connection.version() : null);
    return { version, models: Object.fromEntries([...this.#models].sort()) };
  }

  /** What the host has to say of this machine and account. */
  warnings({ cases }: Experiment): Problem[] {
    return [...this.#resources.connection.warnings(cases), ...this.#observations.warnings];
  }

  get isOnExtraUsage(): boolean {
    return Boolean(this.#resources.connection.isOnExtraUsage?.());
  }

  get spending(): Spending {
    return this.#budget.spending;
  }

  /** What it should cost to finish the work that a stop cut off. */
  get remainingUsd(): number {
    return this.#scheduler.remainingUsd();
  }

  /** Why nothing more is started; null while it may be. */
  get stop(): Stop | null {
    const { stop } = this.#policy;
    // Where there is no price, there can be no limit either.
    const needsLimit = this.#budget.needsLimit && !this.spending.unpriced_tokens;
    if (stop?.reason !== 'budget_exhausted' && !(stop?.reason === 'usage_limit' && needsLimit)) return stop;
    const neededUsd = this.#budget.spentUsd + HEADROOM * this.remainingUsd;
    return { ...stop, needed_usd: Math.ceil(neededUsd * 100) / 100 };
  }

  /** The stored files that were found damaged. Damaged records are removed, or every later run would find them again. */
  takeDamaged(): string[] {
    this.#lookup.pool.discardDamagedTrials();
    return [...this.#lookup.pool.damaged];
  }

  #key({ cases }: Experiment, lookup = this.#lookup): Promise<KeyedCase[]> {
    const keyOnce = async (planned: PlannedCase): Promise<KeyedCase> => {
      const staged = planned.blocked ? planned : { ...planned, case: this.#resources.stageInputs(planned.case) };
      const keyed = await keyCase(staged, this.identify, lookup);
      this.#runner.estimates.recall(keyed);
      return keyed;
    };
    return Promise.all(cases.map((planned) => cached(this.#keyed, planned, () => keyOnce(planned))));
  }

  #measurement(experiment: Experiment, keyed: KeyedCase[]): Measurement {
    const cases = keyed.map(
      (each, index): MeasuredCase => ({
        planned: experiment.cases[index] ?? each.planned,
        fingerprint: caseFingerprint(each.planned.case),
        model: each.model,
        judgeModel: each.judgeModel,
        ...this.#scheduler.measured(each),
      }),
    );
    return { cases, spending: this.spending, stop: this.stop };
  }
}
