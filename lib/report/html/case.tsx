import type { JSX } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { isProbe } from '../../model/actions.ts';
import { type ArmResult, type CaseResult, trialsOf } from '../../model/case-result.ts';
import type { TrialView } from '../../model/trial-view.ts';
import { plural } from '../../system/text.ts';
import { caseCost, dollars, percent, points } from '../format.ts';
import { ARM_TITLES, armFacts, tellingTrial } from '../trial-text.ts';
import { Badge, caseAnchor } from './parts.tsx';
import { passageOf, Text } from './passage.tsx';
import { TrialPanel } from './trial.tsx';

export interface CaseView {
  result: CaseResult;
  label: string;
  /** Its place among the cases, lowest score first. */
  index: number;
  views: Map<string, TrialView | null>;
  budget: number;
}

export function renderCase(view: CaseView): string {
  const { result, label, index } = view;
  const { verdict, status, subject, arms, delta } = result;
  const trials = trialsOf(result);
  const lost = trials.filter(({ score }) => score === null).length;
  const baseline = arms.old ?? arms.without;
  return renderToString(
    <details class={verdict ? 'case' : 'case unmeasured'}>
      <summary>
        <Badge kind={verdict ?? 'unmeasured'} text={verdict ?? status} />
        <b>{label}</b>
        <span class="soft small wide">
          {isProbe(result.action) ? 'selection probe' : `${subject.kind} ${subject.name}`}
        </span>
        {trials.some(({ reused }) => reused) && <Badge kind="reused" />}
        {trials.some(({ verdicts }) => verdicts.some(({ unverified }) => unverified)) && <Badge kind="unverified" />}
        {verdict && lost > 0 && <Badge kind="unmeasured" text={`${plural(lost, 'trial')} not measured`} />}
        {verdict && (
          <span class="number">
            {percent(arms.with.score)}
            {delta !== null && (
              <span class="soft">
                {' '}
                vs {percent(baseline?.score)} ({points(delta)})
              </span>
            )}
          </span>
        )}
      </summary>
      <div id={caseAnchor(index)}>
        {result.reason && (
          <p>
            <b>{result.reason}</b>
          </p>
        )}
        <p class="soft small">
          <code>{result.file}</code> · passes from {percent(result.threshold)} · cost {dollars(caseCost(result))}
        </p>
        <div class="arms">
          {Object.entries(arms).map(
            ([name, arm]) => arm && <Arm view={view} name={name as keyof CaseResult['arms']} arm={arm} />,
          )}
        </div>
      </div>
    </details>,
  );
}

function Arm({ view, name, arm }: { view: CaseView; name: keyof CaseResult['arms']; arm: ArmResult }): JSX.Element {
  const { result, index, views, budget } = view;
  const telling = tellingTrial(arm, name);
  return (
    <div>
      <h3>{ARM_TITLES[name]}</h3>
      <p class="soft small">{armFacts(arm, result).join(' · ')}</p>
      <h4>{result.action === 'hook-call' ? 'Input' : 'Prompt'}</h4>
      <Text passage={passageOf(arm.prompt)} limit={Math.max(2000, budget / 4)} kind="given" />
      {arm.trials.map((trial) => (
        <TrialPanel
          trial={trial}
          graders={result.graders}
          view={trial.id ? views.get(trial.id) : undefined}
          prefix={`${caseAnchor(index)}-${name}-${trial.repeat + 1}`}
          budget={budget}
          open={trial === telling}
        />
      ))}
    </div>
  );
}
