// The rules of `validate --host codex`, held against the pinned Codex.
import assert from 'node:assert/strict';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { relativePath } from '../../../lib/system/paths.ts';
import { loadLikeCodex } from '../../../lib/validate/codex/load.ts';
import { validate } from '../../../lib/validate/validate.ts';
import { loadedByCodex, sentByCodex } from '../../support/codex-skills.ts';
import { envFor, lab } from '../../support/lab.ts';
import { demoPlugin, project, skillFile, under } from '../../support/project.ts';
import { generated, STUDIED, UNSEEN } from '../../variants/codex.ts';

const SKILLS = '.agents/skills';
const SEED = Number(process.env.SEED ?? 1);

async function findingsIn(root) {
  const { findings } = await validate([root], { host: 'codex', suites: 'none' });
  const placeOf = ({ file, line }) => `${relativePath(join(root, SKILLS), file)}:${line}`;
  const places = (each) => [each, ...(each.others ?? [])].map((at) => `${each.severity} ${each.code} ${placeOf(at)}`);
  return findings.flatMap(places).sort();
}

for (const [name, texts] of Object.entries({ studied: STUDIED, later: UNSEEN, generated: generated(SEED, 1000) })) {
  test(`of ${texts.length} ${name} files, the same are dropped, and the rest get the same name and description`, async (t) => {
    const fileOf = (index) => `${SKILLS}/s${index}/SKILL.md`;
    const root = project(Object.fromEntries(texts.map((text, index) => [fileOf(index), text])));
    const { skills, errors } = await loadedByCodex(t, root);
    assert.equal(skills.length + errors.length, texts.length);
    assert.ok(skills.length > texts.length / 4 && errors.length > texts.length / 4);
    const outcomeOf = (skill) => (skill?.description ? `${skill.name}: ${skill.description}` : 'dropped');
    const differences = texts.flatMap((text, index) => {
      const file = join(root, fileOf(index));
      const [ours, theirs] = [loadLikeCodex(file), skills.find(({ path }) => path === file)].map(outcomeOf);
      return ours === theirs ? [] : JSON.stringify({ text, ours, theirs });
    });
    assert.deepEqual(differences, []);
  });
}

test('a skill gets an error where Codex does not find it, and none where only Claude Code would not', async (t) => {
  const root = project({
    '.claude/skills/unshared/SKILL.md': skillFile('unshared'),
    '.codex/skills/own/SKILL.md': skillFile('own', { extra: 'model: haiku' }),
    'kept/folder/SKILL.md': skillFile('folder'),
    ...under(SKILLS, {
      'group/nested/SKILL.md': skillFile('nested'),
      'group/faulty/SKILL.md': `\uFEFF${skillFile('faulty')}`,
      'lower/skill.md': skillFile('lower'),
      '.dotted/SKILL.md': skillFile('dotted'),
      'single.md': skillFile('single'),
      'dashes/SKILL.md': skillFile('dashes', { description: 'Before --- after' }),
      'Other_Folder/SKILL.md': skillFile('Own_Name'),
      'file/text.txt': skillFile('file'),
    }),
  });
  symlinkSync(join(root, 'kept/folder'), join(root, SKILLS, 'folder'));
  symlinkSync('text.txt', join(root, SKILLS, 'file/SKILL.md'));
  const { skills } = await loadedByCodex(t, root);
  assert.deepEqual(skills.map(({ name }) => name).sort(), ['Own_Name', 'dashes', 'folder', 'nested', 'own']);
  assert.deepEqual(await findingsIn(root), [
    'error FILE_ENCODING group/faulty/SKILL.md:1',
    'error MISSING_SKILL_MD lower/skill.md:1',
    'error SKILL_NOT_LOADED .dotted/SKILL.md:1',
    'error SKILL_NOT_LOADED file/SKILL.md:1',
    'error SKILL_NOT_LOADED single.md:1',
    'warning KEY_IGNORED ../../.codex/skills/own/SKILL.md:4',
    'warning SKILL_NOT_LOADED ../../.claude/skills/unshared/SKILL.md:1',
  ]);
});

test('what is said to be cut or ignored is so in the request that Codex sends', async (t) => {
  const BODY = 'Do $ARGUMENTS.\nRun ${CLAUDE_SKILL_DIR}.\nKeep ${CLAUDE_PLUGIN_DATA}.\nToday: !`echo now`';
  const hidden = (name, settings) => ({
    [`${name}/SKILL.md`]: skillFile(name, { extra: 'disable-model-invocation: true' }),
    ...(settings ? { [`${name}/agents/openai.yaml`]: settings } : {}),
  });
  const policy = (value) => `policy:\n  allow_implicit_invocation: ${value}\n`;
  const root = project(
    under(SKILLS, {
      'body/SKILL.md': skillFile('body', { body: BODY }),
      'keys/SKILL.md': skillFile('keys', { extra: 'when_to_use: WHEN\nmodel: haiku\ncontext: fork' }),
      'long/SKILL.md': skillFile('long', { description: `${'🧹'.repeat(1024)}END` }),
      'fits/SKILL.md': skillFile('fits', { description: `${'é'.repeat(1021)}END` }),
      'comment/SKILL.md': skillFile('comment', { description: 'Fixes #12 too' }),
      'rule/SKILL.md': skillFile('rule', { description: '|\n  Above\n  ---\n  Below' }),
      'spaced/SKILL.md': skillFile('My Skill'),
      'dotted/SKILL.md': skillFile('a.b'),
      'accent/SKILL.md': skillFile('café'),
      'signs/SKILL.md': skillFile('A_b:c-1'),
      'twin-a/SKILL.md': skillFile('twin'),
      'twin-b/SKILL.md': skillFile('twin'),
      ...hidden('bare'),
      ...hidden('unlisted', `${policy('False')}other: 1\n`.replaceAll('\n', '\r\n')),
      ...hidden('marked', `\uFEFF${policy('false')}other: 1\n`),
      ...hidden('no', policy('no')),
      ...hidden('colon', `${policy('false')}interface:\n  short_description: Use: it\n`),
      ...hidden('shape', `${policy('false')}dependencies:\n  tools: [db]\n`),
      ...hidden('elsewhere', 'policy:\n  products: [chatgpt]\n'),
    }),
  );
  const { model, text } = await sentByCodex(t, root, '$body $keys $My Skill $a.b $café $A_b:c-1 $twin $unlisted');
  const listed = Object.fromEntries(
    [...text.matchAll(/^- .+?: (.*) \(file: .*\/(.+)\/SKILL\.md\)$/gm)].map(([, shown, folder]) => [folder, shown]),
  );
  const invoked = [...text.matchAll(/<skill>\s*<name>(.+)<\/name>/g)].map(([, name]) => name);
  assert.deepEqual(invoked.sort(), ['A_b:c-1', 'body', 'keys', 'unlisted']);
  assert.ok(text.includes(BODY) && model !== 'haiku');
  assert.deepEqual([listed.keys, listed.comment, listed.rule], ['Use when asked to keys.', 'Fixes', 'Above']);
  assert.deepEqual([listed.long.endsWith('END'), listed.fits.endsWith('END')], [false, true]);
  assert.deepEqual(
    ['bare', 'unlisted', 'marked', 'no', 'colon', 'shape', 'elsewhere'].filter((name) => listed[name]),
    ['bare', 'marked', 'no', 'colon', 'shape'],
  );
  assert.deepEqual(
    await findingsIn(root),
    [
      'error NAME_COLLISION twin-b/SKILL.md:2',
      ...[6, 7, 8, 9].map((line) => `warning TEXT_NOT_REPLACED body/SKILL.md:${line}`),
      ...['keys', 'bare', 'marked', 'no', 'colon', 'shape'].map((name) => `warning KEY_IGNORED ${name}/SKILL.md:4`),
      ...['long', 'comment'].map((name) => `warning DESCRIPTION_CUT ${name}/SKILL.md:3`),
      'warning FRONTMATTER_CUT rule/SKILL.md:5',
      ...['spaced', 'dotted', 'accent'].map((name) => `warning NAME_INVALID ${name}/SKILL.md:2`),
      'warning SETTINGS_IGNORED marked/agents/openai.yaml:1',
      'warning SETTINGS_IGNORED no/agents/openai.yaml:2',
      'warning SETTINGS_IGNORED colon/agents/openai.yaml:4',
      'warning SETTINGS_IGNORED shape/agents/openai.yaml:4',
      'error SKILL_NOT_LOADED elsewhere/agents/openai.yaml:2',
    ].sort(),
  );
});

test('a frontmatter too long to check is an error, and is not said to be dropped', () => {
  const root = project({ 'SKILL.md': skillFile('a', { description: `"${'a'.repeat(9e6)}` }) });
  const { impact, message } = loadLikeCodex(join(root, 'SKILL.md'));
  assert.deepEqual([impact, /too long to check\.$/.test(message)], ['portability', true]);
});

test('the command names the file, line, cause and fix, and starts no Codex', async () => {
  const cwd = project(
    demoPlugin(
      {
        'skills/tabs/SKILL.md': skillFile('tabs', { extra: 'tags:\n\t- a' }),
        'agents/checker.md': 'No frontmatter.',
        'commands/wave.md': 'Wave.',
        'hooks/hooks.json': { hooks: { Stopp: [{ hooks: [{ type: 'command', command: './missing.sh' }] }] } },
        'bin/codex': '#!/bin/sh\n: >"$0.started"\n',
      },
      { author: 'not an object' },
    ),
  );
  const PATH = `${join(cwd, 'bin')}:${envFor(cwd).PATH}`;
  const { code, text } = await lab(['validate', '--host', 'codex'], { cwd, env: { PATH } });
  assert.deepEqual([code, existsSync(join(cwd, 'bin/codex.started'))], [1, false]);
  assert.match(
    text,
    /skills\/tabs\/SKILL\.md:5 FRONTMATTER_INVALID .* tab\. Codex drops the skill\. Indent with spaces\./,
  );
  assert.match(text, /Codex is given only skills, and not demo's 1 agent, 1 hook, and 1 command\./);
  assert.match(text, /FAIL: 1 error \(1 broken in Codex\), 1 warning\./);
});
