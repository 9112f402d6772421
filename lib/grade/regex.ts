import { type RegexGrader, type Verdict, verdictOf } from '../model/grader.ts';
import { withinRegexLimit } from '../system/regex.ts';
import { excerpt, plural } from '../system/text.ts';
import type { Evidence } from './evidence.ts';
import { sourceText } from './source-text.ts';

export async function gradeRegex({ target, pattern, flags, match }: RegexGrader, evidence: Evidence): Promise<Verdict> {
  const found = await sourceText(target, evidence);
  if ('missing' in found) return verdictOf(false, found.missing);
  const { text } = found;
  if (typeof match === 'number') {
    const count = withinRegexLimit(
      () => text.match(new RegExp(pattern, flags.includes('g') ? flags : `${flags}g`))?.length ?? 0,
    );
    return verdictOf(count === match, `Found ${plural(count, 'match', 'matches')}, and expected ${match}.`);
  }
  const first = withinRegexLimit(() => new RegExp(pattern, flags).exec(text)?.[0]);
  if (first === undefined) return verdictOf(match === 'not_contains', `No match in: ${excerpt(text) || '(nothing)'}`);
  return { ...verdictOf(match === 'contains', `Matched: ${excerpt(first)}`), quotes: [first.slice(0, 300)] };
}
