// Writes the JSON Schemas in schemas/ from the zod schemas.   Usage: npm run schemas
import { join } from 'node:path';
import { writeJson } from '../lib/system/files.ts';
import { ROOT } from './harness.ts';
import { jsonSchemas } from './json-schemas.ts';

for (const [name, schema] of Object.entries(jsonSchemas())) {
  writeJson(join(ROOT, 'schemas', name), schema);
  console.log(`schemas/${name}`);
}
