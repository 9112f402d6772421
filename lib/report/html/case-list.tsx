import type { ComponentChild, JSX } from 'preact';
import { isHookTest, isProbe, isWork } from '../../model/actions.ts';
import type { CaseResult } from '../../model/case-result.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import { groupBy } from '../../stats/summary.ts';
import { plural } from '../../system/text.ts';
import type { Answer } from '../answer.ts';
import { changesOf } from '../edit-answer.ts';
import { isUnreached } from './arms.ts';
import { NO_VERDICT } from './case.tsx';
import { Term } from './terms.tsx';

const RESULTS = { FAIL: 'Failed', PARTIAL: 'Partial', PASS: 'Passed', [NO_VERDICT]: 'No verdict' };

export interface CasesContent {
  answer: Answer;
  /** The markup of each case, lowest score first. */
  rendered: Map<CaseResult, string>;
  /** What the page leaves out. */
  notices: string[];
}

/** What an edit broke or fixed comes first, and what it could not reach is folded away at the end. */
export function Cases({ card, answer, rendered, notices }: CasesContent & { card: Scorecard }): JSX.Element | null {
  if (rendered.size === 0) return null;
  const left = new Set(rendered.keys());
  const take = (fits: (result: CaseResult) => boolean): CaseResult[] =>
    [...left].filter((each) => fits(each) && left.delete(each));
  const markup = (cases: CaseResult[]): JSX.Element => (
    <div dangerouslySetInnerHTML={{ __html: cases.reduce((html, each) => html + rendered.get(each), '') }} />
  );
  const told = groupBy(card.comparison ? changesOf(card.comparison, Infinity) : [], ({ word }) => word).map((same) => ({
    title: same[0].word,
    cases: take(({ id }) => same.some(({ ids }) => ids.includes(id))),
  }));
  const passing = take(({ id }) => card.comparison?.fixed?.includes(id) ?? false);
  if (passing.length > 0) told.push({ title: 'Passing now and not before, which could be chance', cases: passing });
  const unreached = take(isUnreached);
  const failing = unreached.filter(({ verdict }) => verdict === 'FAIL' || verdict === 'PARTIAL').length;
  const groups: { title: ComponentChild; cases: CaseResult[] }[] = [
    ...told,
    { title: told.length > 0 && 'Other cases', cases: take(({ action }) => isWork(action)) },
    { title: ['Selection ', <Term name="probe">probes</Term>], cases: take(({ action }) => isProbe(action)) },
    { title: 'Hook tests', cases: take(({ action }) => isHookTest(action)) },
  ].filter(({ cases }) => cases.length > 0);
  const onlyTitle = groups.length === 1 && told.length + unreached.length === 0 && groups[0]?.title;
  return (
    <section id="cases">
      <h2>{onlyTitle || 'Cases'}</h2>
      {notices.map((notice) => (
        <p class="notice">{notice}</p>
      ))}
      {rendered.size > 1 && <Filter cases={card.cases} skills={answer.skills.map(({ label }) => label)} />}
      {groups.map(({ title, cases }) => (
        <div class="case-list">
          {title && !onlyTitle && <h3>{title}</h3>}
          {markup(cases)}
        </div>
      ))}
      {unreached.length > 0 && (
        <details class="case-list" id="unreached">
          <summary>
            {plural(unreached.length, 'case')} that the edit could not reach
            {failing > 0 && ` (${failing} not passing)`}
          </summary>
          {markup(unreached)}
        </details>
      )}
    </section>
  );
}

/** It offers only the choices that would narrow the list. */
function Filter({ cases, skills }: { cases: CaseResult[]; skills: string[] }): JSX.Element {
  const results = Object.entries(RESULTS).filter(([key]) =>
    cases.some(({ verdict }) => (verdict ?? NO_VERDICT) === key),
  );
  return (
    <form class="filter" autocomplete="off">
      <input type="search" name="search" placeholder="Search prompts, outputs and checks" aria-label="Search" />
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
      <label class="noted">
        <input type="checkbox" name="noted" /> In your review
      </label>
      <output class="soft small" />
    </form>
  );
}
