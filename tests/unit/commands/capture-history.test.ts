import assert from 'node:assert/strict';
import { existsSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { capture } from '../../../lib/commands/capture/capture.ts';
import { pastConversation } from '../../../lib/runs/hosts.ts';
import { loadSuites } from '../../../lib/suite/load.ts';
import { git } from '../../../lib/system/git.ts';
import { Targets } from '../../../lib/target/locate.ts';
import { MadeHistory } from '../../../scripts/made-history.ts';
import { demoPlugin, project, read, temporaryFolder, write } from '../../support/project.ts';

function setUp(files = {}) {
  const [cwd, home] = [project(demoPlugin(files)), temporaryFolder()];
  const caller = { cwd, env: { HOME: home } };
  const captured = (more) => capture(pastConversation('latest', caller), { name: 'case', ...more }, caller);
  return { cwd, home, caller, captured, talk: new MadeHistory(home, cwd).say('Look') };
}
const paths = ({ files }) => files.map(({ path }) => path);

test("`latest` is a person's conversation before a script's later call, unless that is the one going on", () => {
  const { cwd, home, caller, talk } = setUp();
  const call = new MadeHistory(home, cwd, 'sdk-cli').say('Summarise the diff');
  utimesSync(talk.file, 1000, 1000);
  assert.equal(pastConversation('latest', caller).id, talk.id);
  assert.equal(pastConversation('latest', { cwd, env: { HOME: home, CLAUDE_CODE_SESSION_ID: call.id } }).id, call.id);
  assert.equal(pastConversation(call.id.slice(0, 8), { ...caller, cwd: home }).id, call.id);
});

test('the files that a command showed are taken, and no others', async () => {
  for (const [command, output, wanted] of [
    ['grep -rn x .', './data/a b.csv:1:x\n./data/c.csv-2-y', ['data/a b.csv', 'data/c.csv']],
    ['ls -l data', 'total 1\n-rw-r--r--  1 sam  staff  2 Jan  2 11:10 a b.csv', ['data/a b.csv']],
    ['cat data/*.csv', 'x\nx', ['data/a b.csv', 'data/c.csv']],
    ['git diff', '--- a/data/c.csv\n+++ b/data/c.csv', ['data/c.csv']],
    ['git status --short', ' M notes.md', ['notes.md']],
    ['echo $((2 * 3))', '6', []],
    ['find .', './node_modules/x.js\n./skills/greet/SKILL.md\n./.env\n../outside.txt\n\0', []],
  ]) {
    const names = [
      'data/a b.csv',
      'data/c.csv',
      'data/deep/d.csv',
      'notes.md',
      'node_modules/x.js',
      '.env',
      '../outside.txt',
    ];
    const { talk, captured } = setUp(Object.fromEntries(names.map((name) => [name, 'x\n'])));
    talk.call('Bash', { command }, output);
    assert.deepEqual(paths(await captured()), wanted, command);
  }
});

test('a listing of everything gives 100 files, and crowds out none that a search found', async () => {
  const names = Array.from({ length: 120 }, (_, index) => `data/${index + 100}.txt`);
  const { talk, captured } = setUp(Object.fromEntries(names.map((name) => [name, 'x'])));
  talk.call('Glob', { pattern: '**/*' }, names.join('\n')).call('Grep', { pattern: 'x' }, 'Found 1 file\ndata/219.txt');
  const result = await captured();
  assert.deepEqual(paths(result), [...names.slice(0, 99), 'data/219.txt']);
  assert.match(JSON.stringify(result.left_out), /data\/199\.txt.*19 more/);
});

test('--include adds what git ignores or has changed since, but no secret and no result', async () => {
  const { cwd, talk, captured } = setUp({
    '.gitignore': 'data/\n',
    'data/a.csv': 'a',
    'data/id_rsa': 'k',
    'data/made.csv': 'm',
  });
  await git(cwd, ['init', '--quiet']);
  talk.call('Write', { file_path: join(cwd, 'data/made.csv') }, 'File created successfully');
  write(cwd, { 'data/later.csv': 'l' });
  utimesSync(join(cwd, 'data/later.csv'), 4e9, 4e9);
  for (const glob of ['data/*', 'data']) {
    const { files, left_out } = await captured({ include: [glob] });
    assert.deepEqual(
      files.map(({ path, note }) => [path, Boolean(note)]),
      [
        ['data/a.csv', false],
        ['data/later.csv', true],
      ],
    );
    assert.deepEqual(paths({ files: left_out }), ['data/id_rsa']);
  }
  await assert.rejects(captured({ include: ['*.nope'] }), ({ problems }) => problems[0].code === 'FILE_MISSING');
});

test('a picture that is gone comes from its line in the history, and only --expect writes', async () => {
  const { cwd, talk, captured } = setUp();
  const picture = Buffer.alloc(600_000, 0xfe);
  talk.look(join(cwd, '../other.png'), 'A'.repeat(900_000)).look(join(cwd, 'shot.png'), picture.toString('base64'));
  assert.equal((await captured()).written, false);
  const { dir } = await captured({ expect: ['Right.'] });
  assert.ok(readFileSync(join(dir, 'files/shot.png')).equals(picture));
});

test('siblings are held out, load the skill as the case does, and are refused as twins before anything is written', async () => {
  const { cwd, home, captured } = setUp({
    'guests.csv': 'Sam,Captain\n',
    'CLAUDE.md': 'Be brief.\n',
    'evals/greet-taken/notes.txt': '',
  });
  const instructions = {
    type: 'instructions',
    files: [{ path: join(cwd, 'CLAUDE.md'), type: 'Project', content: 'Be brief.' }],
  };
  const command =
    '<command-message>demo:greet</command-message><command-name>/demo:greet</command-name><command-args>guests.csv</command-args>';
  const talk = new MadeHistory(home, cwd).say(command).record('user', [], { attachment: instructions });
  utimesSync(talk.record('assistant', [], { requestedModel: 'claude-haiku-4-5' }).file, 4e9, 4e9);
  const draft = (name, text) => ({
    name,
    prompt: 'Welcome them',
    files: { 'list.csv': text },
    expect: ['Uses the title.'],
  });
  const withSiblings = (...cases) => {
    write(home, { 'drafts.json': { cases } });
    return captured({ expect: ['Right.'], siblings: join(home, 'drafts.json') });
  };
  const [cook, mate] = [draft('cook', 'Ann,Cook'), { ...draft('mate', 'Bo,Mate'), file: 'card.txt' }];
  for (const [code, ...cases] of [
    ['DRAFT_IS_TWIN', draft('again', 'sam,captain')],
    ['DRAFT_IS_TWIN', cook, draft('again', 'Ann,Cook\n')],
    ['DRAFT_COPIES_SKILL', { ...cook, prompt: 'Begin the greeting with "Ahoy".' }],
    ['CASE_EXISTS', cook, draft('taken', 'Cy,Pilot')],
  ])
    await assert.rejects(withSiblings(...cases), ({ problems }) => problems[0].code === code);
  assert.ok(!existsSync(join(cwd, 'evals/case')));

  const { dir, siblings, allow_tools } = await withSiblings(cook, mate);
  assert.deepEqual([allow_tools, read(siblings[0], 'files/CLAUDE.md')], [['Write', 'Edit'], 'Be brief.\n']);
  const { cases } = loadSuites([dir, ...siblings], new Targets());
  assert.deepEqual(
    cases.map(({ name, split, tags, action, settings }) => [
      name,
      split,
      tags.includes('model-written'),
      action.prompt,
      settings.model,
    ]),
    [
      ['case', null, false, '/demo:greet guests.csv', 'claude-haiku-4-5'],
      ['greet-cook', 'held-out', true, '/demo:greet Welcome them', 'claude-haiku-4-5'],
      ['greet-mate', 'held-out', true, '/demo:greet Welcome them', 'claude-haiku-4-5'],
    ],
  );
});
