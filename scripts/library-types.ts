// The text of index.d.ts. It imports nothing, so that a user's compiler needs neither our source nor our libraries.
import * as z from 'zod';
import { runComparisonSchema } from '../lib/model/comparison.ts';
import { dryRunSchema } from '../lib/model/dry-run.ts';
import { eventSchema } from '../lib/model/event.ts';
import { validationSchema } from '../lib/model/finding.ts';
import { groupResultSchema } from '../lib/model/model-group.ts';
import { libraryKeys, schemaFor } from '../lib/model/option-schema.ts';
import { scorecardSchema } from '../lib/model/scorecard.ts';
import { NAMED } from './json-schemas.ts';

type Schema = z.core.JSONSchema.BaseSchema;

const flagsOf = (command: string): z.ZodType => schemaFor(libraryKeys(command).filter(({ key }) => key !== 'env'));

const TYPES: Record<string, z.ZodType> = {
  EvaluateFlags: flagsOf('evaluate'),
  ValidateFlags: flagsOf('validate'),
  CompareFlags: flagsOf('compare'),
  Scorecard: scorecardSchema,
  DryRun: dryRunSchema,
  ModelsResult: groupResultSchema,
  Validation: validationSchema,
  RunComparison: runComparisonSchema,
  LabEvent: eventSchema,
  ...NAMED,
};

const FUNCTIONS = `// Written by \`npm run schemas\`.

export interface CallOptions {
  /** The command's arguments. */
  paths?: string[];
  /** The folder in which the command is given. Default: this process's. */
  cwd?: string;
  /** The command's environment. Default: this process's. */
  env?: Record<string, string | undefined>;
  /** Stops a run, which keeps what has finished. */
  signal?: AbortSignal;
  onEvent?: (event: LabEvent) => void;
}

export type EvaluateOptions = EvaluateFlags & Omit<CallOptions, 'env'> & {
  /** An object is the command's environment. A list is the flag --env. */
  env?: CallOptions['env'] | string[];
  /** The flag --env, for a call whose \`env\` is its environment. */
  passEnv?: string[];
};

export function evaluate(options: EvaluateOptions & { dryRun: true }): Promise<DryRun>;
export function evaluate(options: EvaluateOptions & { dryRun?: false; models: string | string[] }): Promise<ModelsResult>;
export function evaluate(options?: EvaluateOptions & { dryRun?: false; models?: undefined }): Promise<Scorecard>;
export function evaluate(options: EvaluateOptions): Promise<Scorecard | ModelsResult | DryRun>;
export function validate(options?: ValidateFlags & CallOptions): Promise<Validation>;
/** \`paths\` are the earlier run and the later one. */
export function compare(options: CompareFlags & CallOptions & { paths: string[] }): Promise<RunComparison>;

/** Bad input, or anything else that the caller can fix. */
export class UserError extends Error {
  readonly problems: Problem[];
}
`;

function typeOf(given: Schema | boolean | undefined, indent: string): string {
  if (typeof given !== 'object') return 'unknown';
  const { $ref, type, items, prefixItems, properties = {}, required = [], additionalProperties: others } = given;
  const inner = (each: unknown): string => typeOf(each as Schema, indent);
  const values = 'const' in given ? [given.const] : given.enum;
  const choices = given.anyOf ?? given.oneOf ?? (Array.isArray(type) && type.map((each) => ({ ...given, type: each })));
  if ($ref) return $ref;
  if (values) return values.map((value) => JSON.stringify(value)).join(' | ');
  if (choices) return choices.map(inner).join(' | ');
  if (type === 'array') return prefixItems ? `[${prefixItems.map(inner).join(', ')}]` : `Array<${inner(items)}>`;
  if (type !== 'object') return type === 'integer' ? 'number' : String(type ?? 'unknown');
  const fields = Object.entries(properties).flatMap(([name, field]) => [
    ...(typeof field === 'object' && field.description ? [`/** ${field.description} */`] : []),
    `${/^\w+$/.test(name) ? name : JSON.stringify(name)}${required.includes(name) ? '' : '?'}: ${typeOf(field, `${indent}  `)};`,
  ]);
  if (fields.length === 0) return `Record<string, ${inner(others)}>`;
  return `{\n${fields.map((line) => `${indent}  ${line}\n`).join('')}${indent}}`;
}

export function libraryTypes(): string {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(TYPES)) registry.add(schema, { id });
  const { schemas } = z.toJSONSchema(registry, { uri: (id) => id });
  const types = Object.entries(schemas).map(([name, schema]) => `export type ${name} = ${typeOf(schema, '')};\n`);
  return [FUNCTIONS, ...types].join('\n');
}
