import { basename } from 'node:path';
import * as z from 'zod';
import type { Place } from '../../model/problem.ts';
import { checked, type Document, isRecord, parseYaml, placeIn, valueAt } from '../../system/documents.ts';
import { closest, readText } from '../../system/text.ts';
import { type Faults, readPage } from './faults.ts';
import { entryIn } from './layout.ts';

const words = z.array(z.string());
const VERSION = 'expected a version 1.x in quotes, such as "1.1"';

const TOP = {
  schema_version: z.string(VERSION).regex(/^1(\.\d+)*$/, VERSION),
  name: z.string().min(1),
  description: z.string(),
  expected_outcome: z.string(),
  tags: words,
  plugins: words,
  runs: z.int().min(1).max(50),
};
const EXECUTION = {
  model: z.string().min(1),
  max_turns: z.int().min(1).max(200),
  timeout_seconds: z.int().min(1).max(3600),
  allowed_tools: words,
  disallowed_tools: words,
  append_system_prompt: z.string(),
  env: z.record(z.string(), z.string()),
  artifact_publish: z.boolean(),
  growthbook_overrides: z.record(z.string(), z.unknown()),
};
const CONTEXT = { scaffold_script: z.string().min(1), history_file: z.string().min(1), add_dirs: words };
const OURS = {
  agent: z.string().min(1),
  effort: z.string().min(1),
  twin: z.string().min(1),
  files: z.string().min(1),
  answers: z.record(z.string(), z.string()),
  turns: z.array(z.string().min(1)),
};
const PROMPT = { prompt: z.string() };
const LIST = z.array(z.unknown());
const MAP = z.looseObject({}).nullable();

/** The keys of case.yaml, by the key under which they stand. */
const SECTIONS: Record<string, z.ZodRawShape> = {
  '': { ...TOP, graders: LIST, execution: MAP, context: MAP, skill_lab: MAP },
  execution: { ...EXECUTION, ...PROMPT },
  context: CONTEXT,
  skill_lab: { ...OURS, graders: LIST },
};
const FRONTMATTER: z.ZodRawShape = { ...TOP, ...EXECUTION };

export type Fields = Partial<
  z.infer<z.ZodObject<typeof TOP & typeof EXECUTION & typeof CONTEXT & typeof OURS & typeof PROMPT>>
>;

/** A case's two files, merged: each key of the frontmatter replaces the whole value in case.yaml. */
export interface CaseFiles {
  fields: Fields;
  placeOf(key: keyof Fields, item?: string | number): Place;
  yaml: Document | undefined;
  /** False where a file did not parse, so that what it lacks is unknown. */
  whole: boolean;
}

export function readFields(dir: string, mainFile: string, faults: Faults): CaseFiles {
  const fields: Record<string, unknown> = {};
  const places = new Map<string, (item: (string | number)[]) => Place>();
  const take = (document: Document, base: string[], shape: z.ZodRawShape): void => {
    const section = valueAt(document.value, base);
    for (const key of isRecord(section) ? Object.keys(section) : []) {
      const schema = Object.hasOwn(shape, key) && (shape[key] as z.ZodType);
      if (!schema) {
        strayKey(document, base, key, faults);
        continue;
      }
      fields[key] = faults.attempt(() => checked(schema, document, [...base, key]));
      places.set(key, (item) => placeIn(document, ...base, key, ...item));
    }
  };

  const [yamlFile, promptFile] = [entryIn(dir, 'case.yaml'), entryIn(dir, 'prompt.md')];
  const misnamed = yamlFile ? undefined : entryIn(dir, 'case.yml');
  if (misnamed) faults.stop('FILE_MISNAMED', { file: misnamed }, 'Only case.yaml is read.', 'Rename it to case.yaml.');
  const yaml = yamlFile ? faults.attempt(() => mapping(parseYaml(readText(yamlFile), yamlFile))) : undefined;
  if (yaml) {
    for (const [name, shape] of Object.entries(SECTIONS)) take(yaml, name ? [name] : [], shape);
    const required = { schema_version: '"1.1"', name: basename(dir) };
    for (const [key, value] of Object.entries(required).filter(([each]) => !places.has(each)))
      faults.stop('KEY_MISSING', { file: yaml.file, line: 1 }, `\`${key}\` is missing.`, `Add \`${key}: ${value}\`.`);
  }
  const page = promptFile ? faults.attempt(() => readPage(promptFile)) : undefined;
  if (page && faults.attempt(() => mapping(page.header))) take(page.header, [], FRONTMATTER);
  if (page?.body) {
    fields.prompt = page.body;
    places.set('prompt', () => page.bodyPlace);
  }
  return {
    fields,
    placeOf: (key, item) => places.get(key)?.(item === undefined ? [] : [item]) ?? { file: mainFile, line: 1 },
    yaml,
    whole: !misnamed && Boolean(yaml) === Boolean(yamlFile) && Boolean(page) === Boolean(promptFile),
  };
}

function mapping(document: Document): Document {
  checked(z.looseObject({}, 'expected lines of `key: value`'), document);
  return document;
}

/** The built-in runner ignores a stray key in case.yaml. One that was plainly meant to count stops the case here. */
function strayKey(document: Document, base: string[], key: string, faults: Faults): void {
  const place = placeIn(document, ...base, key);
  const inPrompt = /\.md$/i.test(document.file);
  const here = Object.keys((inPrompt ? FRONTMATTER : SECTIONS[base[0] ?? '']) ?? {});
  const meant = closest(key, [...here, ...Object.values(SECTIONS).flatMap(Object.keys)]);
  const home = Object.entries(SECTIONS).find(([, shape]) => meant && meant in shape)?.[0];
  const unknown = `\`${key}\` is not a known key`;
  if (meant && here.includes(meant)) faults.stop('KEY_UNKNOWN', place, `${unknown}.`, `Write \`${meant}\`.`);
  else if (meant) {
    const where = `${home ? `under \`${home}:\`` : 'at the top level'}${inPrompt ? ' in case.yaml' : ''}`;
    faults.stop('KEY_MISPLACED', place, `\`${key}\` has no effect here.`, `Put \`${meant}\` ${where}.`);
  } else if (inPrompt || base[0] === 'skill_lab')
    faults.stop('KEY_UNKNOWN', place, `${unknown}.`, `Remove it, or use one of: ${here.join(', ')}.`);
  else faults.unusedKeys.ignore(key, place);
}
