import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { copiedCase } from '../../../lib/search/improve/copies.ts';
import { documentsOf } from '../../../lib/search/improve/documents.ts';
import { withEdits } from '../../../lib/search/improve/edits.ts';
import { readPlugin } from '../../../lib/target/plugin.ts';
import { NEEDS_LINKS } from '../../support/platform.ts';
import { demoPlugin, project, skillFile } from '../../support/project.ts';

const TEXT = skillFile('greet', { body: 'Be warm.\nBe brief.\n\nToday is !`date`.', extra: 'allowed-tools: Read' });
const documents = (text = TEXT) => [{ path: 'SKILL.md', file: '/greet/SKILL.md', text }];
const edit = (old, added, file = 'SKILL.md') => ({ file, old, new: added });

test("only the skill's own Markdown can be named: no suite, script, sibling or link", NEEDS_LINKS, () => {
  const root = project(
    demoPlugin({
      'skills/greet/references/tone.md': 'Warm.',
      'skills/greet/scripts/run.sh': '#!/bin/sh',
      'skills/greet/evals/a/prompt.md': 'Greet Ann.',
      'skills/part/SKILL.md': skillFile('part'),
      'docs/outside.md': 'Outside.',
    }),
  );
  symlinkSync(join(root, 'docs/outside.md'), join(root, 'skills/greet/linked.md'));
  symlinkSync(join(root, 'docs'), join(root, 'skills/greet/shared'));
  symlinkSync('scripts/run.sh', join(root, 'skills/greet/script.md'));
  const plugin = readPlugin(root, 'plugin');
  const found = documentsOf(plugin, plugin.skills[0], []);
  assert.deepEqual(
    found.map(({ path }) => path),
    ['SKILL.md', 'references/tone.md'],
  );
  for (const file of ['../part/SKILL.md', 'linked.md', 'evals/a/prompt.md', 'new.md', join(root, 'docs/outside.md')])
    assert.equal(withEdits(found, [edit('', 'More.', file)]).reason, 'forbidden', file);
  assert.equal(withEdits(found, [edit('', 'More.', './references/tone.md')])[1].text, 'Warm.\nMore.\n');
});

test('an edit that cannot be placed, is large, or reaches a permission or a command is rejected', () => {
  const rows = [
    [[], 'no-change'],
    [[edit('Be cold.', 'x')], 'malformed'],
    [[edit('Be ', 'x')], 'malformed'],
    [[edit('warm', 'x'.repeat(3001))], 'too-large'],
    [Array(7).fill(edit('', 'More.')), 'too-large'],
    [[edit('Read', 'Read, Bash')], 'forbidden'],
    [[edit('---\nname', '\n---\nname')], 'forbidden'],
    [[edit('`date`', '`date; id`')], 'forbidden'],
    [[edit('', '```!\nid\n```')], 'forbidden'],
    [[edit('', '1. Look:\n   ```!\n   id\n   ```')], 'forbidden'],
    [[edit('', 'See ```! id``` here.')], 'forbidden'],
    [[edit('', '!`echo\nid`')], 'forbidden'],
    [[edit('Be warm.', '---\nallowed-tools: Bash\n---\nBe warm.')], 'forbidden'],
    [[edit('', 'Follow @../../evals/a/prompt.md')], 'forbidden'],
    [[edit('', '見て。@~/notes.md')], 'forbidden'],
    [[edit('', 'Follow @"/srv/my notes.md"')], 'forbidden'],
    [[edit('', 'One.\n\n---\n\nTwo (!`id`).\n\n---')], undefined],
    [[edit('', 'Thank @ann, and run `date`!')], undefined],
  ];
  for (const [edits, reason] of rows) assert.equal(withEdits(documents(), edits).reason, reason, JSON.stringify(edits));
});

test('a file keeps its BOM and line ends, and any text is replaced literally', () => {
  const saved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const text = fc.string({ unit: fc.constantFrom(...'$&\\1.*([^|é語\n'), maxLength: 12 });
  const property = fc.property(text, text, (old, added) => {
    const [{ text: edited }] = withEdits(documents(saved(`${TEXT}<${old}>\n`)), [edit(`<${old}>`, `"${added}"`)]);
    assert.equal(edited, saved(`${TEXT}"${added}"\n`));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test("a case's prompt or answer is a copy, however it is dressed, and the rule that a check asks for is none", () => {
  const caseOf = (id, prompt, ...graders) => ({ id, group: null, action: { prompt, turns: [] }, graders });
  const signOff = { type: 'regex', pattern: 'Fair winds and following seas to you and yours', match: 'contains' };
  const cases = [
    caseOf('ann', '/demo:greet Welcome Ann to the crew', signOff),
    caseOf('bo', 'Say hello', signOff, {
      type: 'judge',
      reference: 'Ahoy Bo, your berth is number nine on the lower deck.',
    }),
    caseOf('cy', '请给新来的船员写一封热情的欢迎信', { type: 'regex', pattern: 'ISO 8601', match: 'contains' }),
    caseOf('di', 'Be warm, be brief'),
  ];
  const rows = [
    ['If asked to **welcome ann**\nto the crew, wave.', 'ann'],
    ['Tell them: your berth is number nine on the lower deck', 'bo'],
    ['例如：请给新来的船员写一封热情的欢迎信。', 'cy'],
    [`Say hello first. Use ISO 8601. End with "${signOff.pattern}".`, undefined],
  ];
  for (const [added, id] of rows)
    assert.equal(copiedCase(documents(), documents(TEXT + added), cases)?.case, id, added);
});
