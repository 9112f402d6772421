import * as z from 'zod';

const made = new Map<z.ZodType, z.ZodType>();

/** For a schema that checks thousands of values. It is compiled when first used, so that start-up pays nothing. */
export function compiled<T extends z.ZodType>(schema: T): T {
  const found = made.get(schema) ?? z.compile(schema);
  made.set(schema, found);
  return found as T;
}
