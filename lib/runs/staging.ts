// Runs an experiment against an old version in stages. `nextTrials` says who gets the next trial.

import type { Lab } from '../engine/lab.ts';
import { isProbe } from '../model/actions.ts';
import type { Case } from '../model/case.ts';
import type { CaseResult } from '../model/case-result.ts';
import { isEdited, type Staging } from '../model/comparison.ts';
import type { Experiment, PlannedCase } from '../model/experiment.ts';
import type { Measurement } from '../model/measurement.ts';
import { selectionRules } from '../plan/prompts.ts';
import { caseResult } from '../score/case-result.ts';
import { nextTrials } from '../score/comparison.ts';
import { type Counts, leaningCases, mostTrials, type StagedDecision } from '../score/staging.ts';
import { acts, type Edit, holds } from '../versions/edit.ts';

/** While more cases than this are running, the workers have enough to do, and no time goes on looking ahead. */
const BUSY_CASES = 64;

export function hasOldArm({ arms }: PlannedCase): boolean {
  return arms.some(({ name }) => name === 'old');
}

export function isOfEdit(
  testCase: Case,
  selection: PlannedCase['selection'],
  staging: Pick<Staging, 'edited'>,
): boolean {
  return isEdited({ target: testCase.target?.name ?? null, subject: testCase.subject, selection }, staging);
}

/** The skills and agents whose own files differ from their old version's. `cases` are those of every shard. */
export function editedParts(edits: Edit[], cases: Case[]): Staging['edited'] {
  const working = cases.filter(({ action }) => !isProbe(action.kind));
  return edits.flatMap((diff) => {
    const { now, paths } = diff;
    const changed = paths.filter((path) => acts(diff, path));
    return [...now.skills, ...now.agents].flatMap((part) => {
      if (!changed.some((path) => holds(now, part, path))) return [];
      const edit = { target: now.name, name: part.name, has_case: false };
      return { ...edit, has_case: working.some((each) => isOfEdit(each, selectionRules(each), { edited: [edit] })) };
    });
  });
}

/** The trials that a case starts with. A hard check must hold in all of its own. */
export function firstTrials({ settings, case: { graders } }: PlannedCase, first: number | null): number {
  return first === null || graders.some(({ hard }) => hard) ? settings.runs : first;
}

/** Gives each case that has an old arm the trials that it starts with. */
export function withFirstRound(experiment: Experiment, first: number | null, most = Infinity, least = 1): Experiment {
  const cases = experiment.cases.map((planned) => {
    if (!hasOldArm(planned)) return planned;
    const runs = Math.min(most, Math.max(least, firstTrials(planned, first)));
    return Object.freeze({ ...planned, settings: Object.freeze({ ...planned.settings, runs }) });
  });
  return Object.freeze({ ...experiment, cases: Object.freeze(cases) });
}

/**
 * Measures an experiment whose baseline is its `old` arm, from each case's `runs` up to where nothing leans.
 * `compareCases` then gives the verdict under the same decision. With `editedFirst` the other cases wait until the
 * edited skills' are settled, which changes no result.
 */
export async function measureStaged(
  lab: Lab,
  experiment: Experiment,
  decision: StagedDecision,
  editedFirst = false,
): Promise<Measurement> {
  const blank = await lab.measure(experiment, () => 0);
  const starting = blank.cases.map(async (measured): Promise<Entry> => {
    const { planned } = measured;
    const stored = hasOldArm(planned) ? await lab.storedRuns(planned, mostTrials(decision)) : {};
    const start = (arm: string): number => Math.max(planned.settings.runs, stored[arm] ?? 0);
    const due = { with: start('with'), old: start('old') };
    return { planned, due, result: caseResult(measured, ''), ahead: 0, work: Promise.resolve() };
  });
  const entries = await Promise.all(starting);
  const rounds = new Rounds(lab, experiment, decision);
  const own = entries.filter(({ result }) => isEdited(result, decision.staging));
  const others = entries.filter((each) => !own.includes(each));
  const first = rounds.follow(own, own, leaningCases);
  if (editedFirst) await first;
  await Promise.all([first, rounds.follow(others, others, leaningCases)]);
  await rounds.follow(entries, [], nextTrials);
  return lab.measure(experiment, () => 0);
}

interface Entry {
  planned: PlannedCase;
  /** The trials that the rounds so far call for, and the result of the last round that it has finished. */
  due: Counts;
  result: CaseResult;
  /** The trials that the next round is sure to call for. */
  ahead: number;
  work: Promise<unknown>;
}

/**
 * Each round is decided from all the results of the one before, so the order in which trials end decides nothing. But
 * a trial that the next round is sure to want starts at once, and so workers do not wait for the slowest.
 */
class Rounds {
  readonly #lab: Lab;
  readonly #experiment: Experiment;
  readonly #decision: StagedDecision;

  constructor(lab: Lab, experiment: Experiment, decision: StagedDecision) {
    this.#lab = lab;
    this.#experiment = experiment;
    this.#decision = decision;
  }

  /** Runs a round of `first`, and then rounds among `entries` until `next` asks for no more. */
  async follow(entries: Entry[], first: Entry[], next: typeof nextTrials): Promise<void> {
    let round = first;
    do {
      await this.#run(round, entries);
      const wanted = next(resultsOf(entries), this.#decision);
      const sizeOf = ({ result, ahead }: Entry): number => Math.max(ahead, wanted.get(result.id) ?? 0);
      // After a stop, a case still wants the trial that it was refused.
      round = entries.filter((each) => sizeOf(each) > fewest(each.due));
      for (const each of round) each.due = raised(each.due, sizeOf(each));
    } while (round.length > 0);
  }

  async #run(round: Entry[], entries: Entry[]): Promise<void> {
    const running = new Map(round.map(({ result, due }) => [result.id, due]));
    const finishing = round.map(async (entry) => {
      entry.result = await this.#measure(entry, entry.due);
      running.delete(entry.result.id);
      if (running.size === 0 || running.size > BUSY_CASES) return;
      const sure = leaningCases(resultsOf(entries), this.#decision, running);
      for (const each of entries) {
        const size = sure.get(each.result.id) ?? 0;
        if (size <= Math.max(each.ahead, fewest(each.due))) continue;
        each.ahead = size;
        // The next round waits for this work, and meets its error.
        this.#measure(each, raised(each.due, size)).catch(() => {});
      }
    });
    await Promise.all(finishing);
  }

  #measure(entry: Entry, counts: Counts): Promise<CaseResult> {
    const { planned } = entry;
    const runs: Partial<Record<string, number>> = { ...counts };
    const measuring = entry.work.then(async () => {
      const one = { ...this.#experiment, cases: [planned] };
      const { cases } = await this.#lab.measure(one, (_, arm) => runs[arm.name] ?? planned.settings.runs);
      return cases.map((each) => caseResult(each, ''))[0] ?? entry.result;
    });
    entry.work = measuring;
    return measuring;
  }
}

const resultsOf = (entries: Entry[]): CaseResult[] => entries.map(({ result }) => result);
const fewest = (counts: Counts): number => Math.min(counts.with, counts.old);

function raised(counts: Counts, size: number): Counts {
  return { with: Math.max(counts.with, size), old: Math.max(counts.old, size) };
}
