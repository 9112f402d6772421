import { type Case, promptOf } from '../model/case.ts';
import { type Problem, problem } from '../model/problem.ts';
import { inputsOf } from './stray-files.ts';

/**
 * Of a file that only its content marks as a suite, drops the cases that another file has too, as when a script gathers
 * them or writes them in a second format. A file that is some case's input gives no cases at all.
 */
export function withoutRepeats(
  cases: Case[],
  isGuess: (file: string) => boolean,
): { kept: Case[]; repeats: Problem[] } {
  if (!cases.some(({ file }) => isGuess(file))) return { kept: cases, repeats: [] };
  const inputs = inputsOf(cases);
  const essence = (each: Case): string =>
    JSON.stringify([
      each.target?.root,
      each.subject,
      promptOf(each).trim(),
      each.graders.map(({ text }) => text),
      each.selection,
      each.workspace.fixtures,
    ]);
  const firstIn = new Map(cases.filter(({ file }) => !isGuess(file)).map((each) => [essence(each), each.file]));
  const repeats: Problem[] = [];
  const kept = cases.filter((each) => {
    const { file } = each;
    if (!isGuess(file)) return true;
    if (inputs.has(file)) return false;
    const first = firstIn.get(essence(each)) ?? file;
    firstIn.set(essence(each), first);
    if (first === file) return true;
    repeats.push(problem('CASE_REPEATED', { file }, 'This file repeats cases of another, and each is run once.', ''));
    return false;
  });
  return { kept, repeats };
}
