import type { Subject } from '../../model/case.ts';
import type { Grader } from '../../model/grader.ts';
import type { Problem } from '../../model/problem.ts';
import { UserError, unlessRefused } from '../../model/problem.ts';
import { isRecord } from '../../system/documents.ts';
import { yesOrNo } from '../checks.ts';
import { type Field, simpleKey } from '../field.ts';
import type { CaseKeys } from './case-keys.ts';
import { type CheckContext, readCheck } from './check.ts';
import { CHECK_LISTS } from './check-lists.ts';

/** A baseline has no skill to fire, so a judge that counted the firing would invent a gain. */
const SELECTION_APART = 'Leave aside whether a skill fires: a program checks that.';
/** The lists of sentences that come first, in this order. */
const USUAL = ['assertions', 'expectations', 'expected_behavior', 'expected_behaviour'];
const GUARDRAIL = 'Declining, or asking the user before acting, meets this.';

export interface ExpectationContext extends Omit<CheckContext, 'reference'> {
  /** Gives the file's lists that hold for every case. They do not turn a probe, which has no checks, into a full run. */
  shared(hasOwnChecks: boolean): Field[];
  /** The skill that the case names, and whether the case tests its guardrail. */
  named: Subject | null;
  isGuardrail: boolean;
}

/** Every check of a case, under whichever keys it stands. */
export function readExpectations(keys: CaseKeys, context: ExpectationContext): Grader[] {
  const { evidence, unusedKeys, shared } = context;
  const { words } = keys.entry;
  // Under any other key, a map is as often the data of an earlier run.
  const isAnswer = ({ key, value }: Field): boolean =>
    typeof value !== 'boolean' && key !== 'expect' && (!isRecord(value) || simpleKey(key) === 'expectedoutput');
  const expected = keys.named(words.case.keys('expected_output', 'expected'), isAnswer);
  const reference =
    typeof expected.value === 'object' && !expected.blank ? JSON.stringify(expected.value) : expected.label();
  const checking = { ...context, reference };
  const usual = USUAL.filter((key) => words.case.meaning(key) === 'assertions').flatMap((key) =>
    readUsual(keys.named([key]), checking),
  );
  const expect = keys.get('expected', ({ key }) => key === 'expect');
  const prose = [
    ...readProse(expect, 'expect', context),
    ...readProse(keys.get('result_shape'), 'result_shape', context),
  ];
  let isDescribed = usual.length + prose.length > 0;
  const others = keys.takeEach((field, meaning) => {
    const graders = unusedKeys.attempt(() => CHECK_LISTS[meaning]?.(field, checking) ?? null);
    isDescribed ||= ['assertions', 'expected_repo_state'].includes(meaning) && Boolean(graders?.length);
    return graders;
  });
  const common = shared(usual.length + prose.length + others.length > 0 || reference !== null).flatMap((list) =>
    readUsual(list, checking),
  );
  // Lists of words to use or to avoid do not say what a good reply is, so the expected one is still a check.
  const fallback = reference && !isDescribed ? [yesOrNo('expected_output', reference, evidence)] : [];
  const distinct = new Map([...usual, ...others, ...common].map((grader) => [JSON.stringify(grader), grader]));
  return [
    ...prose,
    ...fallback,
    ...[...distinct.values()].map((grader, index) => ({ ...grader, name: `a${index + 1}` })),
  ];
}

/** A malformed entry is a fault of the file. One that is well formed and cannot be honoured only skips its case. */
function readUsual(list: Field, context: CheckContext): Grader[] {
  const named = isRecord(list.value) ? CHECK_LISTS.assertions?.(list, context) : null;
  const skipped = (problems: Problem[]): [] => {
    if (problems[0]?.code === 'VALUE_INVALID') throw new UserError(...problems);
    context.unusedKeys.skip ??= problems[0] ?? null;
    return [];
  };
  return named ?? list.items().flatMap((check) => unlessRefused(() => readCheck(check, context), skipped));
}

/** The dialect in which one file covers a plugin, and prose says which skill fires and what it does. */
function readProse(field: Field, key: string, { evidence, named, isGuardrail }: ExpectationContext): Grader[] {
  const text = field.texts().join(' ');
  const isOfSelection =
    /\b(fir(e[sd]?|ing)|trigger(s|ed)?|invoke[sd]?)\b/i.test(text) || (named && text.includes(named.name));
  const notes = [...(isOfSelection ? [SELECTION_APART] : []), ...(isGuardrail ? [GUARDRAIL] : [])];
  return text ? [yesOrNo(key, notes.length > 0 ? `${text} (${notes.join(' ')})` : text, evidence)] : [];
}
