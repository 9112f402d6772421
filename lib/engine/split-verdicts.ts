import { Evidence } from '../grade/evidence.ts';
import { judgeGroups, voteAgain } from '../grade/grade-trial.ts';
import { areSplit, type Ballot, withMoreVotes } from '../grade/judge.ts';
import { missingSource } from '../grade/source-text.ts';
import type { Grader, Verdict } from '../model/grader.ts';
import type { GradedTrial } from '../model/measurement.ts';
import { abortIn } from '../model/mock.ts';
import { cached } from '../system/cached.ts';
import { restoreRecord } from '../system/redaction.ts';
import { type GradingContext, meteredJudge } from './grading.ts';
import type { Task } from './task.ts';

/** A graded trial. `firstVotes` are its verdicts as they were before any was asked again. */
export interface Finished {
  task: Task;
  graded: GradedTrial;
  firstVotes: GradedTrial['verdicts'];
}

const JUDGED: Verdict['result'][] = ['pass', 'partial', 'fail'];

/**
 * Asks the judge again where the trials of an arm disagree, and replaces each one's `graded`. It always starts from the
 * first votes, so the outcome depends on which trials the case has, and not on the rounds in which they came.
 */
export async function resolveSplits(arms: Finished[][], context: GradingContext): Promise<void> {
  const planned = arms.flat()[0]?.task.testCase.planned;
  if (planned?.settings.votes !== 1) return;
  const open = arms.map((arm) =>
    arm
      .filter(({ graded }) => !graded.failure && !graded.empty && !abortIn(graded.trial?.mock_calls))
      .map((each) => new Reconsidered(each, context)),
  );
  const resolve = async ({ name }: Grader): Promise<void> => {
    if (!open.some((arm) => areSplit(arm.flatMap((trial) => trial.firstVote(name) ?? [])))) return;
    const votes = new Map<string, Promise<Verdict>>();
    const ballots = open.map((arm) => arm.flatMap((trial) => trial.ballot(name, votes) ?? []));
    const verdicts = (await withMoreVotes(ballots)).flat();
    for (const [place, { trial, first }] of ballots.flat().entries())
      trial.verdicts.set(name, verdicts[place] ?? first);
  };
  const judged = planned.arms.flatMap(({ graders }) => graders.filter(({ type }) => type === 'judge'));
  await Promise.all([...new Map(judged.map((grader) => [grader.name, grader])).values()].map(resolve));
  for (const trial of open.flat()) trial.close();
}

/** One trial while the judge may be asked about it again. */
class Reconsidered {
  readonly verdicts: Map<string, Verdict>;
  readonly #finished: Finished;
  readonly #context: GradingContext;
  readonly #meter: ReturnType<typeof meteredJudge>;
  #evidence: Evidence | null = null;

  constructor(finished: Finished, context: GradingContext) {
    this.verdicts = new Map(finished.firstVotes);
    this.#finished = finished;
    this.#context = context;
    this.#meter = meteredJudge(finished.task, context);
  }

  firstVote(name: string): Verdict | null {
    const first = this.#finished.firstVotes.get(name);
    return first && JUDGED.includes(first.result) ? first : null;
  }

  /** Null unless the judge gave the verdict. `votes` has those under way, since two arms may share a trial. */
  ballot(name: string, votes: Map<string, Promise<Verdict>>): (Ballot & { trial: Reconsidered }) | null {
    const group = judgeGroups(this.#finished.task.keyed.arm.graders).find((some) =>
      some.some((each) => each.name === name),
    );
    const [first, grader, evidence] = [this.firstVote(name), group?.find((each) => each.name === name), this.#read()];
    if (!first || !group || !grader || !evidence || missingSource(grader.evidence, evidence)) return null;
    const again = (vote: number): Promise<Verdict> =>
      cached(votes, `${evidence.trial.id} ${vote}`, () =>
        voteAgain({ grader, group, vote }, evidence, this.#meter.judge),
      );
    return { first, again, trial: this };
  }

  close(): void {
    this.#finished.graded = this.#meter.charged({ ...this.#finished.graded, verdicts: this.verdicts });
  }

  #read(): Evidence | null {
    const [{ task, graded }, { pool }] = [this.#finished, this.#context];
    const stored = this.#evidence ? null : pool.getTrial(graded.trial?.id ?? '');
    if (stored) this.#evidence = new Evidence(task.testCase.planned.case, restoreRecord(stored), pool);
    return this.#evidence;
  }
}
