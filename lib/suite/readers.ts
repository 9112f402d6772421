import { evalsJsonReader } from './evals/evals-json.ts';
import { outputEvalsReader } from './evals/output-evals.ts';
import { hookTestReader } from './hook-test.ts';
import { otherToolReader } from './other-tools.ts';
import { pluginEvalReader } from './plugin-eval/reader.ts';
import type { Reader } from './reader.ts';
import { rubricReader } from './rubric.ts';
import { tesslReader } from './tessl.ts';
import { wazaReader } from './waza/reader.ts';

/** Every format. The first reader that claims a file reads it. */
export const READERS: Reader[] = [
  rubricReader,
  hookTestReader,
  pluginEvalReader,
  tesslReader,
  wazaReader,
  otherToolReader,
  outputEvalsReader,
  evalsJsonReader,
];

/** For the message that says no suite was found. */
export const SUITE_FILES =
  'evals.json, output-evals.json, prompt.md, case.yaml, routing.json, trigger-evals.json, test.md or hook-test.md';
