import type { Connection } from '../hosts/host.ts';
import type { Blocked, PlannedCase } from '../model/experiment.ts';
import { usesModel } from '../model/experiment.ts';
import type { GradedTrial, MeasuredArm, MeasuredCase } from '../model/measurement.ts';
import type { KeyedArm, KeyedCase } from '../plan/keyed-case.ts';
import { mayShare } from '../plan/keyed-case.ts';
import type { Lookup, StoredTrials } from '../plan/reuse.ts';
import { findReusable } from '../plan/reuse.ts';
import { groupBy, sum } from '../stats/summary.ts';
import type { Runner } from './runner.ts';
import type { RunEvent, Task } from './task.ts';
/** Decides which trials are needed and in what order, and remembers them, so that asking again for more adds only those. */
export class Scheduler {
  readonly #runner: Runner;
  readonly #lookup: Lookup;
  readonly #prove: Connection['prove'];
  readonly #emit: (event: RunEvent) => void;
  readonly #done = new Map<KeyedArm, { task: Task; graded: GradedTrial }[]>();
  readonly #faults = new Map<KeyedCase, Blocked>();

  constructor(runner: Runner, lookup: Lookup, prove: Connection['prove'], emit: (event: RunEvent) => void) {
    this.#runner = runner;
    this.#lookup = lookup;
    this.#prove = prove;
    this.#emit = emit;
  }

  /** Brings each arm of each case up to a number of trials. */
  async fill(
    cases: KeyedCase[],
    runsFor: (planned: PlannedCase) => number,
    judgePrompt: string | undefined,
  ): Promise<void> {
    const needed = cases.flatMap((testCase) =>
      testCase.arms.flatMap((keyed) => {
        const made = this.#done.get(keyed)?.length ?? 0;
        const repeats = Array.from({ length: runsFor(testCase.planned) }, (_, repeat) => repeat).slice(made);
        const stored = made > 0 && repeats.length > 0 ? this.#lookAgain(testCase, keyed) : keyed.stored;
        const storedOf = (repeat: number) => ({
          storedId: stored.ids.get(repeat),
          earlier: stored.failed.get(repeat) ?? [],
        });
        return repeats.map((repeat): Task => ({ testCase, keyed, repeat, judgePrompt, ...storedOf(repeat) }));
      }),
    );
    await this.#proveArms(needed);
    // By repeat first, so that arms alternate in time and a stopped run has something for every case.
    const tasks = needed.filter(({ testCase }) => !this.#faults.has(testCase)).sort((a, b) => a.repeat - b.repeat);
    this.#emit({ type: 'queued', trials: tasks.length });
    const waiting = new Set(
      tasks.filter(({ testCase, keyed, storedId }) => !storedId && mayShare(testCase, keyed, this.#lookup)),
    );
    await this.complete(tasks.filter((task) => !waiting.has(task)));
    const shared = groupBy(
      [...waiting],
      ({ testCase, keyed }) => `${testCase.planned.case.id} ${keyed.arm.name}`,
    ).flatMap((same) => {
      const { ids } = this.#lookAgain(same[0].testCase, same[0].keyed);
      return same.map((task) => ({ ...task, storedId: ids.get(task.repeat) }));
    });
    await this.complete(shared.sort((a, b) => a.repeat - b.repeat));
  }

  async complete(tasks: Task[]): Promise<void> {
    const finishing = tasks.map(async (task) => {
      const done = this.#done.get(task.keyed) ?? [];
      this.#done.set(task.keyed, done);
      done[task.repeat] = { task, graded: await this.#runner.complete(task) };
    });
    await Promise.all(finishing);
  }

  /** What has been measured of a case so far. */
  measured(testCase: KeyedCase): Pick<MeasuredCase, 'blocked' | 'arms'> {
    const arms = testCase.planned.arms.map((arm, index): MeasuredArm => {
      const keyed = testCase.arms[index];
      const done = (keyed && this.#done.get(keyed)) ?? [];
      const rerunReason = done.some(({ task }) => !task.storedId) ? (keyed?.stored.reason ?? null) : null;
      return { arm, trials: done.map(({ graded }) => graded), rerunReason };
    });
    return { blocked: testCase.planned.blocked ?? this.#faults.get(testCase) ?? null, arms };
  }

  /** What it should cost to finish the tasks that a stop cut off. */
  remainingUsd(): number {
    const unfinished = [...this.#done.values()].flat().filter(({ graded }) => graded.failure?.kind === 'not-run');
    const prices = unfinished.map(({ task, graded: { trial } }) =>
      this.#runner.priceOf({ ...task, storedId: trial && !trial.failure ? trial.id : task.storedId }),
    );
    return sum(prices.map(({ usd }) => usd));
  }

  #lookAgain({ planned }: KeyedCase, { keys, arm }: KeyedArm): StoredTrials {
    return findReusable(keys, planned, arm, this.#lookup);
  }

  /** Every arm that has a trial to pay for is proved before the first one starts. */
  async #proveArms(tasks: Task[]): Promise<void> {
    const paid = tasks.filter(
      ({ storedId, testCase }) => !storedId && usesModel(testCase.planned) && this.#lookup.reuse !== 'regrade',
    );
    const checks = [...new Map(paid.map(({ keyed, testCase }) => [keyed.arm, testCase]))].map(
      async ([arm, testCase]) => {
        const fault = await this.#prove(testCase.planned, arm);
        if (!fault || this.#faults.has(testCase)) return;
        const isOther = arm.plugin !== null && arm.plugin !== testCase.planned.case.target;
        this.#faults.set(testCase, {
          status: 'infra-error',
          reason: isOther ? `In the ${arm.name} version: ${fault}` : fault,
        });
      },
    );
    await Promise.all(checks);
  }
}
