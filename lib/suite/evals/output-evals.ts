import { basename } from 'node:path';
import { type Case, conversation, makeCase, workspaceSpec } from '../../model/case.ts';
import { problem, UserError } from '../../model/problem.ts';
import type { Reader } from '../reader.ts';
import { readAssertion } from './assertions.ts';
import type { Field } from './field.ts';
import { readInputs } from './inputs.ts';
import { LineBreaks } from './line-breaks.ts';
import {
  dialogueIn,
  type Identity,
  type JsonSuite,
  openSuite,
  ownedByJsonSuite,
  promptIn,
  readCases,
} from './suite-file.ts';

const KEYS = ['assertions', 'input_files', 'human_review_points', 'answers', 'turns'];
const ASSERTION_KEYS = ['severity', 'minimum_score'];
const SPLITS = ['train', 'validation', 'held-out'] as const;

/** `output-evals.json`: prompts, input files, and typed assertions on the reply. */
export const outputEvalsReader: Reader = {
  claims: (file) => basename(file).toLowerCase() === 'output-evals.json',
  owns: ownedByJsonSuite,
  read(file, context, suitesBelow) {
    const suite = openSuite(file, context, suitesBelow);
    return readCases(suite, (entry, identity) => readCase(suite, entry, identity));
  },
};

function readCase(suite: JsonSuite, entry: Field, identity: Identity): Case {
  const breaks = new LineBreaks();
  promptIn(entry);
  const prompt = breaks.asMeant(entry.get('prompt', 'task')).trim();
  const inputs = readInputs(suite, entry.get('input_files', 'files'), prompt, breaks.asMeant);
  const assertions = readAssertions(suite, entry.get('assertions'), breaks);
  const graders = assertions.map(({ grader }) => grader);
  // Leaving out an assertion that counts would give a score that the author did not ask for.
  const blocking = assertions.find(({ grader, unknown }) => unknown && grader.weight > 0)?.unknown;
  const fix = 'Add an assertion whose severity is hard or quality.';
  const unscored = problem('CHECKS_MISSING', entry.place, 'The case has no check that counts, so it cannot pass.', fix);
  const split = SPLITS.find((each) => each === entry.get('split').label()?.toLowerCase()) ?? null;
  return makeCase({
    ...identity,
    format: 'output-evals',
    subject: suite.subject,
    split,
    tags: [...identity.tags, ...(split ? [split] : [])],
    action: conversation({ prompt: inputs.prompt, ...dialogueIn(entry) }),
    workspace: workspaceSpec({ fixtures: inputs.fixtures }),
    graders,
    reviewPoints: entry.get('human_review_points').texts(),
    skip: blocking ?? (graders.some(({ weight }) => weight > 0) ? null : unscored),
    warnings: [
      ...assertions.flatMap(({ unknown }) => (unknown && unknown !== blocking ? unknown : [])),
      ...breaks.warnings(),
      ...inputs.warnings,
      ...entry.misspeltKeys(KEYS),
      ...entry
        .get('assertions')
        .items()
        .flatMap((each) => each.misspeltKeys(ASSERTION_KEYS)),
    ],
  });
}

/** Throws the faults of all of them together. */
function readAssertions(suite: JsonSuite, list: Field, breaks: LineBreaks): ReturnType<typeof readAssertion>[] {
  const names = new Set<string>();
  const errors: UserError[] = [];
  const assertions = list.items().flatMap((field, index) => {
    const id = field.get('id').label() ?? `a${index + 1}`;
    const name = names.has(id) ? `${id}~${index + 1}` : id;
    names.add(name);
    try {
      return errors.length < 20 ? [readAssertion(field, name, suite, breaks)] : [];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      errors.push(error);
      return [];
    }
  });
  if (errors.length > 0) throw new UserError(...errors.flatMap(({ problems }) => problems));
  return assertions;
}
