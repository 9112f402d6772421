// What every host does alike before a session.
import type { TrialRequest } from './host.ts';

/** What the user says in a trial, with `{workspace}` filled in. */
export function userWords({ arm, action, workspace }: TrialRequest): {
  prompt: string;
  turns: string[];
  answers: Record<string, string>;
} {
  const expand = (text: string): string => text.replaceAll('{workspace}', () => workspace.root);
  const answers = Object.entries(action.answers).map(([question, answer]) => [question, expand(answer)]);
  return { prompt: expand(arm.prompt), turns: arm.turns.map(expand), answers: Object.fromEntries(answers) };
}
