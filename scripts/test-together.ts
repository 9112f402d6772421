// Runs the test files given in this one process, each as a suite of its own.
import { describe } from 'node:test';
import { pathToFileURL } from 'node:url';

for (const file of process.argv.slice(2)) {
  await describe(file, async () => {
    await import(pathToFileURL(file).href);
  });
}
