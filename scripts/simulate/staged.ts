// Made-up trials, whose truth is known, put through the product's own staging.
import { comparisonExitCode } from '../../lib/cli/exit-code.ts';
import type { CaseResult, TrialResult } from '../../lib/model/case-result.ts';
import { shardKey } from '../../lib/model/comparison.ts';
import { failure } from '../../lib/model/trial.ts';
import { compareCases, nextTrials } from '../../lib/score/comparison.ts';
import { type StagedDecision, stagedGroups } from '../../lib/score/staging.ts';
import { lookSizes } from '../../lib/stats/looks.ts';
import { doubtOf, MOST_TRIALS } from '../../lib/stats/staging.ts';
import { average, groupBy, sum } from '../../lib/stats/summary.ts';
import { shardFor } from '../../lib/system/hash.ts';
import { armOf, caseOf, trialOf } from './cases.ts';
import { type Random, seeded } from './worlds.ts';

/** The chance of meeting each of a case's criteria, in each version. */
export interface Truth {
  old: number[];
  now: number[];
}

export interface Setup {
  /** The cases of the edited skills. */
  edited(random: Random): Truth[];
  /** A case of another skill. There are three to a skill, and the edit reaches them all. */
  other(random: Random): Truth;
  otherSkills?: number;
  /** Over how many skills the edited cases lie. With 0 they are of one skill, and the edit is to the manifest. */
  editedSkills?: number;
  /** The old trials of each case that the store holds. */
  stored?: number;
  shards?: number;
  minDelta?: number;
  maxRuns?: number;
  /** The chance that a trial is lost, and that the judge turns a criterion round. */
  lost?: number;
  judgeErrs?: number;
}

/** Shares of the runs, but for `trials` and `bias`, which are means. */
export interface Figures {
  /** A case, a skill or the whole was called better or worse. */
  called: number;
  exit1: number;
  exit2: number;
  /** Those that were paid for. */
  trials: number;
  /** Of the overall Δ, less the true one, and whether its range holds the true one. Taken only without other skills. */
  bias: number;
  covers: number;
}

export function simulateRun(setup: Setup, random: Random): Figures {
  const { otherSkills = 0, editedSkills = 1, stored = 0, shards = 1, lost = 0, judgeErrs = 0 } = setup;
  const own = setup.edited(random).map((truth, index) => ({ truth, name: `own-${index % (editedSkills || 1)}` }));
  const others = Array.from({ length: 3 * otherSkills }, (_, index) => ({
    truth: setup.other(random),
    name: `other-${index % otherSkills}`,
  }));
  const decision: StagedDecision = {
    min_delta: setup.minDelta ?? null,
    max_runs: setup.maxRuns ?? null,
    looks: lookSizes(1, setup.maxRuns ?? MOST_TRIALS.case).length,
    thresholds: false,
    staging: {
      edited: Array.from({ length: editedSkills }, (_, n) => ({ target: 'demo', name: `own-${n}`, has_case: true })),
      shards,
    },
  };
  const fill = (trials: TrialResult[], arm: string, rates: number[], size: number, losing = lost): void => {
    while (trials.length < size) {
      const score = average(rates.map((rate) => Number(random() < rate !== random() < judgeErrs)));
      const id = arm + trials.length;
      trials.push(random() < losing ? trialOf(id, null, { failure: failure('judge', '') }) : trialOf(id, score));
    }
  };
  const suite = [...own, ...others].map(({ truth, name }, index) => {
    const [now, old]: [TrialResult[], TrialResult[]] = [[], []];
    fill(old, 'old', truth.old, stored, 0);
    const result = caseOf(`case-${index}`, { with: armOf(now) }, { subject: { kind: 'skill', name } });
    const bringTo = (size: number): void => {
      fill(now, 'now', truth.now, size);
      fill(old, 'old', truth.old, size);
      result.arms = { with: armOf(now), old: armOf(old) };
    };
    bringTo(1);
    return { result, bringTo, truth };
  });
  const parts = shards > 1 ? groupBy(suite, ({ result }) => String(shardFor(shardKey(result), shards))) : [suite];
  for (const part of parts) {
    const results = part.map(({ result }) => result);
    for (let next = nextTrials(results, decision); next.size > 0; next = nextTrials(results, decision))
      for (const { result, bringTo } of part) if (next.has(result.id)) bringTo(next.get(result.id) ?? 0);
  }
  const results = suite.map(({ result }) => result);
  const truth = average(suite.map((each) => average(each.truth.now) - average(each.truth.old)));
  const made = ({ arms }: CaseResult): number => arms.with.trials.length + (arms.old?.trials.length ?? 0) - stored;
  const groups = stagedGroups(results, decision);
  const called = groups.some(({ sign }) => sign !== 0);
  const figures = { called: Number(called), trials: sum(results.map(made)), exit1: 0, exit2: 0, bias: 0, covers: 1 };
  // A large run's comparison takes long, and with nothing proven or suspected it neither fails nor exits 1.
  const isQuiet = !called && decision.min_delta === null && groups.every((group) => doubtOf(group) !== 'suspected');
  const comparison = otherSkills > 0 && isQuiet ? null : compareCases(results, decision);
  if (!comparison) return figures;
  const code = comparisonExitCode(comparison);
  const [low = -1, high = 1] = comparison.interval ?? [];
  return {
    ...figures,
    exit1: Number(code === 1),
    exit2: Number(code === 2),
    bias: (comparison.delta ?? truth) - truth,
    covers: Number(low <= truth + 1e-9 && truth <= high + 1e-9),
  };
}

export function simulateStaged(setup: Setup, repeats: number, seed: number): Figures {
  const random = seeded(seed);
  const runs = Array.from({ length: repeats }, () => simulateRun(setup, random));
  const mean = (name: keyof Figures): number => average(runs.map((each) => each[name]));
  return {
    called: mean('called'),
    exit1: mean('exit1'),
    exit2: mean('exit2'),
    trials: mean('trials'),
    bias: mean('bias'),
    covers: mean('covers'),
  };
}
