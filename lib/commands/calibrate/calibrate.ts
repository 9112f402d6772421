import { judgeGroups } from '../../grade/grade-trial.ts';
import { type Calibration, DECOY_NAMES } from '../../model/calibration.ts';
import type { CaseResult } from '../../model/case-result.ts';
import type { RunOptions } from '../../model/options.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import { Runner } from '../../engine/scheduler.ts';
import { Scratch } from '../../workspace/scratch.ts';
import { Throttle } from '../../engine/throttle.ts';
import { accuracyOf, agreementOf, disagrees, pairingsOf } from '../../score/agreement.ts';
import { compareCases } from '../../score/comparison.ts';
import { sum } from '../../stats/summary.ts';
import type { RunFolder, Store } from '../../store/store.ts';
import { displayPath } from '../../system/paths.ts';
import { plural } from '../../system/text.ts';
import { connect } from '../hosts.ts';
import { makeRunContext } from '../../plan/isolation.ts';
import { stillKnown } from '../../plan/variables.ts';
import { readLabels, writeDisagreements } from './labels.ts';
import { type Bench, type Regraded, regrade, type Subject, tryDecoys } from './regrade.ts';
import { findSubjects } from './subjects.ts';

export interface CalibrateOptions
  extends Partial<Pick<RunOptions, 'judgeModel' | 'maxCostUsd' | 'concurrency' | 'claude'>> {
  labels?: string;
}

export interface CalibrateHost {
  store: Store;
  signal: AbortSignal;
  /** Called before anything is paid for, with the most calls of a judge that may be needed. */
  onPlan(calls: number): void;
}

/** A stronger model, unless the first judge was that one. */
function secondJudge({ judge_model }: CaseResult): string {
  return judge_model?.includes('opus') ? 'sonnet' : 'opus';
}

function callsFor({ planned, result }: Subject): number {
  const trials = sum(Object.values(result.arms).map((arm) => arm?.measured ?? 0));
  return (
    (trials + DECOY_NAMES.length) *
    judgeGroups(planned.case.graders).length *
    (Math.floor(planned.settings.votes / 2) + 1)
  );
}

/** Tests the judge of a finished run on its stored trials. It makes no trial, and leaves the run's scorecard as it is. */
export async function calibrate(run: RunFolder, asked: CalibrateOptions, host: CalibrateHost): Promise<Calibration> {
  const card = run.scorecard();
  const labels = asked.labels ? readLabels(asked.labels, card) : null;
  const began = run.manifest().options;
  const { maxCostUsd, concurrency = began.concurrency, claude = began.claude } = asked;
  const options = { ...began, maxCostUsd, concurrency, claude, env: stillKnown(began.env), shard: undefined };
  const found = await findSubjects(card, options);
  const subjects = found.subjects.map(({ planned, result }) => ({
    planned: { ...planned, settings: { ...planned.settings, judgeModel: asked.judgeModel ?? secondJudge(result) } },
    result,
  }));

  const scratch = new Scratch();
  const connecting = connect(options, scratch);
  try {
    const surroundings = {
      runId: run.id,
      claude: (await connecting).claude,
      store: host.store,
      scratch,
      pluginCache: null,
      signal: host.signal,
    };
    const runner = new Runner({ ...makeRunContext(found.prepared, surroundings), pool: run.pool() }, () => {});
    const throttle = new Throttle(concurrency);
    const bench: Bench = {
      runner,
      pool: run.pool(),
      paid: (work) => throttle.run(async () => (runner.brake.mayStart() ? work() : null)),
    };
    host.onPlan(sum(subjects.map(callsFor)));
    const regraded = await Promise.all(subjects.map((subject) => regrade(subject, bench)));
    const decoys = (
      await Promise.all(subjects.map((subject) => tryDecoys(subject, bench, options.judgePrompt)))
    ).flat();

    const pairings = regraded.flatMap(({ first, second }) => pairingsOf(first, second));
    const disagreements = pairings.filter(disagrees);
    const errors = regraded.flatMap((each) => each.errors);
    const untried = decoys.filter((each) => each === null).length;
    const judges = judgesOf(subjects, regraded);
    const calibration: Calibration = {
      format_version: 1,
      run_id: run.id,
      scripted: card.scripted,
      complete: errors.length + untried + found.notes.length === 0,
      judges,
      agreement: agreementOf(pairings),
      delta: deltas(card, regraded),
      decoys: decoys.flatMap((each) => (each?.passed.length ? [each] : [])),
      decoyed: decoys.length - untried,
      accuracy: labels && accuracyOf(pairings, labels),
      labels_file: disagreements.length > 0 && !labels ? displayPath(writeDisagreements(run, disagreements)) : null,
      notes: [
        ...found.notes,
        ...(errors.length > 0
          ? [`Left out: ${plural(errors.length, 'trial')} that the second judge did not grade. ${errors[0]}`]
          : []),
        ...(untried > 0
          ? [
              `${plural(untried, 'criterion', 'criteria')} could not be tried on the worthless replies. ${runner.brake.stop?.message ?? ''}`.trim(),
            ]
          : []),
        ...(judges.second.some((model) => judges.first.includes(model))
          ? ['The second judge is the first, whose stored verdicts are reused. Name another with --judge-model.']
          : []),
      ],
      cost_usd: runner.brake.costUnknown ? null : runner.brake.knownCostUsd,
    };
    run.write('evaluations/calibration.json', calibration);
    return calibration;
  } finally {
    await connecting.then((connection) => connection.close()).catch(() => {});
    scratch.remove();
  }
}

function judgesOf(subjects: Subject[], regraded: Regraded[]): Calibration['judges'] {
  const models = (results: CaseResult[]): string[] => [
    ...new Set(results.flatMap(({ judge_model }) => judge_model ?? [])),
  ];
  return { first: models(subjects.map(({ result }) => result)), second: models(regraded.map(({ second }) => second)) };
}

/** Cases that only code grades count as they stand, so that the first Δ is the run's own. */
function deltas(card: Scorecard, regraded: Regraded[]): Calibration['delta'] {
  const unjudged = card.cases.filter(({ graders }) => !graders.some(({ type }) => type === 'judge'));
  const [first, second] = (['first', 'second'] as const).map((judge) => {
    const comparison = compareCases([...unjudged, ...regraded.map((each) => each[judge])]);
    return comparison && { delta: comparison.delta, interval: comparison.interval, verdict: comparison.verdict };
  });
  return first && second ? { first, second } : null;
}
