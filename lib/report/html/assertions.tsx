import type { JSX } from 'preact';
import { isHookTest, isWork } from '../../model/actions.ts';
import type { ArmResult, CaseResult, GraderInfo, GraderResult } from '../../model/case-result.ts';
import { NO_VALUE, percent } from '../format.ts';
import type { ArmName } from '../items.ts';
import { trialAnchor, verdictAnchor } from './anchors.ts';
import { type ArmView, armsOf } from './arms.ts';
import { Term } from './terms.tsx';

const SIGNS: Record<GraderResult['result'], string> = { pass: '✓', partial: '½', fail: '✗', skipped: '–', error: '?' };

/** Each assertion against each arm, with one sign for each trial, which links to that verdict. */
export function AssertionTable({
  result,
  anchor,
  loaded,
}: {
  result: CaseResult;
  anchor: string;
  loaded: string;
}): JSX.Element {
  const arms = armsOf(result);
  const row = (title: JSX.Element | string, cell: (arm: ArmResult) => string): JSX.Element => (
    <tr>
      <th scope="row">{title}</th>
      {arms.map(({ arm }) => (
        <td>{cell(arm)}</td>
      ))}
    </tr>
  );
  const k = result.arms.with.pass_k?.k ?? 0;
  return (
    <table class="assertions">
      <thead>
        <tr>
          <th>Assertion</th>
          {arms.map(({ title }) => (
            <th>{arms.length > 1 ? title : 'Result'}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {result.graders.map((grader) => (
          <AssertionRow grader={grader} arms={arms} anchor={anchor} />
        ))}
      </tbody>
      <tfoot>
        {row('Score', ({ score }) => percent(score))}
        {isWork(result.action) &&
          loadedIn(result.arms.with) !== NO_VALUE &&
          row(`${result.subject.kind === 'agent' ? 'Agent' : 'Skill'} ${loaded}`, (arm) =>
            arm === result.arms.without ? NO_VALUE : loadedIn(arm),
          )}
        {!isHookTest(result.action) &&
          row(<Term name="interval">95% interval</Term>, ({ interval }) =>
            interval ? interval.map(percent).join(' to ') : NO_VALUE,
          )}
        {k > 1 &&
          row(<Term name="pass-k">pass^{k}</Term>, ({ pass_k }) =>
            pass_k?.k === k ? percent(pass_k.chance) : NO_VALUE,
          )}
      </tfoot>
    </table>
  );
}

function loadedIn({ trials }: ArmResult): string {
  const known = trials.filter(({ fired }) => fired !== null);
  return known.length > 0 ? `${known.filter(({ fired }) => fired).length} of ${known.length}` : NO_VALUE;
}

function AssertionRow({ grader, arms, anchor }: { grader: GraderInfo; arms: ArmView[]; anchor: string }): JSX.Element {
  const { text, name, weight, hard } = grader;
  const asides = [text && text !== name && name, weight !== 1 && `weight ${weight}`].filter(Boolean);
  return (
    <tr>
      <th scope="row">
        {text || name} {asides.length > 0 && <span class="soft small">({asides.join(', ')})</span>}{' '}
        {hard && <Term name="hard" />}
      </th>
      {arms.map((each) => (
        <td>{signsOf(grader, each.name, each.arm, anchor)}</td>
      ))}
    </tr>
  );
}

function signsOf(grader: GraderInfo, name: ArmName, { trials }: ArmResult, anchor: string): JSX.Element[] {
  return trials.map((trial) => {
    const index = trial.verdicts.findIndex((verdict) => verdict.grader === grader.name);
    const verdict = trial.verdicts[index];
    const outcome = verdict?.result ?? (trial.score === null ? 'error' : 'skipped');
    const counts = trial.score !== null && verdict?.credit !== null;
    const said = outcome === 'error' ? 'not measured' : counts ? outcome : `${outcome}, not scored`;
    const target = trialAnchor(anchor, name, trial);
    return (
      <a
        class={`sign ${counts ? outcome : 'uncounted'}`}
        href={`#${verdict ? verdictAnchor(target, index) : target}`}
        title={`Trial ${trial.repeat + 1}: ${said}`}
      >
        {SIGNS[outcome]}
      </a>
    );
  });
}
