import { type KeyedArm, type KeyedCase, mayShare } from '../cache/keyed-case.ts';
import type { Lookup } from '../cache/lookup.ts';
import { repeatsUpTo } from '../cache/reuse.ts';
import type { Connection } from '../hosts/host.ts';
import { type Blocked, type PlannedArm, type PlannedCase, usesModel } from '../model/experiment.ts';
import type { MeasuredArm, MeasuredCase } from '../model/measurement.ts';
import { groupBy, sum } from '../stats/summary.ts';
import type { Runner } from './runner.ts';
import type { Finished } from './split-verdicts.ts';
import type { RunEvent, Task } from './task.ts';

export type RunsFor = (planned: PlannedCase, arm: PlannedArm) => number;

/** Decides which trials are needed and in what order, and remembers them, so that asking again for more adds only those. */
export class Scheduler {
  readonly #runner: Runner;
  readonly #lookup: Lookup;
  readonly #checkLoads: Connection['checkLoads'];
  readonly #emit: (event: RunEvent) => void;
  readonly #done = new Map<KeyedArm, Finished[]>();
  readonly #faults = new Map<KeyedCase, Blocked>();
  /** Whether each case that may be taken from an older version of the host is so. */
  readonly #isOlder = new Map<KeyedCase, boolean>();

  constructor(runner: Runner, lookup: Lookup, checkLoads: Connection['checkLoads'], emit: (event: RunEvent) => void) {
    this.#runner = runner;
    this.#lookup = lookup;
    this.#checkLoads = checkLoads;
    this.#emit = emit;
  }

  /** Brings each arm of each case up to a number of trials. */
  async fill(cases: KeyedCase[], runsFor: RunsFor, judgePrompt: string | undefined): Promise<void> {
    const needed = cases.flatMap((testCase) => this.#tasksOnOneVersion(testCase, runsFor, judgePrompt));
    await this.#checkArmsLoad(needed);
    // By repeat first, so that a case's arms alternate in time.
    const tasks = needed.filter(({ testCase }) => !this.#faults.has(testCase)).sort((a, b) => a.repeat - b.repeat);
    this.#emit({ type: 'queued', trials: tasks.length });
    const waiting = new Set(
      tasks.filter(({ testCase, keyed, storedId }) => !storedId && mayShare(testCase, keyed, this.#lookup)),
    );
    await this.complete(tasks.filter((task) => !waiting.has(task)));
    const sharing = groupBy(
      [...waiting],
      ({ testCase, keyed }) => `${testCase.planned.case.id} ${keyed.arm.name}`,
    ).flatMap((same) => {
      const [{ testCase, keyed }] = same;
      const { ids } = keyed.lookUp(runsFor(testCase.planned, keyed.arm));
      return same.map((task) => ({ ...task, storedId: ids.get(task.repeat) }));
    });
    await this.complete(sharing.sort((a, b) => a.repeat - b.repeat));
  }

  async complete(tasks: Task[]): Promise<void> {
    const finish = async (task: Task): Promise<void> => {
      const done = this.#done.get(task.keyed) ?? [];
      this.#done.set(task.keyed, done);
      const graded = await this.#runner.complete(task);
      done[task.repeat] = { task, graded, firstVotes: graded.verdicts };
    };
    const started = tasks.map((task) => ({ ...task, ended: finish(task) }));
    const finishing = groupBy(started, ({ testCase }) => testCase.planned.case.id).map(async (ofCase) => {
      await Promise.all(ofCase.map(({ ended }) => ended));
      await this.#runner.resolveSplits(ofCase[0].testCase.arms.map((keyed) => this.#done.get(keyed) ?? []));
    });
    await Promise.all(finishing);
  }

  /** What has been measured of a case so far. */
  measured(testCase: KeyedCase): Pick<MeasuredCase, 'blocked' | 'arms' | 'olderVersion'> {
    const older = this.#isOlder.get(testCase) ? testCase.older : undefined;
    const arms = testCase.planned.arms.map((arm, index): MeasuredArm => {
      const keyed = (older?.testCase ?? testCase).arms[index];
      const done = (keyed && this.#done.get(keyed)) ?? [];
      const rerunReason = done.find(({ task }) => !task.storedId && task.rerunReason)?.task.rerunReason ?? null;
      return { arm, trials: done.map(({ graded }) => graded), rerunReason };
    });
    const blocked = testCase.planned.blocked ?? this.#faults.get(testCase) ?? null;
    return { blocked, arms, olderVersion: older?.version };
  }

  /** What it should cost to finish the tasks that a stop cut off. */
  remainingUsd(): number {
    const unfinished = [...this.#done.values()].flat().filter(({ graded }) => graded.failure?.kind === 'not-run');
    const prices = unfinished.map(({ task, graded: { trial, verdicts } }) =>
      this.#runner.priceOf(
        { ...task, storedId: trial && !trial.failure ? trial.id : task.storedId },
        [...verdicts.values()].filter(({ result }) => result === 'error').length,
      ),
    );
    return sum(prices.map(({ usd }) => usd));
  }

  /** An older version of the host can make no trial. Once a case lacks one there, all of its arms move to today's. */
  #tasksOnOneVersion(testCase: KeyedCase, runsFor: RunsFor, judgePrompt: string | undefined): Task[] {
    const { older } = testCase;
    if (older?.allowed && this.#isOlder.get(testCase) !== false) {
      const tasks = this.#tasks(older.testCase, runsFor, judgePrompt);
      const isWhole = tasks.every(({ storedId }) => storedId);
      this.#isOlder.set(testCase, isWhole);
      if (isWhole) return tasks;
    }
    return this.#tasks(testCase, runsFor, judgePrompt);
  }

  #tasks(testCase: KeyedCase, runsFor: RunsFor, judgePrompt: string | undefined): Task[] {
    return testCase.arms.flatMap((keyed) => {
      const runs = runsFor(testCase.planned, keyed.arm);
      const made = this.#done.get(keyed)?.length ?? 0;
      if (made >= runs) return [];
      const isKnown = made === 0 && runs === testCase.planned.settings.runs;
      const stored = isKnown ? keyed.stored : keyed.lookUp(runs);
      const storedOf = (repeat: number) => ({
        storedId: stored.ids.get(repeat),
        earlier: stored.failed.get(repeat) ?? [],
        rerunReason: stored.lost.get(repeat) ?? keyed.stored.lost.get(repeat),
      });
      return repeatsUpTo(runs)
        .slice(made)
        .map((repeat): Task => ({ testCase, keyed, repeat, judgePrompt, ...storedOf(repeat) }));
    });
  }

  /** Every arm that has a trial to pay for is proved before the first one starts. */
  async #checkArmsLoad(tasks: Task[]): Promise<void> {
    const paid = tasks.filter(
      ({ storedId, testCase }) => !storedId && usesModel(testCase.planned) && this.#lookup.reuse !== 'regrade',
    );
    const checks = [...new Map(paid.map(({ keyed, testCase }) => [keyed.arm, testCase]))].map(
      async ([arm, testCase]) => {
        const fault = await this.#checkLoads(testCase.planned, arm);
        if (!fault || this.#faults.has(testCase)) return;
        const isOther = arm.plugin !== null && arm.plugin !== testCase.planned.case.target;
        const where = arm.plugin?.lacks ? `plugin less ${arm.plugin.lacks.name}` : `${arm.name} version`;
        this.#faults.set(testCase, { status: 'infra-error', reason: isOther ? `In the ${where}: ${fault}` : fault });
      },
    );
    await Promise.all(checks);
  }
}
