import { isProbe } from '../model/actions.ts';
import type { CaseResult } from '../model/case-result.ts';
import type { Miss, Rate, Routing } from '../model/routing.ts';
import { groupBy } from '../stats/summary.ts';
import {
  callOf,
  diagnoseProbe,
  firingRate,
  isRouted,
  type Observed,
  observe,
  rateOf,
  rightRate,
  type Share,
} from './probe-choice.ts';
import { byTask } from './tasks.ts';

/** The routing report, from the cases alone and whatever their order, so that shards merge. Null without probes. */
export function routingOf(cases: CaseResult[]): Routing | null {
  const routed = cases.filter(isRouted).sort((a, b) => (a.id < b.id ? -1 : 1));
  if (routed.length === 0) return null;
  const measuredIn = (arm: 'with' | 'alone'): Observed[] =>
    routed.map((each) => observe(each, arm)).filter(({ trials }) => trials.length > 0);
  const probes = measuredIn('with');
  const alone = measuredIn('alone').filter(({ result }) => result.arms.with.measured > 0);
  const decided = probes.filter(isDecided);
  const passed = decided.filter(passes).length;
  return {
    probes: routed.length,
    passed,
    failed: decided.length - passed,
    unmeasured: routed.length - decided.length,
    names_only: probes.flatMap(({ trials }) => trials).find(({ names_only }) => names_only)?.names_only,
    overall: accuracy(probes),
    crowding:
      alone.length > 0
        ? { alone: accuracy(alone), crowded: accuracy(alone.map(({ result }) => observe(result))) }
        : null,
    skills: skillsIn(routed).map(({ target, skill }) => ({
      target,
      skill,
      ...skillRates(probes, target, skill),
      alone: alone.length > 0 ? skillRates(alone, target, skill) : null,
    })),
    confusion: confusionOf(probes),
    by_language: slices(probes, ({ language }) => (language ? [language] : [])),
    by_tag: slices(probes, ({ tags }) => tags),
    by_split: slices(probes, ({ split }) => (split ? [split] : [])),
    twins: twinsOf(decided),
    misses: probes.flatMap(missOf),
    late: probes.flatMap(lateOf),
  };
}

/** A probe passes by its threshold. A conversation's verdict also covers its work, so only its rules count here. */
function passes({ result }: Observed): boolean {
  return isProbe(result.action) ? result.verdict === 'PASS' : result.selection.every(({ held }) => held);
}

function isDecided({ result }: Observed): boolean {
  return isProbe(result.action) ? result.verdict !== null : result.selection.every(({ held }) => held !== null);
}

function accuracy(probes: Observed[]): Rate {
  return rateOf(byTask(probes).map((task) => task.map((probe) => ({ hits: rightRate(probe), weight: 1 }))));
}

/** Each distinct row with its count, in a fixed order. */
function tally<T extends object>(rows: T[]): (T & { trials: number })[] {
  return groupBy(rows, (row) => JSON.stringify(row))
    .sort(([a], [b]) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1))
    .map((same) => ({ ...same[0], trials: same.length }));
}

function skillsIn(routed: CaseResult[]): { target: string | null; skill: string }[] {
  const named = routed.flatMap((result) => {
    const { skill, trials } = observe(result);
    const called = trials.flatMap(({ skills }) => skills.filter(({ own }) => own).map(({ name }) => name));
    return [...(skill ? [skill] : []), ...called].map((name) => ({ target: result.target, skill: name }));
  });
  return tally(named);
}

function skillRates(probes: Observed[], target: string | null, skill: string): { recall: Rate; precision: Rate } {
  const isWanted = (probe: Observed): boolean => probe.expect === 'fire' && probe.skill === skill;
  // "Not that skill" and "any skill" do not say whether this one is right.
  const isLabelled = (probe: Observed): boolean =>
    probe.expect === 'fire' ? probe.skill !== null : probe.skill === null || probe.skills.includes(skill);
  const labelled = probes.filter((probe) => probe.result.target === target && isLabelled(probe));
  const shareOf = (probe: Observed): Share => {
    const weight = firingRate(probe, [skill]);
    return { hits: probe.expect === 'fire' && probe.skills.includes(skill) ? weight : 0, weight };
  };
  return {
    recall: accuracy(labelled.filter(isWanted)),
    precision: rateOf(byTask(labelled).map((task) => task.map(shareOf))),
  };
}

function confusionOf(probes: Observed[]): Routing['confusion'] {
  return tally(
    probes.flatMap(({ result: { target }, expect, skill, skills, trials }) =>
      trials.map((trial) => {
        const call = callOf(trial, skills) ?? trial.skills[0];
        return { target, expect, skill, chosen: call?.name ?? null, own: call?.own ?? false };
      }),
    ),
  );
}

function slices(probes: Observed[], namesOf: (result: CaseResult) => string[]): Routing['by_tag'] {
  return [...new Set(probes.flatMap(({ result }) => namesOf(result)))]
    .sort()
    .map((name) => ({ name, ...accuracy(probes.filter(({ result }) => namesOf(result).includes(name))) }));
}

function summary({ result, expect, skill }: Observed): Routing['twins'][number]['passed'][number] {
  const { id, target, language, arms } = result;
  return { id, target, expect, skill, prompt: arms.with.prompt, language };
}

function twinsOf(probes: Observed[]): Routing['twins'] {
  const grouped = probes.filter(({ result }) => result.group !== null);
  return byTask(grouped)
    .map((twins) => ({
      group: twins[0]?.result.group ?? '',
      passed: twins.filter(passes).map(summary),
      failed: twins.filter((twin) => !passes(twin)).map(summary),
    }))
    .filter(({ passed, failed }) => passed.length > 0 && failed.length > 0);
}

function missOf(probe: Observed): Miss[] {
  const causes = tally(probe.trials.flatMap((trial) => diagnoseProbe(probe, trial) ?? []));
  causes.sort((a, b) => b.trials - a.trials);
  return causes.length > 0 ? [{ ...summary(probe), passed: passes(probe), measured: probe.trials.length, causes }] : [];
}

function lateOf(probe: Observed): Routing['late'] {
  if (probe.expect === 'quiet') return [];
  const positions = probe.trials.map((trial) => callOf(trial, probe.skills)?.position ?? 0);
  const after = probe.trials.flatMap(({ skills }, index) =>
    skills.filter(({ position }) => position < (positions[index] ?? 0)).map(({ name }) => name),
  );
  const position = Math.max(...positions);
  return position > 0 ? [{ ...summary(probe), position, after: [...new Set(after)].sort() }] : [];
}
