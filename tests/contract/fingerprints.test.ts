// tests/stores/v1-paid holds a project with a case of each format, and the fingerprints that release 0.1.0 gave them.
// Never make them again: `compare` pairs the cases of two runs by these, so a change would cut off every stored run.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ROOT } from '../../scripts/harness.ts';
import { evaluate } from '../support/in-process.ts';
import { script } from '../support/model.ts';
import { project, read } from '../support/project.ts';

const fixture = (name) => JSON.parse(read(ROOT, 'tests/stores/v1-paid', name));

for (const { flags, fingerprints } of fixture('keys.json')) {
  test(`each format keeps its fingerprints, with the flags [${flags.join(' ')}]`, async () => {
    const args = ['--runs', '1', '--trust-plugin', '--no-write-result', '--regrade', ...flags];
    const { card } = await evaluate(project(fixture('project.json')), script(), args);
    assert.deepEqual(Object.fromEntries(card.cases.map((each) => [each.id, each.fingerprint])), fingerprints);
  });
}
