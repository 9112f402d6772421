import type { JSX } from 'preact';
import type { GraderInfo, GraderResult, TrialResult } from '../../model/case-result.ts';
import { excerpt } from '../../system/text.ts';
import { verdictAnchor } from './anchors.ts';
import { Badge } from './parts.tsx';
import { Term } from './terms.tsx';

interface Props {
  trial: TrialResult;
  graders: GraderInfo[];
  flips: Map<string, number>;
  anchor: string;
  /** Where each quote is marked. */
  quoteAnchors: Map<string, string>;
}

export function Verdicts(props: Props): JSX.Element | null {
  const { trial, anchor } = props;
  if (trial.verdicts.length === 0) return null;
  return (
    <ul class="verdicts">
      {trial.verdicts.map((verdict, index) => (
        <Verdict {...props} verdict={verdict} anchor={verdictAnchor(anchor, index)} />
      ))}
    </ul>
  );
}

export function Check({ text, name, hard, flipped }: Partial<GraderInfo> & { flipped: boolean }): JSX.Element {
  return (
    <>
      <bdi class="criterion">{text || name}</bdi> {hard && <Term name="hard" />} {flipped && <Term name="flipped" />}
    </>
  );
}

function Verdict(props: Props & { verdict: GraderResult }): JSX.Element {
  const { trial, verdict, graders, flips, anchor, quoteAnchors } = props;
  const { result, explanation, quotes = [], unverified, absence, votes, credit } = verdict;
  const grader = graders.find(({ name }) => name === verdict.grader);
  const notes = [
    credit === null && result !== 'error' && 'not scored',
    absence && 'rests on absence',
    new Set(votes).size > 1 && `votes: ${votes?.join(', ')}`,
  ].filter(Boolean);
  // `calibrate` tests the judge, so it takes labels on the judge's verdicts alone.
  const judged = grader?.type === 'judge' && result !== 'error' && result !== 'skipped';
  // The cause of a trial's loss stands at its top.
  const repeated = result === 'error' && trial.failure?.message === explanation;
  return (
    <li id={anchor} data-grader={judged ? verdict.grader : undefined} data-result={judged ? result : undefined}>
      <Badge kind={result} />
      <div>
        <Check {...grader} name={verdict.grader} flipped={flips.has(verdict.grader)} />{' '}
        {unverified && <Term name="unverified" />}
        <div class="soft small">
          {judged ? <bdi>{explanation}</bdi> : !repeated && explanation}
          {notes.length > 0 && ` (${notes.join('; ')})`}
        </div>
        {quotes.map((quote) => (
          <q>
            {quoteAnchors.has(quote) && !unverified ? (
              <a href={`#${quoteAnchors.get(quote)}`}>{excerpt(quote, 200)}</a>
            ) : (
              excerpt(quote, 200)
            )}
          </q>
        ))}
      </div>
    </li>
  );
}
