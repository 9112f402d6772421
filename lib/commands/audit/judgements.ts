import { readFileSync } from 'node:fs';
import { type Audited, type Citation, type Judgement, judgementSchema, judgementsSchema } from '../../model/audit.ts';
import { type Problem, problem } from '../../model/problem.ts';
import { checked, parseJson } from '../../system/documents.ts';
import { hashOf } from '../../system/hash.ts';
import { displayPath, isFile } from '../../system/paths.ts';
import { lineAt, quoteFinder } from '../../system/quotes.ts';
import { excerpt, readText } from '../../system/text.ts';
import { readPage } from '../../validate/audit/page.ts';
import { PRIVATE_REFERENCES } from '../../validate/audit/shared-rules.ts';

type Refusal = [message: string, fix: string];

function citer({ hashes }: Audited): (quote: string) => Citation | undefined {
  const pages = Object.keys(hashes).map((file) => {
    const { text } = readPage(file);
    return { file, text, find: quoteFinder(text) };
  });
  return (quote) =>
    pages.flatMap(({ file, text, find }) => {
      const match = find(quote);
      return match ? [{ file, line: lineAt(text, match.start), quote }] : [];
    })[0];
}

/** Settles one criterion in place, or says why the judgement cannot count. */
function apply(subject: Audited, judgement: Judgement): Refusal | null {
  const { criterion_id: id, status, quotes } = judgement;
  const criterion = subject.criteria.find((each) => each.criterion_id === id);
  const judgeable = subject.criteria.flatMap((each) => (each.judgeable ? [each.criterion_id] : []));
  if (!criterion?.judgeable) return ['This is not a criterion to judge.', `Use one of: ${judgeable.join(', ')}.`];
  const [changed] = Object.entries(subject.hashes).filter(
    ([file, hash]) => !isFile(file) || hashOf(readFileSync(file)) !== hash,
  );
  if (changed) return [`${displayPath(changed[0])} has changed since the audit.`, 'Audit it again.'];
  const evidence = quotes.map(citer(subject));
  const invented = quotes.find((_, index) => !evidence[index]);
  if (invented !== undefined)
    return [
      `The quote "${excerpt(invented, 80)}" is not in its text.`,
      'Copy the words exactly. Comments do not count.',
    ];
  // That nothing is private cannot be quoted. Every other credit can, and so can the reason to overrule code.
  const earnsCredit = (status === 'met' || status === 'partly') && id !== PRIVATE_REFERENCES;
  const overrules = criterion.decided_by === 'code' && status !== criterion.status && status !== 'missing';
  if (quotes.length === 0 && (earnsCredit || overrules))
    return [`"${status}" needs a quote here.`, 'Add the words that show it to `quotes`.'];
  Object.assign(criterion, {
    status,
    observed: judgement.reason,
    evidence: evidence.filter((each) => each !== undefined),
    decided_by: 'judgement',
    fix: judgement.fix ?? criterion.fix,
  });
  return null;
}

/** Folds a file of judgements into the subjects, and returns those that it refused. */
export function applyJudgements(subjects: Audited[], file: string): Problem[] {
  const document = parseJson(readText(file), file);
  const { judgements } = checked(judgementsSchema, document, [], ['judgements', ...Object.keys(judgementSchema.shape)]);
  return judgements.flatMap((judgement, index) => {
    const subject = subjects.find(({ id }) => id === judgement.subject);
    const refusal: Refusal | null = subject
      ? apply(subject, judgement)
      : ['This audit has no such subject.', `Name it as the audit does, such as "${subjects[0]?.id}".`];
    if (!refusal) return [];
    const place = { file, line: document.lineOf(['judgements', index]) };
    const message = `${judgement.subject}, ${judgement.criterion_id}: ${refusal[0]}`;
    return [problem('JUDGEMENT_REFUSED', place, message, refusal[1])];
  });
}
