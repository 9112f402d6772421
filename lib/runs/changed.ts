// `--changed`: which of a plan's cases the diff can reach.

import { dirname, join, relative } from 'node:path';
import { forPreflight } from '../cache/dependencies.ts';
import type { KeyedArm, KeyedCase } from '../cache/keyed-case.ts';
import { caseFingerprint } from '../cache/trial-key.ts';
import type { Case } from '../model/case.ts';
import type { PlannedCase } from '../model/experiment.ts';
import type { Plugin } from '../model/plugin.ts';
import type { Store } from '../store/store.ts';
import { loadSuites } from '../suite/load.ts';
import { wholeCase } from '../suite/plugin-eval/layout.ts';
import { cached } from '../system/cached.ts';
import { walkFiles } from '../system/files.ts';
import { hashOfFile, hashValue } from '../system/hash.ts';
import { statOf } from '../system/paths.ts';
import { Targets } from '../target/locate.ts';
import { acts, type Edit, reachByFolder } from '../versions/edit.ts';
import { buildsUsed } from '../versions/untested.ts';
import { storedCases } from './describe.ts';
import { type Edits, editBetween } from './edits.ts';
import type { Plan } from './plan.ts';

/** It narrows a shard's own cases, since shards have different stores and must still divide one suite. */
export async function onlyChanged(plan: Plan, edits: Edits, store: Store): Promise<Plan> {
  const { experiment, options, isolation } = plan;
  const { cases } = await storedCases({ ...plan, options: { ...options, reuse: 'reuse' } }, store);
  const earlier = oldCases(plan, edits);
  const byFolder = once((edit: Edit) => reachByFolder(edit, edit.paths));
  const ifUnread = once((edit: Edit) => reachByFolder(edit, forPreflight(edit)));
  const othersEdited = once((old: Plugin) =>
    once((now: Plugin) => {
      const edit = editBetween(old, now, isolation.suitePaths);
      return edit.paths.some((path) => acts(edit, path));
    }),
  );
  const hasEditedDependency = ({ arms }: PlannedCase): boolean =>
    (arms.find(({ name }) => name === 'old')?.others ?? []).some((old) =>
      arms[0]?.others.some((now) => now.name === old.name && now !== old && othersEdited(old)(now)),
    );

  const isReached = (keyed: KeyedCase): boolean => {
    const testCase = keyed.planned.case;
    const edit = testCase.target && edits.byTarget.get(testCase.target);
    if (!edit || !earlier.has(contentOf(testCase))) return true;
    // Each model has records of its own, and all must run the same cases.
    const arms = options.models ? [] : (keyed.older?.testCase ?? keyed).arms;
    const [now = [], old = []] = ['with', 'old'].map((name) => standing(arms.find(({ arm }) => arm.name === name)));
    if (now.length + old.length === 0) return byFolder(edit)(testCase) || hasEditedDependency(keyed.planned);
    // The same trials stand for both versions only if nothing that they read differs.
    if (hashValue(now) !== hashValue(old)) return true;
    const builds = edits.staleBuilds.get(edit.now);
    const usedBuild = (id: string): boolean => {
      const trial = builds && store.pool.getTrial(id);
      return trial ? buildsUsed(trial, builds).length > 0 : false;
    };
    const isOpen = arms.some(({ stored }) => stored.needs.has('startUp'));
    return now.some(usedBuild) || (isOpen && ifUnread(edit)(testCase));
  };
  const reached = new Set(cases.filter(isReached).map(({ planned }) => planned.case));
  return Object.freeze({
    ...plan,
    experiment: { ...experiment, cases: experiment.cases.filter((each) => reached.has(each.case)) },
    notRun: experiment.cases.flatMap((each) => (reached.has(each.case) ? [] : each.case.id)),
  });
}

function standing(keyed: KeyedArm | undefined): string[] {
  return keyed ? [...keyed.stored.ids.values(), ...keyed.stored.unverified.values()].sort() : [];
}

/** The contents of the cases that the old version has in the same files. */
function oldCases({ experiment, options }: Plan, { byTarget }: Edits): Set<string> {
  const files = experiment.cases.flatMap(({ case: { target, file } }) => {
    const edit = target && byTarget.get(target);
    return edit ? join(edit.old.root, relative(edit.now.root, wholeCase(file))) : [];
  });
  const found = [...new Set(files)].filter((file) => statOf(file));
  return new Set(found.length > 0 ? loadSuites(found, new Targets(), options).cases.map(contentOf) : []);
}

function contentOf(testCase: Case): string {
  const { action, settings, subject, workspace } = testCase;
  const { setup } = workspace;
  // A set-up script may copy any file that lies beside it.
  const beside = setup && 'file' in setup ? walkFiles(dirname(setup.file), { onUnreadable() {} }) : [];
  const files = beside.flatMap(({ path, relative: name }) =>
    path === testCase.resultFile ? [] : [name, hashOfFile(path)],
  );
  return hashValue([caseFingerprint(testCase), subject, settings, 'tools' in action && action.tools, files]);
}

function once<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => cached(made, key, () => make(key));
}
