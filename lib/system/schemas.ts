import * as z from 'zod';
import { cached } from './cached.ts';

const made = new Map<z.ZodType, z.ZodType>();

/** For a schema that checks thousands of values. It is compiled when first used, so that start-up pays nothing. */
export function compiled<T extends z.ZodType>(schema: T): T {
  return cached(made, schema as z.ZodType, () => z.compile(schema)) as T;
}
