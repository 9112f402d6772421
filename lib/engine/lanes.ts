// The prompt cache serves a trial only if the same request, paths included, was sent in the last five minutes. So the
// repeats of an arm follow one another closely, and at the same paths.
import type { PlannedArm, PlannedCase } from '../model/experiment.ts';
import type { Throttle } from './throttle.ts';

interface Job {
  arm: PlannedArm;
  run(): Promise<void>;
}

/** A second set of paths pays for the cache again, so an arm gets one only when more than this many wait for each. */
const WAITING_PER_PATH = 2;

/** Gives trials their turns. A worker stays with a case while that has an arm with no trial in flight. */
export class Lanes {
  readonly #sessions: Throttle;
  readonly #waiting = new Map<PlannedCase, Job[]>();
  readonly #arms = new Set<PlannedArm>();
  readonly #running: PlannedArm[] = [];

  constructor(sessions: Throttle) {
    this.#sessions = sessions;
  }

  run<T>(planned: PlannedCase, arm: PlannedArm, work: () => Promise<T>): Promise<T> {
    const jobs = this.#waiting.get(planned) ?? [];
    this.#waiting.set(planned, jobs);
    this.#arms.add(arm);
    return new Promise((resolve, reject) => {
      jobs.push({ arm, run: () => work().then(resolve, reject) });
      this.#addWorker(jobs);
    });
  }

  /** A job that it leaves belongs to an arm in flight, whose worker comes back for it. */
  #addWorker(jobs: Job[]): void {
    const idle = (): Job | undefined => jobs.find(({ arm }) => !this.#running.includes(arm));
    const next = (): Job | undefined => idle() ?? jobs.find(({ arm }) => this.#needsAnotherPath(arm, jobs));
    void this.#sessions.run(async () => {
      for (let job = next(); job; job = next()) {
        jobs.splice(jobs.indexOf(job), 1);
        this.#running.push(job.arm);
        await job.run();
        this.#running.splice(this.#running.indexOf(job.arm), 1);
        if (this.#sessions.isOverLimit) return this.#addWorker(jobs);
      }
    });
  }

  #needsAnotherPath(arm: PlannedArm, jobs: Job[]): boolean {
    const [waiting, paths] = [jobs.filter((job) => job.arm === arm), this.#running.filter((each) => each === arm)];
    return this.#arms.size < this.#sessions.concurrency || waiting.length > WAITING_PER_PATH * paths.length;
  }
}
