import { NOTHING_SPENT } from '../../engine/budget.ts';
import { Lab } from '../../engine/lab.ts';
import { openResources } from '../../engine/resources.ts';
import { judgeGroups } from '../../grade/grade-trial.ts';
import { callsFor } from '../../grade/judge.ts';
import { type Calibration, DECOY_NAMES } from '../../model/calibration.ts';
import type { CaseResult } from '../../model/case-result.ts';
import { totalCostUsd } from '../../model/manifest.ts';
import { judgeHostOf, judgeModelOf, parseModelName } from '../../model/model-name.ts';
import type { RunOptions } from '../../model/options.ts';
import { refuse } from '../../model/problem.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import { stillKnown } from '../../plan/variables.ts';
import { type CommandContext, inStoreOf } from '../../runs/context.ts';
import { readLabels, writeDisagreements } from '../../runs/labels.ts';
import { labSetup } from '../../runs/run.ts';
import { accuracyOf, agreementOf, disagrees, pairingsOf } from '../../score/agreement.ts';
import { compareCases } from '../../score/comparison.ts';
import { sum } from '../../stats/summary.ts';
import type { RunFolder } from '../../store/store.ts';
import { displayPath } from '../../system/paths.ts';
import { plural } from '../../system/text.ts';
import { compareSettings, underOtherSetting, withSettings } from './asked-alone.ts';
import { findJudgedCases } from './judged-cases.ts';
import { type JudgedCase, type Regraded, regrade, tryDecoys } from './regrade.ts';

export interface CalibrateOptions
  extends Partial<Pick<RunOptions, 'judgeModel' | 'maxCostUsd' | 'concurrency' | 'claude' | 'codex'>> {
  labels?: string;
}

/** A stronger model, unless the first judge was that one. */
function secondJudge({ judge_model }: CaseResult): string {
  return judge_model?.includes('opus') ? 'sonnet' : 'opus';
}

/** Both judges are asked through one host, since the first is tried on decoys too. */
function onFirstJudgesHost(name = '', began: RunOptions): RunOptions {
  const first = judgeHostOf(began);
  const { host = first, model } = parseModelName(name);
  if (host !== first)
    refuse(
      'USAGE',
      null,
      `This run was judged on ${first}, so its second judge must be too.`,
      `Name a model of ${first}.`,
    );
  return { ...began, judgeModel: `${host}:${model}` };
}

/** The calls that grade a case's trials, and some replies more, if the votes agree. */
function callsOn({ planned, result }: JudgedCase, more: number): number {
  const trials = sum(Object.values(result.arms).map((arm) => arm?.measured ?? 0));
  return (trials + more) * sum(judgeGroups(planned.case.graders).map((group) => callsFor(group, planned.settings)));
}

/**
 * Tests the judge of a finished run on its stored trials. It makes no trial, and leaves the run's scorecard as it is.
 * `onPlan` is told, before anything is paid for, about how many calls of a judge are needed.
 */
export async function calibrate(
  run: RunFolder,
  asked: CalibrateOptions,
  caller: CommandContext,
  onPlan: (calls: number) => void,
): Promise<Calibration> {
  const context = inStoreOf(run, caller);
  const card = run.scorecard();
  const labels = asked.labels ? readLabels(asked.labels, card) : null;
  const began = run.manifest().options;
  const { maxCostUsd, concurrency = began.concurrency, claude = began.claude, codex = began.codex } = asked;
  const options = {
    ...began,
    maxCostUsd,
    concurrency,
    claude,
    codex,
    env: stillKnown(began.env, context.env),
    pluginOptions: [],
    shard: undefined,
  };
  const { judgePrompt } = began;
  const second = onFirstJudgesHost(asked.judgeModel, began);
  const found = await findJudgedCases(card, options, context);
  const subjects = found.subjects.map((each) =>
    withSettings(each, { judgeModel: judgeModelOf(second, secondJudge(each.result)) }),
  );
  const others = underOtherSetting(subjects, ({ judge_model }) =>
    judgeModelOf(onFirstJudgesHost(judge_model ?? '', began), ''),
  );

  const setup = { ...labSetup(found.plan, context), needsModel: true };
  await using resources = await openResources(setup);
  // What it spends is its own, and no part of the run's account.
  const lab = new Lab(setup, resources, {
    runId: run.id,
    opening: NOTHING_SPENT,
    onPay() {},
    onEvent() {},
    onUse() {},
  });
  // The judge is blinded to the target's text, some of which is on disk only.
  for (const { planned } of subjects) if (planned.case.target) lab.staged(planned.case.target);
  onPlan(
    sum([...subjects.map((each) => callsOn(each, DECOY_NAMES.length)), ...others.map((each) => callsOn(each, 0))]),
  );
  const regraded = await regrade(subjects, judgePrompt, lab);
  const decoys = (await Promise.all(subjects.map((each) => tryDecoys(each, lab.ask, run.pool(), judgePrompt)))).flat();
  // It comes last because it costs the most, and a limit may stop it.
  const { asked_alone, errors: unasked } = await compareSettings(others, subjects, labels ?? [], judgePrompt, lab);

  const pairings = regraded.flatMap(({ first, second }) => pairingsOf(first, second));
  const disagreements = pairings.filter(disagrees);
  const errors = regraded.flatMap((each) => each.errors);
  const untried = decoys.filter((each) => each === null).length;
  const judges = judgesOf(subjects, regraded);
  const notes = [
    errors.length > 0 &&
      `Left out: ${plural(errors.length, 'trial')} that the second judge did not grade. ${errors[0]}`,
    unasked.length > 0 &&
      `Left out of the test of one criterion a call: ${plural(unasked.length, 'trial')}. ${unasked[0]}`,
    untried > 0 &&
      `${plural(untried, 'criterion', 'criteria')} could not be tried on the worthless replies. ${lab.stop?.message ?? ''}`.trim(),
    judges.second.some((model) => judges.first.includes(model)) &&
      'The second judge is the first, whose stored verdicts are reused. Name another with --judge-model.',
  ];
  const calibration: Calibration = {
    format_version: 1,
    run_id: run.id,
    scripted: card.scripted,
    complete: errors.length + unasked.length + untried + found.notes.length === 0,
    judges,
    agreement: agreementOf(pairings),
    delta: deltas(card, regraded),
    asked_alone,
    decoys: decoys.flatMap((each) => (each?.passed.length ? [each] : [])),
    decoyed: decoys.length - untried,
    accuracy: labels && accuracyOf(pairings, labels),
    labels_file: disagreements.length > 0 && !labels ? displayPath(writeDisagreements(run, disagreements)) : null,
    notes: [...found.notes, ...notes.filter((note) => note !== false)],
    cost_usd: totalCostUsd(lab.spending),
  };
  run.write('evaluations/calibration.json', calibration);
  return calibration;
}

function judgesOf(subjects: JudgedCase[], regraded: Regraded[]): Calibration['judges'] {
  const models = (results: CaseResult[]): string[] => [
    ...new Set(results.flatMap(({ judge_model }) => judge_model ?? [])),
  ];
  return { first: models(subjects.map(({ result }) => result)), second: models(regraded.map(({ second }) => second)) };
}

/** Cases that only code grades count as they stand, so that the first Δ is the run's own. */
function deltas(card: Scorecard, regraded: Regraded[]): Calibration['delta'] {
  const unjudged = card.cases.filter(({ graders }) => !graders.some(({ type }) => type === 'judge'));
  const [first, second] = (['first', 'second'] as const).map((judge) => {
    const comparison = compareCases([...unjudged, ...regraded.map((each) => each[judge])], card.decision);
    return comparison && { delta: comparison.delta, interval: comparison.interval, verdict: comparison.verdict };
  });
  return first && second ? { first, second } : null;
}
