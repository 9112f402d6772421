import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { NEEDS_LINKS } from '../../support/platform.ts';
import { demoPlugin, project, skillFile, under } from '../../support/project.ts';
import { loadAt, stagedPaths } from '../../support/suites.ts';

const BODY = 'Begin the greeting with "Ahoy".';
const NOTES = 'Sailors answer only to their rank.';
const suite = [{ prompt: 'Greet Sam', assertions: ['Greets Sam'], fixture: 'repo clone' }];

function cloned(files, links = {}, at = '.') {
  const root = project({ '.git/HEAD': '', 'README.md': 'Read me', ...files });
  for (const [path, to] of Object.entries(links)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    symlinkSync(join(root, to), join(root, path));
  }
  return stagedPaths(loadAt(root, at).cases[0]);
}

test('a clone holds no part of the plugin, and no link to one or copy of one', NEEDS_LINKS, () => {
  const files = demoPlugin({
    'evals/evals.json': suite,
    'skills/greet/references/ranks.md': NOTES,
    'skills/greet/LICENSE.md': 'Anyone may use this as they like.',
    'LICENSE.md': 'Anyone may use this as they like.',
    'agents/host.md': skillFile('host', { body: 'Follow $CLAUDE_PLUGIN_ROOT/shared/tone.md.' }),
    'shared/tone.md': 'Be brisk.',
    'commands/wave.md': 'Wave.',
    'hooks/hooks.json': {
      hooks: { Stop: [{ hooks: [{ type: 'command', command: '"$CLAUDE_PLUGIN_ROOT"/hint.sh' }] }] },
    },
    'hint.sh': 'echo Ahoy',
    'dist/old-name/SKILL.md': skillFile('greet', { body: 'An earlier wording.' }),
    'dist/old-name/notes.txt': 'More of it.',
    'dist/greet.skill': 'PK',
    '.cursor/rules/greet.mdc': `---\nalwaysApply: true\n---\r\n${BODY.replace(' with', '\r\nwith')}`,
    'docs/ranks.md': `# Ranks\n\n${NOTES}`,
    'vendor/other/SKILL.md': skillFile('other'),
  });
  const links = { 'linked/all': 'skills', 'linked/one.md': 'skills/greet/SKILL.md' };
  assert.deepEqual(cloned(files, links), [
    '.claude-plugin/plugin.json',
    'LICENSE.md',
    'README.md',
    'vendor/other/SKILL.md',
  ]);
});

test('a plugin in a folder of its own is left out whole', () => {
  const plugin = under('plugins/demo', demoPlugin({ 'evals/evals.json': suite, 'README.md': 'Say Ahoy.' }));
  assert.deepEqual(cloned({ ...plugin, 'src/a.js': '' }, {}, 'plugins/demo'), ['README.md', 'src/a.js']);
});

test('of a repository that is one skill, the rest is kept', () => {
  const files = {
    'SKILL.md': skillFile('greet', { body: 'See [the forms](forms.md).' }),
    'forms.md': 'Ahoy',
    'references/ranks.md': NOTES,
    'evals/evals.json': suite,
    'src/a.js': '',
  };
  assert.deepEqual(cloned(files), ['README.md', 'src/a.js']);
});

test("a clone follows git's rules for ignoring, and holds no private file", () => {
  const files = demoPlugin({
    'evals/evals.json': suite,
    '.git/info/exclude': 'mine\n',
    '.gitignore': '\uFEFF*.log\r\n\\#draft\r\nout/**\r\nCaps\r\n',
    'src/.gitignore': '!keep.log\n',
    ...Object.fromEntries(
      ['mine', '#draft', 'out/a', 'caps', 'src/keep.log', 'src/a.log', '.env.production', '.npmrc', 'a.pem'].map(
        (path) => [path, ''],
      ),
    ),
  });
  const kept = ['.claude-plugin/plugin.json', '.gitignore', 'README.md', 'caps', 'src/.gitignore', 'src/keep.log'];
  assert.deepEqual(cloned(files), kept);
});
