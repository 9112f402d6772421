import type { JSX } from 'preact';
import { isHookTest, isWork } from '../../model/actions.ts';
import type { ArmResult, CaseResult, GraderInfo, GraderResult } from '../../model/case-result.ts';
import { caseScore, NO_VALUE, percent } from '../format.ts';
import type { ArmName } from '../items.ts';
import { trialAnchor, verdictAnchor } from './anchors.ts';
import type { ArmView } from './arms.ts';
import { Term } from './terms.tsx';
import { Check } from './verdicts.tsx';

const SIGNS: Record<GraderResult['result'], string> = { pass: '✓', partial: '½', fail: '✗', skipped: '–', error: '?' };

interface Props {
  result: CaseResult;
  anchor: string;
  arms: ArmView[];
  flips: Map<string, number>;
  loaded: string;
}

/** Each check against each arm, with one sign for each trial, which links to that verdict. Those that flipped come first. */
export function AssertionTable(props: Props): JSX.Element {
  const { result, arms, flips, loaded } = props;
  const graders = result.graders.toSorted((a, b) => Number(flips.has(b.name)) - Number(flips.has(a.name)));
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
          <th>Check</th>
          {arms.map(({ title }) => (
            <th>{arms.length > 1 ? title : 'Result'}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {graders.map((grader) => (
          <AssertionRow {...props} grader={grader} />
        ))}
      </tbody>
      <tfoot>
        {row('Score', (arm) => caseScore(result, arm))}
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

function AssertionRow({ grader, arms, anchor, flips }: Props & { grader: GraderInfo }): JSX.Element {
  const { text, name, weight } = grader;
  return (
    <tr>
      <th scope="row">
        <Check {...grader} flipped={flips.has(name)} />{' '}
        <span class="soft small">
          {text && text !== name && <bdi>({name})</bdi>} {weight !== 1 && `weight ${weight}`}
        </span>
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
