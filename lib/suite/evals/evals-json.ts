import { basename, dirname, join } from 'node:path';
import { type Case, conversation, DEFAULT_SETTINGS, makeCase } from '../../model/case.ts';
import type { Source } from '../../model/grader.ts';
import { type Problem, problem, UserError } from '../../model/problem.ts';
import { isFile } from '../../system/paths.ts';
import type { Reader } from '../reader.ts';
import { findConfig, type SkillConfig } from './config.ts';
import { CHECK_KEYS, readExpectations } from './expectations.ts';
import type { Field } from './field.ts';
import { readFixture } from './fixture.ts';
import { readInputs } from './inputs.ts';
import {
  caseList,
  dialogueIn,
  type Identity,
  isInEvalsFolder,
  type JsonSuite,
  openSuite,
  ownedByJsonSuite,
  promptIn,
  readCases,
  readRoot,
} from './suite-file.ts';

const KEYS = [
  ...CHECK_KEYS.slice(0, 3),
  'expected_output',
  'expect',
  'result_shape',
  'files',
  'fixture',
  'answers',
  'turns',
];

/** `evals.json`, in all its dialects: prompts, and sentences that the judge answers with yes or no. */
export const evalsJsonReader: Reader = {
  claims: (file) => basename(file).toLowerCase() === 'evals.json' && holdsCases(file),
  owns: ownedByJsonSuite,
  read(file, context, suitesBelow) {
    const suite = openSuite(file, context, suitesBelow);
    const config = findConfig(suite);
    const loaded = readCases(suite, (entry, identity) => readCase(suite, config, entry, identity));
    loaded.cases[0]?.warnings.push(...(config?.warnings ?? []));
    return loaded;
  },
};

/** The name is also used for trigger queries, and for other tools' data. Where a suite belongs, a faulty file is ours. */
function holdsCases(file: string): boolean {
  const inPlace = isInEvalsFolder(file) || isFile(join(dirname(file), 'SKILL.md'));
  try {
    const root = readRoot(file);
    const entries = caseList(root).items().slice(0, 100);
    const has = (...keys: [string, ...string[]]): boolean => entries.some((entry) => !entry.get(...keys).blank);
    if (has('prompt', 'task')) return true;
    return inPlace && root.get('queries').blank && !(has('query') && has('should_trigger'));
  } catch (error) {
    if (error instanceof UserError) return inPlace;
    throw error;
  }
}

function readCase(suite: JsonSuite, config: SkillConfig | null, entry: Field, identity: Identity): Case {
  const inputs = readInputs(suite, entry.get('files', 'input_files'), promptIn(entry));
  const { workspace, skip } = readFixture(suite, entry.get('fixture'), config?.fixtureRoot ?? null);
  const evidence: Source = config ? { source: 'output' } : { source: 'output', actions: true };
  const { tags, ...expected } = readExpectations(suite, entry, evidence);
  return makeCase({
    ...identity,
    ...expected,
    format: 'evals-json',
    tags: [...identity.tags, ...tags],
    action: conversation({
      prompt: inputs.prompt,
      ...dialogueIn(entry),
      ...(config ? { baselinePrompt: config.baselinePrompt, tools: config.tools } : {}),
    }),
    workspace: { ...workspace, fixtures: [...workspace.fixtures, ...inputs.fixtures] },
    settings: config?.settings ?? DEFAULT_SETTINGS,
    skip: skip ?? (expected.graders.length === 0 ? noChecks(entry) : null),
    warnings: [...inputs.warnings, ...entry.misspeltKeys(KEYS)],
  });
}

function noChecks(entry: Field): Problem {
  const fix = 'Add `"assertions"`: a list of sentences that are true of a good reply.';
  return problem('CHECKS_MISSING', entry.place, 'The case has no checks, so it cannot pass.', fix);
}
