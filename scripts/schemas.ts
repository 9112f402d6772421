// Writes the JSON Schemas in schemas/ and the library's types from the zod schemas.   Usage: npm run schemas
import { join } from 'node:path';
import { writeAtomic, writeJson } from '../lib/system/files.ts';
import { ROOT } from './harness.ts';
import { jsonSchemas } from './json-schemas.ts';
import { libraryTypes } from './library-types.ts';

writeAtomic(join(ROOT, 'index.d.ts'), libraryTypes());
for (const [name, schema] of Object.entries(jsonSchemas())) {
  writeJson(join(ROOT, 'schemas', name), schema);
  console.log(`schemas/${name}`);
}
