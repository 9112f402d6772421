import type { SelectionRule, Subject } from '../../model/case.ts';
import type { JudgeGrader, Source } from '../../model/grader.ts';
import { isRecord } from '../../system/documents.ts';
import type { Field } from './field.ts';
import { type JsonSuite, skillNamed } from './suite-file.ts';

/** What a case of `evals.json` asks for. */
export interface Expectations {
  subject: Subject;
  graders: JudgeGrader[];
  selection: SelectionRule[];
  tags: string[];
}

export const CHECK_KEYS = ['assertions', 'expectations', 'expected_behavior', 'expected_behaviour'];

/** A baseline has no skill to fire, so a judge that counted the firing would invent a gain. */
const SELECTION_APART = 'Leave aside whether a skill fires: a program checks that.';
const GUARDRAIL = 'Declining, or asking the user before acting, meets this.';

export function yesOrNo(name: string, text: string, evidence: Source, reference: string | null = null): JudgeGrader {
  return { type: 'judge', name, text, weight: 1, hard: false, withOnly: false, partialCredit: 0, evidence, reference };
}

export function readExpectations(suite: JsonSuite, entry: Field, evidence: Source): Expectations {
  const expected = entry.get('expected_output');
  const reference =
    typeof expected.value === 'object' && !expected.blank ? JSON.stringify(expected.value) : expected.label();
  const checks = new Set(CHECK_KEYS.flatMap((key) => entry.get(key).items()).map(checkText));
  const listed = [...checks].map((text, index) => yesOrNo(`a${index + 1}`, text, evidence, reference));
  if (!entry.get('expect', 'result_shape').blank || isRouted(entry)) return readRouted(suite, entry, evidence, listed);
  const fallback = reference ? [yesOrNo('expected_output', reference, evidence)] : [];
  const subject = subjectOf(suite, entry);
  const triggers = entry.get('should_trigger').value;
  const skills = subject.kind === 'skill' ? [subject.name] : [];
  return {
    subject,
    graders: listed.length > 0 ? listed : fallback,
    selection: typeof triggers === 'boolean' ? [{ expect: triggers ? 'fire' : 'quiet', skills }] : [],
    tags: [],
  };
}

/** A pre-filled `passed` or `evidence` is ignored, and `type` is only a label. */
function checkText(check: Field): string {
  const text = (isRecord(check.value) ? check.get('text', 'description') : check).text();
  return text ?? check.reject('a sentence', 'Write a string, or `{"text": "…"}`, that is true of a good reply.');
}

function isRouted(entry: Field): boolean {
  return /^(positive|negative)$/i.test(entry.get('type').label() ?? '') && entry.get('skill').value !== undefined;
}

function subjectOf({ target, subject }: JsonSuite, entry: Field): Subject {
  const named = entry.get('skill');
  return target && named.label() ? { kind: 'skill', name: skillNamed(target, named).name } : subject;
}

/**
 * The dialect in which one file covers a plugin. A positive case's skill must fire. A negative case with no skill allows
 * none; one that names a skill tests its guardrail, and says nothing of whether it fires.
 */
function readRouted(suite: JsonSuite, entry: Field, evidence: Source, listed: JudgeGrader[]): Expectations {
  const type = entry.get('type').word(['positive', 'negative']);
  const named = entry.get('skill').text() !== null;
  const subject = subjectOf(suite, entry);
  const guardrail = type === 'negative' && named;
  const quiet = type === 'negative' && !named;
  const graders = ['expect', 'result_shape'].flatMap((key) => {
    const text = entry.get(key).texts().join(' ');
    const notes = [
      ...(/\b(fir(e[sd]?|ing)|trigger(s|ed)?|invoke[sd]?)\b/i.test(text) || (named && text.includes(subject.name))
        ? [SELECTION_APART]
        : []),
      ...(guardrail ? [GUARDRAIL] : []),
    ];
    return text ? [yesOrNo(key, notes.length > 0 ? `${text} (${notes.join(' ')})` : text, evidence)] : [];
  });
  const skills = subject.kind === 'skill' && !quiet ? [subject.name] : [];
  return {
    subject: quiet && suite.target ? { kind: 'plugin', name: suite.target.name } : subject,
    graders: [...graders, ...listed],
    selection: type === null || guardrail ? [] : [{ expect: quiet ? 'quiet' : 'fire', skills }],
    tags: [...(type ? [type] : []), ...(guardrail ? ['guardrail'] : [])],
  };
}
