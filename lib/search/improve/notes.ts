import { type Case, ownId } from '../../model/case.ts';
import { caseNames, named, namesOf } from '../../model/case-name.ts';
import type { Note } from '../../model/improvement.ts';
import { type Problem, problem, refuse, UserError } from '../../model/problem.ts';
import { readEntries } from '../../runs/labels.ts';
import type { Store } from '../../store/store.ts';
import { closest } from '../../system/text.ts';

/** The proposer takes a note to be about the skill as it is, unless it is told otherwise. */
const ABOUT: Record<string, string> = {
  without: 'About an output made without the skill: ',
  old: 'About an output of an older version of the skill: ',
};

/** The notes of a labels file, each with the case that it is about. A note must never be put down to the wrong case. */
export function readNotes(file: string, cases: Case[], store: Store): Note[] {
  const entries = readEntries(file).filter(({ note }) => note);
  if (entries.length === 0)
    refuse('LABELS_EMPTY', { file }, 'No entry has a note.', 'Add `note:` to an entry that has a `trial` or a `case`.');
  const placesOfTrial = placesOfTrials(new Set(entries.flatMap(({ trial }) => trial ?? [])), store);
  const names = [...caseNames(cases.map(named)).values()];
  const problems: Problem[] = [];
  const notes = entries.flatMap(({ trial = null, case: given, note, place }): Note[] => {
    // Cases with one prompt share their trials, and the entry then says which of them it means.
    const places = (trial && placesOfTrial.get(trial)) || [];
    const found = places.find((each) => each.case === given) ?? places[0];
    const name = found?.case ?? given;
    const exact = cases.filter(({ id, target, format }) => name && id === ownId(name, target?.name ?? null, format));
    const [only, ...others] =
      exact.length > 0 ? exact : cases.filter((each) => name && namesOf(named(each)).includes(name));
    if (only && others.length === 0) return [{ case: only.id, trial, text: `${ABOUT[found?.arm ?? ''] ?? ''}${note}` }];
    const meant = name && closest(name, names);
    const [message, fix] = only
      ? [`Several cases are called "${name}".`, `Give one's id, such as ${only.id}.`]
      : name
        ? [`No case is called "${name}".`, meant ? `Did you mean ${meant}?` : "Give a case's name or id."]
        : ['This note names no case, and no trial of a stored run.', 'Add `case:`, with its name or id.'];
    problems.push(problem('LABEL_UNKNOWN', place, message, fix));
    return [];
  });
  if (problems.length > 0) throw new UserError(...problems);
  return notes;
}

/** Scorecards can be large, so the search ends as soon as all are found. */
function placesOfTrials(wanted: Set<string>, store: Store): Map<string, { case: string; arm: string }[]> {
  const found = new Map<string, { case: string; arm: string }[]>();
  for (const run of store.runs()) {
    if (found.size === wanted.size) break;
    for (const result of run.tryScorecard()?.cases ?? [])
      for (const [arm, measured] of Object.entries(result.arms))
        for (const { id } of measured?.trials ?? [])
          if (id && wanted.has(id)) found.set(id, [...(found.get(id) ?? []), { case: result.id, arm }]);
  }
  return found;
}
