import type { DryRun, Forecast } from '../../model/dry-run.ts';
import { hostIdOf } from '../../model/host.ts';
import { judgeHostOf, parseModelName } from '../../model/model-name.ts';
import type { Problem } from '../../model/problem.ts';
import { isChangeOf } from '../../model/rerun-reason.ts';
import { firstOfEach, groupBy, known, sum, sumOrUnknown } from '../../stats/summary.ts';
import type { Entry } from './entries.ts';

export interface DescribedEntry extends Entry {
  described: DryRun;
}

/** One plan for all the models, in which what they share is said once. */
export function jointPlan(entries: DescribedEntry[], warnings: Problem[]): DryRun {
  const [first] = entries;
  if (!first) throw new Error('A plan needs a model.');
  const plans = entries.map(({ described }) => described);
  const all = <T>(part: (plan: DryRun) => T[]): T[] => firstOfEach(plans.flatMap(part));
  const cases = groupBy(
    plans.flatMap((plan) => plan.cases),
    ({ id }) => id,
  ).map((same) => ({
    ...same[0],
    trials: sum(same.map(({ trials }) => trials)),
    model: same[0].model && entries.map(({ name }) => name).join(','),
    skipped: same.every(({ skipped }) => skipped) ? same[0].skipped : null,
  }));
  const judges = all((plan) => plan.cases.flatMap(({ judge_model: name }) => (name ? parseModelName(name).model : [])));
  const skippedByAll = new Set(cases.flatMap(({ id, skipped }) => (skipped ? id : [])));
  const sensitivities = plans.flatMap(({ sensitivity }) => sensitivity ?? []);
  const detectable = sensitivities.map(({ detectable_delta }) => detectable_delta);
  return {
    ...first.described,
    cases,
    problems: all((plan) => plan.problems),
    warnings: [...warnings, ...all((plan) => plan.warnings)],
    findings: all((plan) => plan.findings),
    own_code: all((plan) => plan.own_code),
    forecast: jointForecast(plans.map(({ forecast }) => forecast)),
    sensitivity: sensitivities[0]
      ? {
          ...sensitivities[0],
          detectable_delta: detectable.includes(null) ? null : Math.max(...known(detectable)),
          most_added_trials: sum(sensitivities.map(({ most_added_trials }) => most_added_trials)),
        }
      : null,
    payer: all(({ payer, judge_payer }) => [payer ?? [], judge_payer ?? []].flat()).join(' and ') || null,
    judge_payer: undefined,
    models: entries.map(({ name, options, described }) => ({
      name,
      host: hostIdOf(options),
      forecast: jointForecast([described.forecast]),
      skipped: described.cases.flatMap(({ id, skipped }) =>
        skipped && !skippedByAll.has(id) ? [{ id, reason: skipped }] : [],
      ),
    })),
    judge: judges.length > 0 ? { host: judgeHostOf(first.options), models: judges } : undefined,
  };
}

/** The models run one after another, so their times add up too. */
function jointForecast(parts: Forecast[]): Forecast {
  const total = (figure: (part: Forecast) => number): number => sum(parts.map(figure));
  const orUnknown = (figure: (part: Forecast) => number | null): number | null => sumOrUnknown(parts.map(figure));
  const unpriced = parts.filter(({ cost_usd }) => cost_usd === null);
  const paid = parts.filter(({ cost_usd }) => cost_usd !== 0);
  const savings = parts.flatMap(({ across_updates }) => across_updates ?? []);
  // That a case last ran on another model is no news here.
  const reasons = parts.flatMap((part) => part.rerun_reasons).filter((each) => !isChangeOf('model', each.reason_tag));
  return {
    trials: total((part) => part.trials),
    reused: total((part) => part.reused),
    to_check: total((part) => part.to_check),
    judge_calls: total((part) => part.judge_calls),
    cost_usd: orUnknown((part) => part.cost_usd),
    least_cost_usd: orUnknown((part) => part.least_cost_usd),
    duration_ms: orUnknown((part) => part.duration_ms),
    rerun_reasons: groupBy(reasons, ({ reason }) => reason).map((same) => ({
      ...same[0],
      trials: sum(same.map(({ trials }) => trials)),
    })),
    older_cases: total((part) => part.older_cases),
    across_updates: savings[0] && {
      trials: sum(savings.map(({ trials }) => trials)),
      saving_usd: sumOrUnknown(savings.map(({ saving_usd }) => saving_usd)),
    },
    basis: firstOfEach(([unpriced, paid].find((some) => some.length > 0) ?? parts).map(({ basis }) => basis)).join(
      ', and ',
    ),
  };
}
