import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { projectIn } from '../../../lib/hosts/claude/project.ts';
import { describeReason } from '../../../lib/model/reason.ts';
import { project, skillFile, under, write } from '../../support/project.ts';

const ARM = { plugin: null, others: [] };
const settings = (value) => ({ 'CLAUDE.md': 'Be brief.', '.claude/settings.json': value });

test('a setting that is not known to be harmless keeps the project from loading, and is named', () => {
  for (const key of ['env', 'sandbox', 'apiKeyHelper', 'enabledPlugins', 'disableAllHooks', 'fromALaterRelease']) {
    const { loads, fault } = projectIn(project(settings({ [key]: {} })), ARM, false);
    assert.deepEqual([loads, fault.keys], [false, [key]]);
  }
});

test('grants keep it from loading only where Claude Code might obey them', () => {
  const cwd = project(settings({ permissions: { allow: ['WebFetch'], deny: ['Read(.env)'] } }));
  const { loads, deny } = projectIn(cwd, ARM, false);
  assert.deepEqual([loads, deny, projectIn(cwd, ARM, true).loads], [true, ['Read(.env)'], false]);
});

test('settings with nothing else to load are only a file', () => {
  const { loads, fault } = projectIn(project({ '.claude/settings.json': { env: { A: '1' } } }), ARM, false);
  assert.deepEqual([loads, fault], [false, undefined]);
});

test("a parent's skills keep it from loading, unless a repository's root lies between", () => {
  const parent = project({ '.claude/skills/a/SKILL.md': skillFile('a'), ...under('work', settings({})) });
  const cwd = join(parent, 'work');
  assert.match(describeReason(projectIn(cwd, ARM, false).fault), /skills would load with them/);
  assert.equal(projectIn(write(cwd, { '.git/HEAD': '' }), ARM, false).loads, true);
});

test('a skill that the trial writes stops later ones only if it would run something', () => {
  const cwd = project(settings({}));
  const { loadsNewCode } = projectIn(cwd, ARM, false);
  write(cwd, { '.claude/skills/a/SKILL.md': skillFile('a') });
  assert.equal(loadsNewCode('Skill', { skill: 'a' }), false);
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  write(cwd, { 'src/.claude/skills/b/SKILL.md': skillFile('b', { extra: `hooks: ${JSON.stringify(hooks)}` }) });
  assert.deepEqual([loadsNewCode('Skill', { skill: 'b' }), loadsNewCode('Read', {})], [true, false]);
});
