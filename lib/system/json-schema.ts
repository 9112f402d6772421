import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Ajv, AnySchema, ValidateFunction } from 'ajv';
import { isRecord } from './documents.ts';
import { installRoot } from './install.ts';

/** Compiles a user's JSON Schema under the draft that it names, or draft 7 if it names none. Throws if it is not valid. */
export function compileSchema(schema: unknown): ValidateFunction {
  // A reader checks schemas and cannot await an import, while few suites need this large library at all.
  const load = createRequire(join(installRoot, 'package.json'));
  const { $schema: draft = '', ...rest } = isRecord(schema) ? schema : {};
  const year = /(2019|2020)-\d\d/.exec(String(draft))?.[1];
  const Draft: typeof Ajv = load(year ? `ajv/dist/${year}.js` : 'ajv');
  const ajv = new Draft({ allErrors: true, strict: false, logger: false });
  load('ajv-formats')(ajv);
  // With `$async` the answer would be a promise, which reads as a pass.
  return ajv.compile((isRecord(schema) ? { ...rest, $async: undefined } : schema) as AnySchema);
}
