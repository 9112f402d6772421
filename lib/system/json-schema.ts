import { Ajv, type AnySchema, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { isRecord } from './documents.ts';

/** Compiles a user's JSON Schema under the draft that it names, or draft 7 if it names none. Throws if it is not valid. */
export function compileSchema(schema: unknown): ValidateFunction {
  const { $schema: draft = '', ...rest } = isRecord(schema) ? schema : {};
  const Draft = String(draft).includes('2020-12') ? Ajv2020 : String(draft).includes('2019-09') ? Ajv2019 : Ajv;
  const ajv = new Draft({ allErrors: true, strict: false, logger: false });
  formats.default(ajv);
  return ajv.compile((isRecord(schema) ? rest : schema) as AnySchema);
}
