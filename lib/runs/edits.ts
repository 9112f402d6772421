// What differs between each target and its old version, and what a run cannot show of that.

import type { Lab } from '../engine/lab.ts';
import type { Case } from '../model/case.ts';
import type { Staging } from '../model/comparison.ts';
import type { MeasuredCase, Measurement } from '../model/measurement.ts';
import type { Plugin } from '../model/plugin.ts';
import { type Problem, problem } from '../model/problem.ts';
import { listOfSome } from '../model/reason.ts';
import { usualArms } from '../plan/arms.ts';
import type { OldVersions } from '../versions/against.ts';
import { changedCode, type Edit } from '../versions/edit.ts';
import { buildsUsed, mockedEdits, mockWarning, type StaleBuilds, unraisedVersion } from '../versions/untested.ts';
import { changedPaths, unstaged } from '../workspace/stage.ts';
import type { Plan } from './plan.ts';
import { editedParts, hasOldArm } from './staging.ts';

export interface Edits {
  byTarget: Map<Plugin, Edit>;
  edited: Staging['edited'];
  staleBuilds: StaleBuilds;
  warnings: Problem[];
}

export function editBetween(old: Plugin, now: Plugin, hidden: string[]): Edit {
  const [before, after] = [unstaged(old, hidden).snapshot, unstaged(now, hidden).snapshot];
  return { now, old, before, after, paths: changedPaths(before, after) };
}

/** `cases` are those of every shard. */
export function editsSince(old: OldVersions, cases: Case[], hidden: string[]): Edits {
  const edits = [...old.byTarget].map(([now, before]) => editBetween(before, now, hidden));
  const mocked = edits.flatMap((edit) =>
    mockedEdits(edit, cases).map((name) => ({ target: edit.now.name, name, has_case: false })),
  );
  const built = edits.filter((edit) => old.builds.get(edit.now)?.length && changedCode(edit).length > 0);
  return {
    byTarget: new Map(edits.map((edit) => [edit.now, edit])),
    edited: [...editedParts(edits, cases), ...mocked],
    staleBuilds: new Map(built.map(({ now }) => [now, old.builds.get(now) ?? []])),
    warnings: [
      ...old.warnings,
      ...mocked.map(({ name }) => mockWarning(name)),
      ...(old.isOtherBranch ? edits.flatMap(unraisedVersion) : []),
    ],
  };
}

/** A case whose old arm ran today's build has no comparison. It gets its usual trials, and must reach its threshold. */
export async function withoutStaleBuilds(
  plan: Plan,
  lab: Lab,
  measurement: Measurement,
): Promise<{ measurement: Measurement; warnings: Problem[] }> {
  const usedBy = ({ planned, arms }: MeasuredCase): string[] => {
    const builds = (hasOldArm(planned) && planned.case.target && plan.staleBuilds?.get(planned.case.target)) || [];
    return arms.flatMap(({ trials }) => trials.flatMap(({ trial }) => (trial ? buildsUsed(trial, builds) : [])));
  };
  const stale = measurement.cases.filter((each) => usedBy(each).length > 0);
  if (stale.length === 0) return { measurement, warnings: [] };

  const cases = stale.map(({ planned }) => planned.case);
  const alone = await lab.measure(plan.replan(cases, usualArms(new Map())));
  const anew = new Map(alone.cases.map((each) => [each.planned.case, each]));
  const names = listOfSome(cases.map(({ name }) => name));
  const message = `Not compared, and held to the threshold instead: ${names}. Code was edited, and git has no old version of ${listOfSome(stale.flatMap(usedBy))}, which the trials used.`;
  const fix = 'Check the old version out in another folder, build it there, and give --against that folder.';
  return {
    measurement: { ...alone, cases: measurement.cases.map((each) => anew.get(each.planned.case) ?? each) },
    warnings: [problem('AGAINST_BUILD', null, message, fix)],
  };
}
