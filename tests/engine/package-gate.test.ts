import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fakeLab } from '../support/fake-lab.ts';
import { demoPlugin, rubric, skillFile } from '../support/project.ts';

test('the package gate applies the rules of the host that runs the trials', async () => {
  const lab = fakeLab(
    demoPlugin({
      'skills/marked/SKILL.md': `\uFEFF${skillFile('marked')}`,
      'skills/dashes/SKILL.md': skillFile('dashes', { description: 'Before --- after' }),
      'evals/marked/test.md': rubric('/marked'),
      'evals/dashes/test.md': rubric('/dashes'),
    }),
  );
  const skippedOn = async (host) =>
    (await lab.dryRun({ host })).cases.flatMap(
      ({ skipped }) => /\w+\/SKILL\.md:\d is broken \(\w+\)/.exec(skipped?.replaceAll('\\', '/')) ?? [],
    );
  assert.deepEqual(await skippedOn('claude'), ['dashes/SKILL.md:3 is broken (FRONTMATTER_CUT)']);
  assert.deepEqual(await skippedOn('codex'), ['marked/SKILL.md:1 is broken (FILE_ENCODING)']);
});
