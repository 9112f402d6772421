import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { git } from '../../../lib/system/git.ts';
import { installRoot, ownVersion } from '../../../lib/system/install.ts';
import { allText, project, read } from '../../support/project.ts';

const json = (path) => JSON.parse(read(installRoot, path));

test("the plugin has the package's version, by which Claude Code knows that there is an update", () => {
  assert.equal(json('.claude-plugin/plugin.json').version, ownVersion());
  assert.equal(json('.claude-plugin/marketplace.json').plugins[0].version, undefined);
});

test('every command that npm installs starts through Node, since Windows has no sh', () => {
  for (const path of Object.values(json('package.json').bin))
    assert.match(read(installRoot, path), /^#!\/usr\/bin\/env node\n/, path);
});

test('a checkout on Windows keeps the line ends of the scripts', async () => {
  const script = read(installRoot, 'bin/skill-lab');
  const root = project({ '.gitattributes': read(installRoot, '.gitattributes'), 'bin/skill-lab': script });
  for (const args of [['init'], ['add', '.'], ['checkout-index', '--all', '--prefix=out/']])
    assert.equal((await git(root, ['-c', 'core.autocrlf=true', ...args])).code, 0);
  assert.equal(read(root, 'out/bin/skill-lab'), script);
});

test('a skill that starts a command in the background gives it a timeout, since headless sessions stop it at ten minutes', () => {
  const paragraphs = allText(join(installRoot, 'skills')).split('\n\n');
  const starts = paragraphs.filter((text) => text.includes('`run_in_background`'));
  assert.ok(starts.length > 0);
  for (const text of starts) assert.match(text, /`timeout` of \d{7}/);
});
