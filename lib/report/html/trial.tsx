import type { JSX } from 'preact';
import type { GraderInfo, GraderResult, TrialResult } from '../../model/case-result.ts';
import type { Step } from '../../model/transcript.ts';
import type { FileView, TrialView } from '../../model/trial-view.ts';
import { excerpt, plural } from '../../system/text.ts';
import { percent } from '../format.ts';
import { callSummary, cutsLine, stepText, trialFacts } from '../trial-text.ts';
import { Badge } from './parts.tsx';
import { markQuotes, type Passage, passageOf, Text } from './passage.tsx';

interface Props {
  trial: TrialResult;
  graders: GraderInfo[];
  /** Null if the store has lost it; undefined if the page leaves it out. */
  view: TrialView | null | undefined;
  /** Unique in the page. */
  prefix: string;
  /** About how many characters of its transcript and files may be shown. */
  budget: number;
  open: boolean;
}

const SHORTEST_PASSAGE = 300;
const FILES_SHOWN = 100;

export function TrialPanel({ trial, graders, view, prefix, budget, open }: Props): JSX.Element {
  // The opening message is the arm's prompt, which stands above its trials.
  const opening = view?.steps.find(({ kind }) => kind === 'user');
  const steps = (view?.steps ?? [])
    .filter((step) => step !== opening)
    .map((step) => ({ step, passage: passageOf(stepText(step)) }));
  const files = (view?.files ?? [])
    .slice(0, FILES_SHOWN)
    .map((file) => ({ file, passage: passageOf(file.text ?? '') }));
  // A quote is most likely from the last reply or a file, and never from the user.
  const said = steps.filter(({ step }) => step.kind === 'assistant').reverse();
  const searched = [...said, ...files, ...steps.filter(({ step }) => step.kind === 'tool' || step.kind === 'hook')];
  const quotes = trial.verdicts.flatMap((verdict) => (verdict.unverified ? [] : (verdict.quotes ?? [])));
  const anchors = markQuotes(
    searched.map(({ passage }) => passage),
    quotes,
    prefix,
  );
  const limit = Math.max(SHORTEST_PASSAGE, Math.floor(budget / Math.max(1, steps.length + files.length)));
  const unlisted = (view?.files.length ?? 0) - files.length;
  return (
    <details class={trial.score === null ? 'trial unmeasured' : 'trial'} open={open}>
      <summary>
        <b>TrialPanel {trial.repeat + 1}</b>
        {trial.score === null ? <Badge kind="unmeasured" text="not measured" /> : <span>{percent(trial.score)}</span>}
        {trial.reused && <Badge kind="reused" />}
        {trial.verdicts.some(({ unverified }) => unverified) && <Badge kind="unverified" />}
        <span class="soft small">{trialFacts(trial).join(' · ')}</span>
      </summary>
      {trial.failure && (
        <p>
          {trial.failure.message}
          {trial.failure.request_id && ` (request ${trial.failure.request_id})`}
        </p>
      )}
      {trial.verdicts.length > 0 && <h4>Verdicts</h4>}
      <ul class="verdicts">
        {trial.verdicts.map((verdict) => (
          <Verdict verdict={verdict} grader={graders.find(({ name }) => name === verdict.grader)} anchors={anchors} />
        ))}
      </ul>
      {cutsLine(trial).map((line) => (
        <p class="soft small">{line}</p>
      ))}
      {trial.denials.length > 0 && [
        <h4>Denied</h4>,
        <ul class="small">
          {trial.denials.map(({ tool, detail, by }) => (
            <li>
              {tool} <code>{detail}</code>, by {by}
            </li>
          ))}
        </ul>,
      ]}
      {trial.escapes.map((what) => (
        <p class="fail">Outside its bounds: {what}</p>
      ))}
      {steps.length > 0 && <h4>What it did</h4>}
      {steps.map(({ step, passage }) => (
        <StepView step={step} passage={passage} limit={step === said[0]?.step ? Math.max(limit, budget / 3) : limit} />
      ))}
      {files.length > 0 && <h4>Files</h4>}
      {files.map(({ file, passage }) => (
        <ChangedFile file={file} passage={passage} limit={limit} />
      ))}
      {unlisted > 0 && <p class="soft small">And {plural(unlisted, 'more file')}.</p>}
      {view?.generated.map(([folder, count]) => (
        <p class="soft small">
          Generated: {folder} ({plural(count, 'file')})
        </p>
      ))}
      {trial.id && !view && (
        <p class="soft small">
          {view === null
            ? 'Its transcript is no longer in the store.'
            : 'This run is too large to hold every transcript. `skill-lab report --case NAME` has them all.'}
        </p>
      )}
    </details>
  );
}

function Verdict({
  verdict,
  grader,
  anchors,
}: {
  verdict: GraderResult;
  grader: GraderInfo | undefined;
  anchors: Map<string, string>;
}): JSX.Element {
  const { result, explanation, quotes = [], unverified, absence, votes, credit } = verdict;
  const notes = [
    grader?.hard && 'hard',
    credit === null && result !== 'error' && 'not scored',
    absence && 'rests on absence',
    votes && `votes: ${votes.join(', ')}`,
  ].filter(Boolean);
  return (
    <li>
      <Badge kind={result} /> {unverified && <Badge kind="unverified" />} {grader?.text || verdict.grader}{' '}
      <span class="soft small">({[verdict.grader, ...notes].join('; ')})</span>
      <div class="soft small">{explanation}</div>
      {quotes.map((quote) => (
        <q>
          {anchors.has(quote) && !unverified ? (
            <a href={`#${anchors.get(quote)}`}>{excerpt(quote, 200)}</a>
          ) : (
            excerpt(quote, 200)
          )}
        </q>
      ))}
    </li>
  );
}

function StepView({ step, passage, limit }: { step: Step; passage: Passage; limit: number }): JSX.Element {
  if (step.kind === 'user' || step.kind === 'assistant') {
    const speaker = step.kind === 'user' ? 'User' : step.agent && `Subagent ${step.agent}`;
    return (
      <>
        {speaker && <div class="soft small">{speaker}</div>}
        <Text passage={passage} limit={limit} kind={step.kind === 'user' ? 'given' : 'said'} />
      </>
    );
  }
  const outcome = step.kind === 'tool' && step.outcome !== 'ok' ? step.outcome : null;
  return (
    <details class="step" open={passage.marks.length > 0 || (step.kind === 'hook' && passage.text !== '')}>
      <summary>
        <code>{callSummary(step)}</code>
        {outcome && <Badge kind={outcome === 'stopped' ? 'skipped' : 'fail'} text={outcome} />}
      </summary>
      <Text passage={passage} limit={limit} />
    </details>
  );
}

function ChangedFile({ file, passage, limit }: { file: FileView; passage: Passage; limit: number }): JSX.Element {
  const title = [
    <code>{file.path}</code>,
    <span class="soft">
      {' '}
      {file.change}
      {file.text === null && file.change !== 'deleted' && `, ${plural(file.size, 'byte')}, not text`}
    </span>,
  ];
  if (file.text === null) return <div class="step">{title}</div>;
  return (
    <details class="step" open={passage.marks.length > 0 || file.text.length < 1500}>
      <summary>{title}</summary>
      <Text passage={passage} limit={limit} kind={file.change === 'changed' ? 'diff' : undefined} />
    </details>
  );
}
