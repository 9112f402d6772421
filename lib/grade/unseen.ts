import { posix } from 'node:path';
import type { JudgeGrader, Verdict } from '../model/grader.ts';
import { type EvidenceItem, fileLabel } from './evidence-item.ts';
import { mentions, mentionsFile } from './mentions.ts';
import type { CriterionReading } from './vote.ts';

const CUTS_KEPT = 20;
const SKILL_USE = /^(?=.*\bskill)(?=.*\b(load|invo[kc]|trigger|activat|fire|call|us(e|ing)|read\b|reads))/is;
const QUOTED_LABEL = new RegExp(`^\\W*(${fileLabel('created')}|${fileLabel('changed')})`, 'i');

const describe = ({ path, label, cut }: EvidenceItem): string => `${path ?? label} (${cut})`;

/** What was left out of some evidence, in words for the report. */
export function cutsIn(items: EvidenceItem[]): Pick<Verdict, 'cuts'> {
  const all = items.filter(({ cut }) => cut).map(describe);
  const more = all.length > CUTS_KEPT ? [`and ${all.length - CUTS_KEPT} more`] : [];
  return all.length > 0 ? { cuts: [...all.slice(0, CUTS_KEPT), ...more] } : {};
}

export function isHidden({ cut, text, pictures }: EvidenceItem): boolean {
  return cut !== undefined && !text && !pictures?.length;
}

/** A finding as a verdict. One that depends on what the judge was not shown is an error, never a pass or a failure. */
export function verdictFrom(
  { basis, ...verdict }: CriterionReading,
  grader: JudgeGrader,
  items: EvidenceItem[],
): Verdict {
  const { cuts } = cutsIn(items);
  const named = items.filter(
    ({ cut, role, path }) =>
      cut && !role && path && (grader.evidence.source === 'file' || mentionsFile(grader.text, path)),
  );
  // Quoting a hidden file's label is how the judge settles "creates out.zip", which needs no content.
  const quotesLabel = ({ path = '' }: EvidenceItem): boolean =>
    !verdict.unverified &&
    (verdict.quotes ?? []).some((quote) => QUOTED_LABEL.test(quote) && mentions(quote, posix.basename(path)));
  const needed = named.find((item) => (isHidden(item) ? !quotesLabel(item) : basis !== 'quote' && !item.wholeText));
  if (needed) return { result: 'error', explanation: `It depends on ${describe(needed)}.`, cuts };
  // Beside its cuts, evidence never has a document's looks, and as a rule not the use of a skill.
  const withheld = [
    ...items.filter(({ document }) => document).map((item) => describe({ ...item, cut: 'its looks are not shown' })),
    ...(SKILL_USE.test(grader.text) ? ['The use of skills (not shown)'] : []),
  ];
  if (basis === 'unseen' && (cuts || withheld.length > 0)) {
    const explanation = `It depends on evidence that was left out. ${verdict.explanation}`;
    return { result: 'error', explanation, cuts: cuts ?? withheld.slice(0, CUTS_KEPT) };
  }
  const onAbsence = basis !== 'quote' && verdict.result !== 'fail' && !verdict.unverified;
  return { ...verdict, ...(onAbsence && { absence: true }), ...(cuts && { cuts }) };
}
