import { stringify } from 'yaml';
import * as z from 'zod';
import { trialsOf } from '../model/case-result.ts';
import { type Place, type Problem, problem, refuse, UserError } from '../model/problem.ts';
import type { Scorecard } from '../model/scorecard.ts';
import type { Label, Pairing } from '../score/agreement.ts';
import type { RunFolder } from '../store/store.ts';
import { checked, parseYaml } from '../system/documents.ts';
import { writeAtomic } from '../system/files.ts';
import { isFile } from '../system/paths.ts';
import { excerpt, readText } from '../system/text.ts';

const word = z.preprocess(
  (value) => (value === null || value === undefined || value === '' ? null : String(value).trim().toLowerCase()),
  z.enum(['pass', 'fail']).nullable(),
);
const optionalText = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string().trim().nullish(),
);
/** `note` is for `improve`, and is about the entry's trial or its case. */
const entrySchema = z.looseObject({
  trial: optionalText,
  grader: optionalText,
  case: optionalText,
  label: word,
  note: optionalText,
});

export function readEntries(file: string): (z.infer<typeof entrySchema> & { place: Place })[] {
  const document = parseYaml(readText(file), file);
  return checked(z.array(entrySchema), document).map((entry, index) => ({
    ...entry,
    place: { file, line: document.lineOf([index]) },
  }));
}

const HEADER = `# Write pass or fail after each "label:", then run: skill-lab calibrate RUN --labels THIS-FILE
# An entry needs only trial, grader and label. One with no label is passed over.
# Add a "note:" to say what should have happened, for: skill-lab improve SKILL --labels THIS-FILE
# These are the hard cases. For a fair figure, add verdicts on which the judges agreed: the scorecard has every trial's id.
`;
const REPLY_SHOWN = 1500;

/** Reads the user's own verdicts, from YAML or JSON, and checks that each is about a judged criterion of this run. */
export function readLabels(file: string, card: Scorecard): Label[] {
  const judged = card.cases.flatMap((result) => {
    const graders = result.graders.filter(({ type }) => type === 'judge');
    return trialsOf(result).flatMap(({ id }) => graders.map(({ name }) => `${id} ${name}`));
  });
  const known = new Set(judged);
  const labels = new Map<string, Label>();
  const problems: Problem[] = [];
  for (const { trial, grader, label, place } of readEntries(file)) {
    if (label === null) continue;
    const fault = (code: string, message: string, fix: string) => problems.push(problem(code, place, message, fix));
    if (!trial || !grader) {
      fault('LABEL_UNKNOWN', 'A label needs a `trial` and a `grader`.', 'Add both.');
      continue;
    }
    const key = `${trial} ${grader}`;
    const unknown = `This run has no verdict of the judge on ${grader} for that trial.`;
    if (!known.has(key)) fault('LABEL_UNKNOWN', unknown, 'Name the run that the file was made for.');
    else if (labels.get(key)?.passes === (label !== 'pass'))
      fault('LABEL_CONFLICT', 'An earlier entry gives the same verdict the other label.', 'Keep one of them.');
    labels.set(key, { trial, grader, passes: label === 'pass' });
  }
  if (problems.length > 0) throw new UserError(...problems);
  if (labels.size === 0)
    refuse('LABELS_EMPTY', { file }, 'No entry has a label yet.', 'Write pass or fail after `label:`.');
  return [...labels.values()];
}

/** Writes the judges' disagreements as the start of a labels file. An earlier one may hold the user's work, and is kept. */
export function writeDisagreements(run: RunFolder, disagreements: Pairing[]): string {
  const pool = run.pool();
  // The arm is left out, so that whoever labels is as blind as the judge was.
  const entries = disagreements.map(({ case: id, trial, grader, criterion, first, second }) => ({
    label: null,
    case: id,
    criterion,
    reply: excerpt(pool.getTrial(trial)?.replies.join('\n') ?? '', REPLY_SHOWN),
    first_judge: `${first.result}: ${first.explanation}`,
    second_judge: `${second.result}: ${second.explanation}`,
    trial,
    grader,
  }));
  const text = `${HEADER}\n${stringify(entries, { nullStr: '' })}`;
  for (let serial = 1; ; serial++) {
    const file = run.path(serial === 1 ? 'labels.yaml' : `labels-${serial}.yaml`);
    if (!isFile(file)) writeAtomic(file, text);
    if (readText(file) === text) return file;
  }
}
