import { type SelectionGrader, type Verdict, verdictOf } from '../model/grader.ts';
import { anyFired } from '../model/trial.ts';
import type { Evidence } from './evidence.ts';

export function gradeSelection({ expect, skills }: SelectionGrader, { trial, case: testCase }: Evidence): Verdict {
  const fired = anyFired(trial.skills, skills, testCase.action.kind === 'probe');
  const chosen = [...new Set(trial.skills.map(({ name }) => name))].join(', ');
  return verdictOf(fired === (expect === 'fire'), chosen ? `It chose ${chosen}.` : 'It chose no skill.');
}
