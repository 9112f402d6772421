import { documentFormat } from '../documents/read.ts';
import { type RegexGrader, type Verdict, verdictOf } from '../model/grader.ts';
import { withinRegexLimit } from '../system/regex.ts';
import { excerpt, plural } from '../system/text.ts';
import { type Evidence, whyUnread } from './evidence.ts';
import { gradeText } from './source-text.ts';

/** A pattern that asks whether a file really is a PDF, an archive or a picture, which only its first bytes can say. */
const SIGNATURE = /^(%PDF|\^.{0,5}(PDF|PK|PNG|GIF8))/;
/** A number or an error such as #REF!, which a formula may give. The digits of a cell's address or of `{2}` are neither. */
const VALUE = /(?<![A-Za-z\d{]|\{\d+,|[A-Z]\\\$)\d|\\d|#[A-Z(]/;

export async function gradeRegex(grader: RegexGrader, evidence: Evidence): Promise<Verdict> {
  const { target, pattern, match } = grader;
  const file = target.source === 'file' && SIGNATURE.test(pattern) ? evidence.file(target.path) : undefined;
  if (file && !whyUnread(file)) return search(grader, evidence.content(file).toString());
  const verdict = await gradeText(grader, evidence, (text) => search(grader, text), match === 'contains');
  const gap = target.source === 'file' && !verdict.quotes && (await gapFor(pattern, target.path, evidence));
  return gap ? { result: 'error', explanation: `What it looks for may be in a part of ${gap}.` } : verdict;
}

/** The part of a document in which a match could lie unseen. */
async function gapFor(pattern: string, path: string, evidence: Evidence): Promise<string | undefined> {
  const file = documentFormat(path) && evidence.file(path);
  const content = file && (await evidence.read(file));
  const gaps = content?.kind === 'document' ? content.gaps : [];
  const gap = gaps.find(({ hides }) => hides === 'text' || (hides === 'values' && VALUE.test(pattern)));
  return gap && `${path} that cannot be read: ${gap.what}`;
}

function search({ pattern, flags, match }: RegexGrader, text: string): Verdict {
  // The limit costs a thread. A search cannot run long if it has no repetition or group, or no text to repeat over.
  const isQuick = !(text ? /[*+?{(]/ : /\{/).test(pattern.replace(/\\./g, ''));
  const limited = <T>(work: () => T): T => (isQuick ? work() : withinRegexLimit(work));
  if (typeof match === 'number') {
    const count = limited(
      () => text.match(new RegExp(pattern, flags.includes('g') ? flags : `${flags}g`))?.length ?? 0,
    );
    return verdictOf(count === match, `Found ${plural(count, 'match', 'matches')}, and expected ${match}.`);
  }
  const first = limited(() => new RegExp(pattern, flags).exec(text)?.[0]);
  if (first === undefined) return verdictOf(match === 'not_contains', `No match in: ${excerpt(text) || '(nothing)'}`);
  return { ...verdictOf(match === 'contains', `Matched: ${excerpt(first)}`), quotes: [first.slice(0, 300)] };
}
