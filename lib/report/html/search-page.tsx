import { parsePatch } from 'diff';
import type { JSX } from 'preact';
import type { Improvement } from '../../model/improvement.ts';
import type { Trimming } from '../../model/trimming.ts';
import { attempt } from '../../system/attempt.ts';
import { REHEARSAL_NOTICE } from '../answer.ts';
import { dollars } from '../format.ts';
import { EXPLANATION, fateOf, improvementView } from '../improvement.ts';
import { nextStep, type SearchView, versionLabel } from '../search.ts';
import { trimmingView } from '../trimming.ts';
import type { CasesContent } from './case-list.tsx';
import { Diff } from './diff.tsx';
import { renderFrame } from './frame.tsx';
import { passageOf } from './passage.tsx';
import { Prose } from './prose.tsx';
import { PARTS_STYLE, SkillText } from './skill-text.tsx';

/** What `improve` or `trim` found. Of the `rendered` cases, those with an `old` arm decided it. */
export function renderSearchPage(result: Improvement | Trimming, content: Omit<CasesContent, 'answer'>): string {
  const [command, view, own] =
    'parts' in result
      ? ['trim', trimmingView(result), <SkillText result={result} />]
      : ['improve', improvementView(result), <Candidates result={result} />];
  const [verdict, detail] = view.conclusion;
  const [next, nextCommand] = nextStep(result, view.edited);
  const markup = (decided: boolean): string =>
    [...content.rendered].flatMap(([{ arms }, html]) => (Boolean(arms.old) === decided ? html : [])).join('');
  const [decided, others] = [markup(true), markup(false)];
  const paragraph = (text?: string): JSX.Element | null => (text ? <p>{<Prose text={text} />}</p> : null);
  const body = (
    <>
      <header>
        {result.scripted && <p class="banner">{REHEARSAL_NOTICE}</p>}
        <p class="soft small">{`${command} ${view.heading}`}</p>
        <h1>{verdict}</h1>
        {paragraph(detail)}
        {result.diff && [<h2>The edit</h2>, <Patch text={result.diff} />]}
        {'explanation' in result && <Explanation text={result.explanation} />}
        {[...view.remarks, ...result.notes].map(paragraph)}
        {next && (
          <div class="card next">
            {next} {nextCommand && <pre>{nextCommand}</pre>}
          </div>
        )}
      </header>
      <main>
        {view.fresh && <h2>Before and now</h2>}
        {view.fresh && <Fresh {...view.fresh} markup={decided} />}
        {own}
        {others && [
          <h2>{decided ? 'The other cases' : 'The cases'}, with no edit</h2>,
          <div class="case-list" dangerouslySetInnerHTML={{ __html: others }} />,
        ]}
        {content.notices.map((notice) => (
          <p class="notice">{notice}</p>
        ))}
      </main>
      <footer class="soft small">{`Cost ${dollars(result.cost_usd)} · Run ${result.run_id}`}</footer>
    </>
  );
  return renderFrame(`${result.skill}: Skill Lab ${command}${result.scripted ? ' (scripted)' : ''}`, body, PARTS_STYLE);
}

function Patch({ text }: { text: string }): JSX.Element {
  // Hiding a secret of several lines leaves a patch whose counts are wrong.
  const files = attempt(() => parsePatch(text));
  if (!files) return <pre>{passageOf(text).text}</pre>;
  return (
    <Diff files={files.map((each) => ({ path: each.newFileName ?? '', change: 'changed', changes: each.hunks }))} />
  );
}

function Explanation({ text }: { text: string | null }): JSX.Element | null {
  return text ? <p>{[<b>{EXPLANATION}</b>, ' ', passageOf(text).text]}</p> : null;
}

/** Where the run has not kept these cases' trials, their scores are all that can be shown. */
function Fresh({ winner, columns, cases, markup }: NonNullable<SearchView['fresh']> & { markup: string }): JSX.Element {
  if (markup)
    return (
      <div class="case-list">
        <p class="soft small">
          “Before” is the skill with no edit, and “now” is the version tested ({winner}). Open a case for the trials of
          both.
        </p>
        <div dangerouslySetInnerHTML={{ __html: markup }} />
      </div>
    );
  return (
    <table>
      <thead>
        <tr>
          {columns.map(({ title }) => (
            <th>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {cases.map((each) => (
          <tr>
            {columns.map(({ text }) => (
              <td>{text(each)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Candidates({ result }: { result: Improvement }): JSX.Element {
  const signed = (sign: string, text: string): string => passageOf(text).text.replace(/^/gm, `${sign} `);
  const cards = result.attempts.map(({ edits, explanation }, index) => (
    <div class="card">
      <p>{fateOf(result, index)}</p>
      <Explanation text={explanation} />
      {edits.length > 0 && (
        <details id={`candidate-${index + 1}`}>
          <summary class="soft">What {versionLabel(index + 1)} changes</summary>
          {edits.map((edit) => [
            <code>{edit.file}</code>,
            edit.old && <pre class="removed">{signed('-', edit.old)}</pre>,
            edit.new && <pre class="added">{signed('+', edit.new)}</pre>,
          ])}
        </details>
      )}
    </div>
  ));
  return <>{cards.length > 0 && [<h2>The candidates</h2>, cards]}</>;
}
