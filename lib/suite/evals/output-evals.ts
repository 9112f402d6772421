import { basename } from 'node:path';
import { type Case, conversation, makeCase, workspaceSpec } from '../../model/case.ts';
import { gathering, type Problem, problem, UserError } from '../../model/problem.ts';
import type { Field } from '../field.ts';
import { peek } from '../peek.ts';
import type { Reader } from '../reader.ts';
import { UnusedKeys } from '../unused-keys.ts';
import { readAssertion } from './assertions.ts';
import { CaseKeys } from './case-keys.ts';
import { entriesIn } from './entries.ts';
import { readInputs } from './inputs.ts';
import { LineBreaks } from './line-breaks.ts';
import { holdsCases } from './recognise.ts';
import { readDialogue } from './setting.ts';
import {
  type Identity,
  identities,
  type JsonSuite,
  openSuite,
  ownedByJsonSuite,
  promptMissing,
  readCases,
} from './suite-file.ts';

const KEYS = ['assertions', 'input_files', 'human_review_points', 'answers', 'turns', 'severity', 'minimum_score'];
const SPLITS = ['train', 'validation', 'held-out'] as const;

/** `output-evals.json`: prompts, input files, and typed assertions on the reply. Other suites have the name too. */
export const outputEvalsReader: Reader = {
  claims: (file) =>
    basename(file).toLowerCase() === 'output-evals.json' &&
    (/"severity"|"input_files"/i.test(peek(file)) || !isOfFamily(file)),
  owns: ownedByJsonSuite,
  read(file, context, suitesBelow) {
    const suite = openSuite(file, context, suitesBelow);
    const identify = identities(suite);
    return readCases(suite, entriesIn(suite.root), ({ field }, index) => {
      const unusedKeys = new UnusedKeys(KEYS);
      return readCase(suite, field, identify(field, index, unusedKeys), unusedKeys);
    });
  },
};

/** Typed assertions with an `expected` are this format's, whatever else is missing. */
function isOfFamily(file: string): boolean {
  return holdsCases(file) && !(/"type"/i.test(peek(file)) && /"(expected|rubric)"/i.test(peek(file)));
}

function readCase(suite: JsonSuite, entry: Field, identity: Identity, unusedKeys: UnusedKeys): Case {
  const breaks = new LineBreaks();
  const stated = entry.get('prompt', 'task');
  if (stated.text() === null) promptMissing(entry);
  const inputs = readInputs(suite, [entry.get('input_files', 'files')], breaks.asMeant(stated).trim(), breaks.asMeant);
  const assertions = readAssertions(suite, entry.get('assertions'), breaks);
  const graders = assertions.map(({ grader }) => grader);
  // Leaving out an assertion that counts would give a score that the author did not ask for.
  const blocking = assertions.find(({ grader, unknown }) => unknown && grader.weight > 0)?.unknown;
  const fix = 'Add an assertion whose severity is hard or quality.';
  const unscored = problem('CHECKS_MISSING', entry.place, 'The case has no check that counts, so it cannot pass.', fix);
  const split = SPLITS.find((each) => each === entry.get('split').label()?.toLowerCase()) ?? null;
  const dialogue = readDialogue(new CaseKeys(entry), unusedKeys);
  const reviewPoints = entry.get('human_review_points').texts();
  unusedKeys.skip ??= blocking ?? null;
  // In this format `expected_output` only describes the case, and an assertion's other keys only qualify it.
  entry.get('expected_output');
  const list = entry.get('assertions');
  unusedKeys.account(entry.unread(new Set([list.value])));
  unusedKeys.ignoreAll(list.unread());
  return makeCase({
    ...identity,
    format: 'output-evals',
    subject: suite.subject,
    split,
    tags: [...identity.tags, ...(split ? [split] : [])],
    action: conversation({ prompt: inputs.prompt, ...dialogue }),
    workspace: workspaceSpec({ fixtures: inputs.fixtures }),
    graders,
    reviewPoints,
    ...unusedKeys.outcome,
    skip: unusedKeys.skip ?? (graders.some(({ weight }) => weight > 0) ? null : unscored),
    warnings: [
      ...assertions.flatMap(({ unknown }) => (unknown && unknown !== blocking ? unknown : [])),
      ...breaks.warnings(),
      ...inputs.warnings,
      ...unusedKeys.warnings,
    ],
  });
}

/** Throws the faults of all of them together. */
function readAssertions(suite: JsonSuite, list: Field, breaks: LineBreaks): ReturnType<typeof readAssertion>[] {
  const names = new Set<string>();
  const problems: Problem[] = [];
  const assertions = list.items().flatMap((field, index) => {
    const id = field.get('id').label() ?? `a${index + 1}`;
    const name = names.has(id) ? `${id}~${index + 1}` : id;
    names.add(name);
    return (problems.length < 20 && gathering(problems, () => readAssertion(field, name, suite, breaks))) || [];
  });
  if (problems.length > 0) throw new UserError(...problems);
  return assertions;
}
