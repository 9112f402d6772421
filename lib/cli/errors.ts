import { isSystemError, messageOf, type Problem, problem, UserError } from '../model/problem.ts';
import { renderProblems } from '../report/problems.ts';
import { tell, terminalOf } from './output.ts';

export function tellProblems(problems: Problem[], level: 'error' | 'warning'): void {
  if (problems.length > 0) tell(renderProblems(problems, level, terminalOf('stderr')));
}

/** Prints an error. Only our own bugs get a stack trace. */
export function reportError(error: unknown): void {
  const fix = 'Check the path, its permissions and the free space, then run this again.';
  if (error instanceof UserError) tellProblems(error.problems, 'error');
  else if (isSystemError(error)) tellProblems([problem('FILE_SYSTEM', null, messageOf(error), fix)], 'error');
  else tell(`Skill Lab has a bug. Please report this:\n${error instanceof Error ? error.stack : String(error)}`);
}
