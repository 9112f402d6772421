import type { JSX } from 'preact';
import { isHookTest } from '../../model/actions.ts';
import type { CaseResult } from '../../model/case-result.ts';
import { caseCostText, caseScore, percent } from '../format.ts';
import { trialAnchor } from './anchors.ts';
import { type ArmView, armsOf, flipsOf } from './arms.ts';
import { AssertionTable } from './assertions.tsx';
import { passageOf, Text } from './passage.tsx';
import { Prose } from './prose.tsx';
import { type CaseContent, TrialPanel } from './trial.tsx';

interface Props {
  result: CaseResult;
  anchor: string;
  /** The word for a skill or agent that was used. */
  loaded: string;
  content: CaseContent;
}

export function CaseBody(props: Props): JSX.Element {
  const { result, anchor, loaded, content } = props;
  const [arms, flips] = [armsOf(result), flipsOf(result)];
  const onePrompt = arms.every(({ arm }) => arm.prompt === result.arms.with.prompt);
  const facts = isHookTest(result.action)
    ? ''
    : ` · passes from ${percent(result.threshold)} · cost ${caseCostText(result)}`;
  return (
    <div class="body">
      {result.reason && (
        <p class="reason">
          <Prose text={result.reason} />
        </p>
      )}
      <div class={onePrompt ? undefined : 'arms'}>
        {(onePrompt ? arms.slice(0, 1) : arms)
          .filter(({ arm }) => arm.prompt)
          .map(({ title, arm }) => (
            <div>
              <h3 class="soft small">
                {result.action === 'hook-call' ? 'Input' : 'Prompt'}
                {!onePrompt && `: ${title}`}
              </h3>
              <Text
                passage={passageOf(arm.prompt)}
                limit={Math.max(2000, content.budget / 4)}
                kind={result.action === 'hook-call' ? undefined : 'given'}
              />
            </div>
          ))}
      </div>
      <div class="scroll">
        <AssertionTable result={result} anchor={anchor} arms={arms} flips={flips} loaded={loaded} />
      </div>
      {arms.length > 1 && (
        <div class="arm-switch">
          {arms.map(({ name, title, arm }) => (
            <button type="button" data-arm={name} aria-pressed={name === 'with'}>
              {title} <b>{caseScore(result, arm)}</b>
            </button>
          ))}
        </div>
      )}
      <div class="arms">
        {arms.map((arm) => (
          <Arm {...props} {...arm} flips={flips} alone={arms.length === 1} />
        ))}
      </div>
      <p class="soft small">
        <a href={`#${anchor}`}>Link to this case</a> · <code>{result.file}</code>
        {facts}
      </p>
    </div>
  );
}

function Arm(props: Props & ArmView & { flips: Map<string, number>; alone: boolean }): JSX.Element {
  const { anchor, name, title, arm, first, alone } = props;
  return (
    <div class={name === 'with' ? 'arm shown' : 'arm'} data-arm={name}>
      <div class="arm-head">
        {!alone && <h3>{title}</h3>}
        <div class="tabs" hidden={alone && arm.trials.length === 1}>
          {arm.trials.map((trial) => (
            <a href={`#${trialAnchor(anchor, name, trial)}`} aria-current={trial === first}>
              {arm.trials.length > 3 ? '#' : 'Trial '}
              {trial.repeat + 1} <b>{trial.score === null ? '?' : caseScore(props.result, trial)}</b>
            </a>
          ))}
        </div>
        {arm.rerun_reason && <p class="soft small">Run again because {arm.rerun_reason}</p>}
      </div>
      {arm.trials.map((trial) => (
        <TrialPanel {...props} trial={trial} anchor={trialAnchor(anchor, name, trial)} shown={trial === first} />
      ))}
    </div>
  );
}
