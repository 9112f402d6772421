import type { JSX } from 'preact';
import { isHookTest, isWork } from '../../model/actions.ts';
import type { ArmResult, CaseResult, TrialResult } from '../../model/case-result.ts';
import type { Step } from '../../model/transcript.ts';
import { describeFailure } from '../../model/trial.ts';
import type { Attachment, FileView, TrialView } from '../../model/trial-view.ts';
import { plural } from '../../system/text.ts';
import { caseScore } from '../format.ts';
import { callSummary, cutsLine, stepText, trialFacts } from '../trial-text.ts';
import { plainMessage } from '../unmeasured.ts';
import { ProducedFile } from './file.tsx';
import { Badge } from './parts.tsx';
import { markQuotes, type Passage, passageOf, Text } from './passage.tsx';
import { Verdicts } from './verdicts.tsx';

/** What was read from the store for one case. */
export interface CaseContent {
  /** By trial id. Null if the store has lost it; absent if the page leaves it out. */
  views: Map<string, TrialView | null>;
  attachments: Map<FileView, Attachment>;
  /** About how many characters of each trial's transcript and files may be shown. */
  budget: number;
}

interface Props {
  result: CaseResult;
  arm: ArmResult;
  trial: TrialResult;
  anchor: string;
  content: CaseContent;
  flips: Map<string, number>;
  shown: boolean;
}

export const FILES_SHOWN = 100;
const FILES_OPEN = 5;
const SHORTEST_PASSAGE = 300;

/** What a trial produced comes first, then how it was graded, then how it got there. */
export function TrialPanel({ result, arm, trial, anchor, content, flips, shown }: Props): JSX.Element {
  const view = trial.id ? content.views.get(trial.id) : undefined;
  // The opening message is the arm's prompt, which stands above its trials.
  const opening = view?.steps.find(({ kind }) => kind === 'user');
  const steps = (view?.steps ?? [])
    .filter((step) => step !== opening)
    .map((step) => ({ step, passage: passageOf(stepText(step)) }));
  const files = (view?.files ?? []).slice(0, FILES_SHOWN).map((file) => {
    const attachment = content.attachments.get(file) ?? {};
    return { file, attachment, passage: passageOf(attachment.documentText ?? file.text ?? '') };
  });
  // A quote is most likely from the last reply or a file, and never from the user.
  const said = steps.filter(({ step }) => step.kind === 'assistant').reverse();
  const searched = [...said, ...files, ...steps.filter(({ step }) => step.kind === 'tool' || step.kind === 'hook')];
  const quotes = trial.verdicts.flatMap((verdict) => (verdict.unverified ? [] : (verdict.quotes ?? [])));
  const quoteAnchors = markQuotes(
    searched.map(({ passage }) => passage),
    quotes,
    anchor,
  );
  const ofHook = isHookTest(result.action);
  const reply = ofHook ? undefined : said.find(({ step }) => step.kind === 'assistant' && !step.agent);
  const earlier = steps.filter((each) => each !== reply);
  const share = (part: number, count: number): number =>
    Math.max(SHORTEST_PASSAGE, Math.floor((content.budget * part) / Math.max(1, count)));
  const unlisted = (view?.files.length ?? 0) - files.length;
  const stepViews = earlier.map((each) => <StepView {...each} limit={share(0.25, earlier.length)} />);
  return (
    <article
      id={anchor}
      class={shown ? 'trial shown' : 'trial'}
      data-trial={isWork(result.action) ? trial.id : undefined}
    >
      <p class="soft small">
        <b>{standing(trial, arm, result)}</b> {[...trialFacts(trial), ...(trial.reused ? ['reused'] : [])].join(' · ')}
      </p>
      {trial.failure && (
        <p class="notice">{describeFailure({ ...trial.failure, message: plainMessage(trial.failure.message) })}</p>
      )}
      {trial.id && !view && (
        <p class="notice">
          {view === null
            ? 'Its transcript is no longer in the store.'
            : ['The page has no room for this transcript. ', <code>skill-lab report --case</code>, ' shows it.']}
        </p>
      )}
      {(reply || files.length > 0) && (
        <div class="output">
          {reply && (
            <div class="view" tabIndex={0}>
              <Text passage={reply.passage} limit={share(files.length > 0 ? 0.35 : 0.75, 1)} kind="said" markdown />
            </div>
          )}
          {files.map((each, index) => (
            <ProducedFile {...each} limit={share(0.4, files.length)} open={index < FILES_OPEN} />
          ))}
          {unlisted > 0 && <p class="soft small">And {plural(unlisted, 'more file')}.</p>}
        </div>
      )}
      {view?.generated.map(([folder, count]) => (
        <p class="soft small">
          Generated: {folder} ({plural(count, 'file')})
        </p>
      ))}
      {!isWork(result.action) && stepViews}
      {trial.denials.map(({ tool, detail, by }) => (
        <p class="soft small">
          {by === 'hook' ? 'Blocked by a hook' : `Denied by the ${by}`}: {tool} <code>{detail}</code>
        </p>
      ))}
      {trial.escapes.map((what) => (
        <p class="fail">Outside its bounds: {what}</p>
      ))}
      <Verdicts trial={trial} graders={result.graders} flips={flips} anchor={anchor} quoteAnchors={quoteAnchors} />
      {cutsLine(trial).map((line) => (
        <p class="soft small">{line}</p>
      ))}
      {isWork(result.action) && earlier.length > 0 && (
        <details class="steps">
          <summary>What it did: {plural(earlier.length, 'step')}</summary>
          {stepViews}
        </details>
      )}
    </article>
  );
}

/** Says which trial this is, and how it stands to the score in the case's row. */
function standing({ repeat, score }: TrialResult, arm: ArmResult, result: CaseResult): string {
  const which = arm.trials.length > 1 ? `Trial ${repeat + 1} of ${arm.trials.length}` : 'The one trial';
  if (score === null) return `${which} was not measured.`;
  const [own, mean] = [caseScore(result, { score }), caseScore(result, arm)];
  return `${which} scored ${own}${own === mean || arm.score === null ? '' : `; the mean is ${mean}`}.`;
}

function StepView({ step, passage, limit }: { step: Step; passage: Passage; limit: number }): JSX.Element {
  if (step.kind === 'user' || step.kind === 'assistant') {
    const speaker =
      step.kind === 'user' ? 'User' : step.summary ? 'A note, in summary' : step.agent && `Subagent ${step.agent}`;
    return (
      <div class="step">
        {speaker && <div class="soft small">{speaker}</div>}
        <Text
          passage={passage}
          limit={limit}
          kind={step.kind === 'user' ? 'given' : 'said'}
          markdown={step.kind !== 'user'}
        />
      </div>
    );
  }
  const outcome = step.kind === 'tool' && step.outcome !== 'ok' ? step.outcome : null;
  // Whether a block or a refusal was wanted is for the verdicts to say, so only an error is red.
  return (
    <details class="step" open={passage.marks.length > 0 || (step.kind === 'hook' && passage.text !== '')}>
      <summary>
        <code>{callSummary(step)}</code>{' '}
        {outcome && <Badge kind={outcome === 'error' ? 'fail' : 'plain'} text={outcome} />}
      </summary>
      <Text passage={passage} limit={limit} kind={step.kind === 'tool' ? 'call' : undefined} />
    </details>
  );
}
