import { type ActionKind, isProbe } from './actions.ts';
import type { Case, Subject } from './case.ts';

/** What a case, before or after its run, is named from. */
export interface Named {
  id: string;
  name: string;
  target: string | null;
  subject: Subject;
  action: ActionKind;
}

/** A name such as `5` or `eval-05` only counts a file's cases, and says nothing without its skill. */
const SERIAL = /^(?:(?:eval|test|case|task|scenario|query)[\s_-]*)?\d[\d._~-]*$/i;

export function named({ id, name, target, subject, action }: Case): Named {
  return { id, name, target: target?.name ?? null, subject, action: action.kind };
}

function withSubject({ name, subject, action }: Named): string {
  return [subject.name, isProbe(action) && 'probe', name].filter(Boolean).join(' ');
}

/** Every name that a case can have in a report, whichever cases it runs with. `--case` accepts them all. */
export function namesOf(each: Named): string[] {
  const own = [each.name, withSubject(each)];
  return [...own, ...(each.target ? own.map((name) => `${each.target}/${name}`) : []), each.id];
}

/** By id, the one name that each case has in every output: the plainest that tells it from the others. */
export function caseNames(cases: Named[]): Map<string, string> {
  const holders = new Map<string, number>();
  for (const each of cases) for (const name of new Set(namesOf(each))) holders.set(name, (holders.get(name) ?? 0) + 1);
  const several = new Set(cases.map(({ target }) => target)).size > 1;
  const choices = (each: Named): string[] => {
    const inTarget = (name: string): string => (each.target ? `${each.target}/${name}` : name);
    const short = SERIAL.test(each.name) ? [] : [several ? inTarget(each.name) : each.name];
    return [...short, withSubject(each), inTarget(withSubject(each))];
  };
  return new Map(cases.map((each) => [each.id, choices(each).find((name) => holders.get(name) === 1) ?? each.id]));
}
