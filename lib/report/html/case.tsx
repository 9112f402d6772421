import type { JSX } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { type ArmResult, type CaseResult, trialsOf } from '../../model/case-result.ts';
import { plural } from '../../system/text.ts';
import type { Answer } from '../answer.ts';
import { caseScore, promptHint } from '../format.ts';
import { loadingOf, wantsItsSubject } from '../loading.ts';
import { caseAnchor } from './anchors.ts';
import { CaseBody } from './case-body.tsx';
import { Badge } from './parts.tsx';
import type { CaseContent } from './trial.tsx';

export const NO_VERDICT = 'no verdict';

/** What the shared answer says of a case. */
export interface CaseHeading {
  name: string;
  /** The label of its skill's line. */
  skill: string;
  /** The word for its skill or agent having been used. */
  loaded: string;
  /** Such as "never loaded", if its skill was wanted and no trial used it. */
  unused: string | null;
}

export function headingsOf({ names, skills }: Answer): (result: CaseResult) => CaseHeading {
  const lines = new Map(skills.flatMap((skill) => skill.cases.map((id) => [id, skill])));
  return (result) => {
    const { id, subject } = result;
    const line = lines.get(id);
    const missed = subject.kind !== 'plugin' && wantsItsSubject(result) && loadingOf([result])?.loaded === 0;
    const unused = missed || (line?.kind === 'never-loaded' && wantsItsSubject(result));
    const loaded = subject.kind === 'agent' ? 'used' : 'loaded';
    return { name: names.get(id) ?? id, skill: line?.label ?? '', loaded, unused: unused ? `never ${loaded}` : null };
  };
}

/** A row that opens to the case's body. `browser/packed.ts` says why that is in a <noscript>. */
export function renderCase(result: CaseResult, heading: CaseHeading, content: CaseContent): string {
  const anchor = caseAnchor(result);
  return renderToString(
    <details
      class={result.verdict ? 'case' : 'case unmeasured'}
      id={anchor}
      data-case={result.id}
      data-result={result.verdict ?? NO_VERDICT}
      data-skill={heading.skill}
    >
      <Row result={result} {...heading} />
      <noscript>
        <CaseBody result={result} anchor={anchor} loaded={heading.loaded} content={content} />
      </noscript>
    </details>,
  );
}

function Row({ result, name, unused }: CaseHeading & { result: CaseResult }): JSX.Element {
  const { verdict, arms, title } = result;
  const trials = trialsOf(result);
  const lost = trials.filter(({ score }) => score === null).length;
  const scoreOf = (arm?: ArmResult, word = ''): JSX.Element | undefined =>
    arm && <span>{[<b>{caseScore(result, arm)}</b>, word]}</span>;
  return (
    <summary>
      <Badge kind={verdict ?? 'unmeasured'} text={verdict ?? NO_VERDICT} />
      <span class="name">
        <b>{name}</b> {title ?? <span class="hint">{promptHint(result, 160)}</span>}
      </span>
      <span class="flags">
        {unused && <Badge kind="fail" text={unused} />}
        {lost > 0 && <Badge kind="unmeasured" text={`${plural(lost, 'trial')} not measured`} />}
        {trials.some(({ verdicts }) => verdicts.some(({ unverified }) => unverified)) && <Badge kind="unverified" />}
        {trials.some(({ reused }) => reused) && <Badge kind="plain" text="reused" />}
      </span>
      <span class="scores">
        {scoreOf(arms.old, ' before')}
        {scoreOf(arms.with, arms.old ? ' now' : arms.without && ' with')}
        {!arms.old && scoreOf(arms.without, ' without')}
      </span>
    </summary>
  );
}
