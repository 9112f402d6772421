import type { JSX } from 'preact';
import type { CaseResult } from '../../model/case-result.ts';
import { NO_VERDICT } from './case.tsx';

const RESULTS = { FAIL: 'Failed', PARTIAL: 'Partial', PASS: 'Passed', [NO_VERDICT]: 'No verdict' };

/** It offers only the choices that would narrow the list. */
export function Filter({ cases, skills }: { cases: CaseResult[]; skills: string[] }): JSX.Element {
  const results = Object.entries(RESULTS).filter(([key]) =>
    cases.some(({ verdict }) => (verdict ?? NO_VERDICT) === key),
  );
  return (
    <form class="filter" autocomplete="off">
      <input type="search" name="search" placeholder="Search prompts, outputs and verdicts" aria-label="Search" />
      {results.length > 1 && (
        <div class="tabs" role="radiogroup" aria-label="Result">
          {[['', 'All'], ...results].map(([value, text]) => (
            <label>
              <input type="radio" name="result" value={value} checked={value === ''} />
              {text}
            </label>
          ))}
        </div>
      )}
      {skills.length > 1 && (
        <select name="skill" aria-label="Skill, agent or hook">
          <option value="">Everything tested</option>
          {skills.map((skill) => (
            <option value={skill}>{skill}</option>
          ))}
        </select>
      )}
      <output class="soft small" />
    </form>
  );
}
