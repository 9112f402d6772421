import { isSystemError, messageOf, type Problem, problem, UserError } from '../model/problem.ts';
import { renderProblems } from '../report/problems.ts';
import { tell, terminalOf } from './output.ts';

/** Prints an error. Only our own bugs get a stack trace. */
export function reportError(error: unknown): void {
  const problems = problemsOf(error);
  if (problems) tell(renderProblems(problems, 'error', terminalOf('stderr')));
  else tell(`Skill Lab has a bug. Please report this:\n${error instanceof Error ? error.stack : String(error)}`);
}

function problemsOf(error: unknown): Problem[] | null {
  if (error instanceof UserError) return error.problems;
  if (!isSystemError(error)) return null;
  return [
    problem(
      'FILE_SYSTEM',
      null,
      messageOf(error),
      'Check the path, its permissions and the free space, then run this again.',
    ),
  ];
}
