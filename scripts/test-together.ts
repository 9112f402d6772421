// Runs test files in this one process, each as a suite of its own. Several processes are given the same files, and
// each file goes to the first that is free.   Usage: test-together.ts CLAIMS_FOLDER FILE…
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe } from 'node:test';
import { pathToFileURL } from 'node:url';

const [claims = '', ...files] = process.argv.slice(2);

function claim(index: number): boolean {
  try {
    mkdirSync(join(claims, String(index)));
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

for (const [index, file] of files.entries()) {
  if (!claim(index)) continue;
  await new Promise<void>((done) =>
    describe(file, async () => {
      after(() => done());
      await import(pathToFileURL(file).href).catch((error: unknown) => {
        done();
        throw error;
      });
    }),
  );
}
