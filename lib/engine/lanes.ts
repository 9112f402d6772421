// The prompt cache serves a trial only if the same request, paths included, was sent in the last five minutes. So the
// repeats of an arm follow one another closely, and at the same paths.
import type { PlannedArm, PlannedCase } from '../model/experiment.ts';
import type { Throttle } from './throttle.ts';

interface Job {
  arm: PlannedArm;
  run(): Promise<void>;
}

/** Gives trials their turns. A worker stays with a case while that has an arm with no trial in flight. */
export class Lanes {
  readonly #sessions: Throttle;
  readonly #waiting = new Map<PlannedCase, Job[]>();
  readonly #running: PlannedArm[] = [];

  constructor(sessions: Throttle) {
    this.#sessions = sessions;
  }

  run<T>(planned: PlannedCase, arm: PlannedArm, work: () => Promise<T>): Promise<T> {
    const jobs = this.#waiting.get(planned) ?? [];
    this.#waiting.set(planned, jobs);
    // Each job asks for a worker, so none is left over when another's worker goes early.
    return new Promise((resolve, reject) => {
      jobs.push({ arm, run: () => work().then(resolve, reject) });
      void this.#sessions.run(() => this.#work(jobs));
    });
  }

  async #work(jobs: Job[]): Promise<void> {
    const idle = (): Job | undefined => jobs.find(({ arm }) => !this.#running.includes(arm));
    for (let job = idle() ?? jobs[0]; job; job = this.#sessions.isOverLimit ? undefined : idle()) {
      jobs.splice(jobs.indexOf(job), 1);
      this.#running.push(job.arm);
      await job.run();
      this.#running.splice(this.#running.indexOf(job.arm), 1);
    }
  }
}
