import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { relativePath, shellQuote } from '../../../lib/system/paths.ts';
import { launchesOf, unquotedVariable } from '../../../lib/validate/rules/command-line.ts';
import { validate } from '../../../lib/validate/validate.ts';
import { demoPlugin, project, skillFile } from '../../support/project.ts';

const hooks = (command) => ({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } });
const SEEDED = { seed: 15, numRuns: 300 };

test("an unquoted folder variable is a warning, in a plugin's hooks and in a project's settings", async () => {
  const root = project(
    demoPlugin({
      'hooks/hooks.json': hooks('${CLAUDE_PLUGIN_ROOT}/note.sh'),
      '.claude/settings.json': hooks('sh $CLAUDE_PROJECT_DIR/note.sh'),
      '.claude/settings.local.json': hooks('sh "$CLAUDE_PROJECT_DIR"/note.sh'),
      'note.sh': '#!/bin/sh\n',
    }),
  );
  const { passed, findings, checked } = await validate([root]);
  assert.deepEqual(
    findings.flatMap((each) =>
      [each, ...each.others].map(({ file, line }) => `${each.code} ${relativePath(root, file)}:${line}`),
    ),
    ['HOOK_VARIABLE_UNQUOTED hooks/hooks.json:8', 'HOOK_VARIABLE_UNQUOTED .claude/settings.json:8'],
  );
  assert.deepEqual([passed, checked.hooks], [true, 3]);
  assert.equal((await validate([join(root, '.claude/settings.json')])).warning_count, 1);
});

test("a fault in a skill's hook has its own line, and a fix that names the script's real place", async () => {
  const extra = 'hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: ./note.sh';
  const root = project(
    demoPlugin({ 'skills/greet/SKILL.md': skillFile('greet', { extra }), 'skills/greet/note.sh': '#!/bin/sh\n' }),
  );
  const [{ line, fix }] = (await validate([root])).findings;
  assert.deepEqual([line, fix], [8, 'Write "${CLAUDE_PLUGIN_ROOT}/skills/greet/note.sh".']);
});

test('a name that only other tools refuse is an error that names the profile which accepts it', async () => {
  const root = project({ 'greet/SKILL.md': skillFile('Hello') });
  const messages = async (profile) =>
    (await validate([root], { profile })).findings.map(({ message }) => message.includes('--profile claude-code'));
  assert.deepEqual([await messages('default'), await messages('claude-code')], [[true], [false]]);
});

test('a quoted path is read back whole, whatever it holds', () => {
  const name = fc.string({ unit: fc.constantFrom(...'a é;&|<>"\'\\#(\n'), maxLength: 8 });
  fc.assert(
    fc.property(name, (text) => {
      const script = `dir/${text}`;
      assert.deepEqual(launchesOf(`cat | sh ${shellQuote(script)} 2>&1`).at(-1), { script, interpreter: 'sh' });
    }),
    SEEDED,
  );
});

test('a variable is unquoted only outside quotes', () => {
  const word = fc.constantFrom('sh', '"a b"', "'it is'", '"it\'s"', '\\"', '&&', '|', '> log', 'A=$CLAUDE_PLUGIN_ROOT');
  fc.assert(
    fc.property(fc.array(word, { maxLength: 4 }), fc.constantFrom('', '"'), (before, quote) => {
      const command = [...before, `${quote}$CLAUDE_PLUGIN_ROOT${quote}/a.sh`].join(' ');
      assert.equal(unquotedVariable(command), quote ? undefined : '$CLAUDE_PLUGIN_ROOT');
    }),
    SEEDED,
  );
});
