import type { CallPattern, Grader, RegexGrader, Source } from '../../model/grader.ts';
import { messageOf, type Place } from '../../model/problem.ts';
import { compileSchema } from '../../system/json-schema.ts';
import { withinRegexLimit } from '../../system/regex.ts';
import type { Faults } from './faults.ts';
import type { Entry } from './grader-files.ts';
import { staysInside } from './layout.ts';

/** Replies with nothing in common, to find a pattern that matches whatever is said. */
const ANY_TEXT = ['', 'a', ' \n', '7. Ж\n\nZ!'];

export function sourceOf(grader: Grader): Source | undefined {
  return grader.type === 'judge' ? grader.evidence : 'target' in grader ? grader.target : undefined;
}

export function sourceKey({ type }: Grader): string {
  return type === 'judge' ? 'focus' : 'target';
}

/** Each tool that a grader names, with the key that names it. */
export function callsOf(grader: Grader): { call: CallPattern; key: string[] }[] {
  if (grader.type === 'tool_used') return [{ call: grader, key: [] }];
  if (grader.type !== 'tool_order') return [];
  return [
    { call: grader.before, key: ['before'] },
    { call: grader.after, key: ['after'] },
  ];
}

/** Finds what can be known of a grader with no trial. One that cannot pass stops its case; one that cannot fail is a warning. */
export function checkGrader(grader: Grader, { placeOf }: Entry, faults: Faults): void {
  const settled: Settled = (passes, key, why, fix) =>
    passes
      ? faults.warn('GRADER_NEVER_FAILS', placeOf(key), `${grader.name} can never fail: ${why}.`, fix)
      : faults.stop('GRADER_NEVER_PASSES', placeOf(key), `${grader.name} can never pass: ${why}.`, fix);
  const source = sourceOf(grader);
  if (source?.source === 'file' && (!staysInside(source.path) || source.path.includes('*'))) {
    const why = `${source.path} is not one file in the workspace`;
    settled(false, sourceKey(grader), why, 'Give a relative path, without `..` or `*`.');
  }
  for (const { call, key } of callsOf(grader)) {
    if (call.inputMatch !== null) matchesAnything(call.inputMatch, '', placeOf(...key, 'input_match'), faults);
  }
  if (grader.type === 'json_schema') checkSchema(grader.schema, placeOf('schema'), settled, faults);
  if (grader.type === 'regex') checkRegex(grader, placeOf('pattern'), settled, faults);
  if (grader.type === 'tool_used') {
    const { min, max } = grader;
    if (max !== null && min > max)
      settled(false, 'max', `\`min\` is ${min} and \`max\` is ${max}`, `Write \`min: ${max}\`, or raise \`max\`.`);
    if (min === 0 && max === null)
      settled(true, 'min', 'it accepts any number of calls', 'To forbid the call, add `max: 0`.');
  }
  if (grader.type === 'tool_order' && grader.before.tool === grader.after.tool) {
    if (grader.after.inputMatch === null || grader.after.inputMatch === grader.before.inputMatch)
      settled(false, 'after', 'every call that fits `before` fits `after` too', 'Tell them apart with `input_match`.');
  }
  if (grader.type === 'file_exists' && /^\.{0,2}\/|\/$|\{[^{}]*,[^{}]*\}/.test(grader.path)) {
    const fix = 'Match files by their relative path, with only `*`, `?` and `**` as wildcards.';
    settled(!grader.exists, 'path', `no file's path can match ${grader.path}`, fix);
  }
}

type Settled = (passes: boolean, key: string, why: string, fix: string) => void;

function checkRegex({ pattern, flags, match }: RegexGrader, place: Place, settled: Settled, faults: Faults): void {
  if (matchesAnything(pattern, flags, place, faults) && typeof match !== 'number' && !/[$^]|\(\?|\\B/.test(pattern))
    settled(match === 'contains', 'pattern', `/${pattern}/ matches any text`, 'Look for a stray `|`, `*` or `?`.');
}

function checkSchema(schema: unknown, place: Place, settled: Settled, faults: Faults): void {
  try {
    compileSchema(schema);
    if (schema === false) settled(false, 'schema', 'nothing fits the schema `false`', 'Describe the value.');
  } catch (error) {
    const message = `It is not a valid JSON Schema: ${messageOf(error).slice(0, 300)}.`;
    faults.stop('SCHEMA_INVALID', place, message, 'Correct it.');
  }
}

/** Also reports a pattern that is not valid. */
function matchesAnything(pattern: string, flags: string, place: Place, faults: Faults): boolean {
  try {
    return withinRegexLimit(() => ANY_TEXT.every((text) => new RegExp(pattern, flags).test(text)));
  } catch (error) {
    const inline = /^\(\?([ims]+)\)/.exec(pattern)?.[1];
    const fix = inline
      ? `JavaScript has no (?${inline}). Remove it, and give a regex grader \`flags: ${inline}\`.`
      : 'Write it as a JavaScript regular expression, with a backslash before each literal ( [ + * or ?.';
    faults.stop('REGEX_INVALID', place, `${messageOf(error).slice(0, 300).replace(/\.$/, '')}.`, fix);
    return false;
  }
}
