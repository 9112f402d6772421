import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadSuites } from '../../../lib/suite/load.ts';
import { Targets } from '../../../lib/target/locate.ts';
import { demoPlugin, project, rubric, skillFile, under } from '../../support/project.ts';

test("a test in a folder named after an agent's file runs as that agent", () => {
  const root = project({
    ...under('plugins/product/demo', demoPlugin({ 'agents/designer.md': skillFile('ui-designer') })),
    'examples/product/demo/agents/designer/wizard/test.md': rubric('Design a wizard.'),
    'examples/product/demo/agents/painter/wall/test.md': rubric('Paint a wall.'),
  });
  const { cases, problems } = loadSuites([root], new Targets());
  assert.deepEqual(
    cases.map(({ subject, action }) => [subject.name, action.agent]),
    [['ui-designer', 'ui-designer']],
  );
  assert.deepEqual(
    problems.map(({ code }) => code),
    ['AGENT_UNKNOWN'],
  );
  assert.equal(loadSuites([join(root, 'plugins/product/demo/agents/designer.md')], new Targets()).cases.length, 1);
});
