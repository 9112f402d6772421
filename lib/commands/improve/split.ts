import type { CaseResult, TrialResult } from '../../model/case-result.ts';
import type { Split } from '../../model/improvement.ts';
import { anyFired } from '../../model/trial.ts';
import { byTask } from '../../score/tasks.ts';
import { hashOf } from '../../system/hash.ts';
import { failingTrials } from './scores.ts';

export function loadedSkill({ skills }: TrialResult, skill: string): boolean {
  return anyFired(skills, [skill], false);
}

/** Twins, each list one task. */
export function tasksOf(results: CaseResult[]): CaseResult[][] {
  return byTask(results.map((result) => ({ result }))).map((twins) => twins.map(({ result }) => result));
}

/** Gives each case its part, by how the current version did. Half of the failing tasks are held out, and any odd one. */
export function splitCases(results: CaseResult[], skill: string, isOnlySkill: boolean): Split {
  const split: Split = { train: [], held_out: [], guards: [], not_loaded: [], left_out: [] };
  const failing = new Set<CaseResult>();
  for (const result of results) {
    const { id, verdict, reason, subject, selection } = result;
    const rules = selection.filter(({ skills }) => skills.length === 0 || skills.includes(skill));
    const isOwn = subject.kind === 'skill' ? subject.name === skill : subject.kind === 'plugin' && isOnlySkill;
    const fellShort = failingTrials(result);
    const mustStayQuiet = rules.some(({ expect }) => expect === 'quiet');
    if (verdict === 'PASS') split.guards.push(id);
    else if (verdict === null) split.left_out.push({ id, reason: reason ?? 'It was not measured.' });
    else if (!mustStayQuiet && fellShort.some((trial) => loadedSkill(trial, skill))) failing.add(result);
    else if (rules.some(({ held }) => held === false) || (isOwn && !mustStayQuiet && fellShort.length > 0))
      split.not_loaded.push(id);
    else split.left_out.push({ id, reason: reason ?? `It fails in trials that did not use ${skill}.` });
  }

  // The author's own `split` decides who goes first, and then a hash, so that the order of the files does not.
  const rank = (twins: CaseResult[]): number =>
    twins.some((each) => each.split === 'held-out') ? 2 : twins.some((each) => each.split === 'train') ? 0 : 1;
  const tasks = tasksOf(results)
    .map((twins) => ({ ids: twins.filter((each) => failing.has(each)).map(({ id }) => id), rank: rank(twins) }))
    .filter(({ ids }) => ids.length > 0)
    .map((task) => ({ ...task, order: `${task.rank} ${hashOf(task.ids.toSorted().join())}` }))
    .sort((a, b) => (a.order < b.order ? -1 : 1));
  const unreserved = tasks.filter((task) => task.rank < 2).length;
  const training = Math.max(1, Math.min(unreserved, Math.floor(tasks.length / 2)));
  split.train = tasks.slice(0, training).flatMap(({ ids }) => ids);
  split.held_out = tasks.slice(training).flatMap(({ ids }) => ids);
  return split;
}

/** The cases of which the proposer may learn: a passing twin would give a held-out case away. */
export function visibleCases(results: CaseResult[], { train, held_out, guards }: Split): Set<string> {
  const isHidden = ({ id, split }: CaseResult): boolean => held_out.includes(id) || split === 'held-out';
  const open = tasksOf(results).flatMap((twins) => (twins.some(isHidden) ? [] : twins.map(({ id }) => id)));
  return new Set([...train, ...open.filter((id) => guards.includes(id))]);
}
