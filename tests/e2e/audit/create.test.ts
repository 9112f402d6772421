import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { project } from '../../support/project.ts';

const DESCRIPTION = '"Tidies" a CSV: rows # and columns --- fast. Use when an export is messy.';
const create = (cwd, kind, name, ...flags) =>
  lab(['create', kind, name, '--description', DESCRIPTION, '--json', ...flags], { cwd });

test("a new agent's test runs as that agent", async (t) => {
  const cwd = project();
  const { target } = (await create(cwd, 'agent', 'row-counter', '--prompt', 'Count:\n## Rows\na', '--expect', 'Says 1'))
    .json;
  const model = await scriptedModel(t, { agent: () => '1 row.' });
  assert.equal((await evaluate(cwd, model, [target])).cases['first-task'].verdict, 'PASS');
  assert.match(model.agentRequests[0].text, /You are the row counter/);
  assert.match(model.agentRequests[0].prompt, /Count:\n### Rows\na/);
});
