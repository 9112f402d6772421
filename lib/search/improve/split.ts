import type { CaseResult, TrialResult } from '../../model/case-result.ts';
import type { Split } from '../../model/improvement.ts';
import { anyFired } from '../../model/trial.ts';
import { byTask } from '../../score/tasks.ts';
import { hashOf } from '../../system/hash.ts';
import { failingTrials, meanCredit } from '../scores.ts';

export function loadedSkill({ skills }: TrialResult, skill: string): boolean {
  return anyFired(skills, [skill], false);
}

/** Twins, each list one task. */
function tasksOf(results: CaseResult[]): CaseResult[][] {
  return byTask(results.map((result) => ({ result }))).map((twins) => twins.map(({ result }) => result));
}

/** Gives each case its part, by how the current version did. */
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
  return { ...split, ...deal(results, failing) };
}

/** Half of the failing tasks are held out, and any odd one unless it is the only one. */
function deal(results: CaseResult[], failing: Set<CaseResult>): Pick<Split, 'train' | 'held_out'> {
  const tasks = tasksOf(results).flatMap((twins) => {
    const cases = twins.filter((each) => failing.has(each));
    const ids = cases.map(({ id }) => id).sort();
    const marks = twins.map(({ split }) => split);
    const mark = marks.includes('held-out') ? 1 : marks.includes('train') ? -1 : 0;
    return ids.length > 0 ? [{ ids, mark, score: meanCredit(cases, 'worst'), tie: hashOf(ids.join()) }] : [];
  });
  // Every other task from the worst up, so that neither side gets only those that failed by bad luck. The author's own
  // `split` comes before that.
  const ordered = tasks
    .sort((a, b) => a.score - b.score || (a.tie < b.tie ? -1 : 1))
    .map((task, index) => ({ ...task, side: index % 2 }))
    .sort((a, b) => a.mark - b.mark || a.side - b.side);
  const unreserved = tasks.filter(({ mark }) => mark < 1).length;
  const training = Math.max(1, Math.min(unreserved, Math.floor(tasks.length / 2)));
  return {
    train: ordered.slice(0, training).flatMap(({ ids }) => ids),
    held_out: ordered.slice(training).flatMap(({ ids }) => ids),
  };
}

/** The cases of which the proposer may learn: a passing twin would give a held-out case away. */
export function visibleCases(results: CaseResult[], { train, held_out, guards }: Split): Set<string> {
  const isHidden = ({ id, split }: CaseResult): boolean => held_out.includes(id) || split === 'held-out';
  const open = tasksOf(results).flatMap((twins) => (twins.some(isHidden) ? [] : twins.map(({ id }) => id)));
  return new Set([...train, ...open.filter((id) => guards.includes(id))]);
}
