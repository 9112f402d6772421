import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { readPage } from '../../../lib/validate/audit/page.ts';
import { SKILL_RULES } from '../../../lib/validate/audit/skill-rules.ts';
import { project, skillFile } from '../../support/project.ts';

function check(id, body) {
  const page = readPage(join(project({ 'SKILL.md': skillFile('a', { body }) }), 'SKILL.md'));
  return SKILL_RULES.find((rule) => rule.id === id).check({ name: 'a', page, siblings: [], house: true });
}

test('a long skill is told its size and what could load on demand, and a short one loses nothing', () => {
  const lines = (count) => 'Do it.\n'.repeat(count);
  const long = check('size', `# A\n## Steps\n${lines(300)}## Examples\n### One\n${lines(200)}## Rules\n${lines(5)}`);
  assert.equal(long.status, 'partly');
  assert.match(long.observed, /51\d lines, about 900 tokens.*on demand: "Examples" \(201 lines\)\.$/);
  assert.equal(check('size', 'word '.repeat(4100)).status, 'partly');
  assert.equal(check('size', lines(20)).status, 'n/a');
});

test('numbered steps are found in a code fence and in a checklist', () => {
  for (const body of ['```\n1. Read\n2. Write\n```', '```js\n// Step 1: read\n```', '- [ ] Step 1: read'])
    assert.match(check('steps', body).observed, /^Found numbered/, body);
  assert.equal(check('steps', '```\nx = 1\n```').status, 'missing');
});
