import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { listFolder } from '../../lib/system/files.ts';
import { ROOT } from '../../scripts/harness.ts';
import { jsonSchemas } from '../../scripts/json-schemas.ts';
import { libraryTypes } from '../../scripts/library-types.ts';
import { lab } from '../support/in-process.ts';
import { script } from '../support/model.ts';
import { demoPlugin, project, read } from '../support/project.ts';

const published = Object.fromEntries(
  listFolder(join(ROOT, 'schemas')).map(({ name }) => [name, JSON.parse(read(ROOT, 'schemas', name))]),
);

/** The output fits, and still does with a field of a later release. With `key` spoilt or missing it does not. */
function assertFits(name, output, key) {
  const fits = new Ajv2020({ allowUnionTypes: true }).compile(published[`${name}.schema.json`]);
  assert.ok(fits(output), JSON.stringify(fits.errors));
  assert.ok(fits({ ...output, added_later: 1 }));
  assert.ok(!fits({ ...output, [key]: [{}] }));
  assert.ok(!fits({ ...output, [key]: undefined }));
}

test('the published schemas are current, and closed to no later field', () => {
  assert.deepEqual(published, jsonSchemas(), 'Run `npm run schemas`.');
  assert.equal(read(ROOT, 'index.d.ts'), libraryTypes(), 'Run `npm run schemas`.');
  const { 'skill-lab.schema.json': _, ...outputs } = published;
  assert.doesNotMatch(JSON.stringify(outputs), /"additionalProperties":false/);
});

test('a scorecard with a comparison, a probe, a hook test and an unmeasured case fits its schema', async () => {
  const model = script({
    agent: ({ prompt }) =>
      prompt.includes('renamed the --out flag') ? { error: { status: 400 } } : 'Tables can be exported as JSON.',
  });
  const cases = ['only-what-users-notice', 'log-level', 'force-push', 'changelog-breaking'];
  const flags = ['--runs', '1', '--trust-plugin', '--no-write-result', '--json'];
  const kit = join(ROOT, 'examples', 'release-kit');
  const { json } = await lab(['evaluate', kit, ...cases.flatMap((name) => ['--case', name]), ...flags], {
    cwd: project(),
    model,
  });
  assert.ok(json.comparison && json.routing);
  assert.deepEqual([json.totals.passed, json.totals.errors], [3, 1]);
  assertFits('scorecard', json, 'cases');
});

test('a dry run and a validation with faults fit their schemas', async () => {
  const cwd = project(
    demoPlugin({
      'skills/bare/SKILL.md': 'No frontmatter.',
      'skills/greet/evals/evals.json': { evals: [{ prompt: 'Greet me.', assertions: ['Greets'] }] },
      'tests/empty/test.md': '# Test: nothing',
    }),
  );
  const plan = (await lab(['evaluate', '--dry-run', '--json'], { cwd })).json;
  assert.ok(plan.cases.length > 0 && plan.problems.length > 0);
  assertFits('dry-run', plan, 'cases');
  const report = (await lab(['validate', '--json'], { cwd })).json;
  assert.ok(report.findings.length > 0);
  assertFits('validation', report, 'findings');
});
