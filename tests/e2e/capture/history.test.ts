import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { parse } from 'yaml';
import { capture } from '../../../lib/commands/capture/capture.ts';
import { pastConversation } from '../../../lib/runs/hosts.ts';
import { walkFiles } from '../../../lib/system/files.ts';
import { git } from '../../../lib/system/git.ts';
import { converse } from '../../support/history.ts';
import { envFor, lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { allText, demoPlugin, project, read, under, write } from '../../support/project.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const rows = (count) => Array.from({ length: count }, (_, index) => `row ${index} of a long file\n`).join('');
const INPUTS = {
  'edited.txt': 'one\ntwo\n',
  'windows.txt': '\uFEFFx\r\ny\r\n',
  'big.txt': rows(6000),
  'part.txt': rows(9),
  'replaced.txt': 'old\n',
  'deleted later.txt': 'gone\n',
  'mentioned.txt': 'at\n',
  'data/by subagent.txt': 'sub\n',
  'data/shell.csv': 'a,b\n',
  'notes/by grep.txt': 'needle\n',
  'notes/by search.txt': 'thread\n',
  'notes/by name.ini': 'name\n',
  'CLAUDE.md': 'Be brief. See @style/words.md\n',
  'style/words.md': 'Plain words.\n',
  'data/CLAUDE.md': 'Data is in rows.\n',
  'dot.png': Buffer.from(PNG, 'base64'),
};
const cwd = project({
  ...under(
    'kit',
    demoPlugin({
      'skills/greet/style.md': 'Be warm.',
      'skills/apart/SKILL.md': '---\nname: apart\ndescription: Works alone.\ncontext: fork\n---\nSUBTASK\n',
      'agents/host.md': '---\nname: host\ndescription: Hosts.\nskills: [greet]\n---\nWelcome them.\n',
    }),
  ),
  'notes/unseen.txt': 'hay\n',
  ...INPUTS,
  'config.yml': `host: db\ntoken: ${TOKEN}\n`,
  '.env': 'A=private-value\n',
  '.gitignore': '*.log\n',
  'debug.log': 'ignored-value\n',
  'CLAUDE.local.md': 'private-value\n',
  '../outside.txt': 'outside-value\n',
});
const caller = { cwd, env: envFor(cwd) };
const captured = (name, more = {}, given = 'latest') =>
  capture(pastConversation(given, caller), { name, expect: ['It is right.'], ...more }, caller);
let session = null;

before(async () => {
  await git(cwd, ['init', '--quiet']);
  symlinkSync('../outside.txt', join(cwd, 'link.txt'));
  const call = (tool, path, more) => ({ tool, input: { file_path: join(cwd, path), ...more } });
  const edit = (path, old_string, new_string) => call('Edit', path, { old_string, new_string });
  const whole = [
    'edited.txt',
    'windows.txt',
    'replaced.txt',
    'deleted later.txt',
    'dot.png',
    'config.yml',
    'absent.txt',
  ];
  const barred = ['.env', 'debug.log', 'link.txt', '../outside.txt', 'kit/skills/greet/style.md'];
  const options = ['Formal', 'Casual'].map((label) => ({ label, description: label }));
  const replies = [
    { calls: [...whole, ...barred].map((path) => call('Read', path)) },
    { calls: ['big.txt', 'part.txt'].map((path) => call('Read', path, { offset: 3, limit: 2 })) },
    {
      calls: [
        edit('edited.txt', 'two', '2'),
        edit('windows.txt', 'y', 'z'),
        edit('big.txt', 'row 3 of', 'ROW THREE of'),
        call('Write', 'replaced.txt', { content: 'new\n' }),
        call('Write', 'made.txt', { content: 'output\n' }),
        { tool: 'Bash', input: { command: 'cat data/shell.csv > copy.csv' } },
        { tool: 'Bash', input: { command: 'grep -rn needle notes' } },
        { tool: 'Grep', input: { pattern: 'thread', path: 'notes' } },
        { tool: 'Glob', input: { pattern: '**/*.ini' } },
      ],
    },
    { calls: ['edited.txt', 'made.txt', 'copy.csv'].map((path) => call('Read', path)) },
    {
      tool: 'AskUserQuestion',
      input: { questions: [{ question: 'Which tone: this one?', header: 'Tone', multiSelect: false, options }] },
    },
    {
      tool: 'Agent',
      input: { description: 'Look', prompt: 'SUBTASK', subagent_type: 'general-purpose', run_in_background: false },
    },
  ];
  const model = await scriptedModel(
    { after },
    {
      agent: ({ prompt, step }) =>
        prompt.startsWith('SUBTASK')
          ? step
            ? 'Seen.'
            : call('Read', 'data/by subagent.txt')
          : (replies.shift() ?? 'Done.'),
    },
  );
  const args = ['--plugin-dir', join(cwd, 'kit'), '--allowedTools=Grep,Glob'];
  const picture = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } };
  const messages = [
    '/demo:greet Sam <b> & #1: see @mentioned.txt',
    [{ type: 'text', text: `Like this, with ${TOKEN}` }, picture],
    '/compact',
    `Now shorten ${cwd}/edited.txt`,
    'A turn that is rewound',
  ];
  session = await converse(messages, { cwd, model, args });
  const records = read(pastConversation(session.id, caller).file).trim().split('\n').map(JSON.parse);
  const rewound = records.find(({ message }) => message?.content === messages.at(-1));
  const at = records.slice(0, records.indexOf(rewound)).findLast(({ type }) => type === 'assistant').uuid;
  await converse(['Thanks'], { cwd, model, args: [...args, '--resume', session.id, '--resume-session-at', at] });
  rmSync(join(cwd, 'deleted later.txt'));
  write(cwd, {
    'copy.csv': 'changed later\n',
    'data/by subagent.txt': 'changed later\n',
    'mentioned.txt': 'changed later\n',
  });
});

test("a real conversation gives the user's side, and the files as they then were", async () => {
  const result = await captured('whole');
  assert.equal(result.dir, join(cwd, 'kit/evals/whole'));
  assert.match(read(result.dir, 'prompt.md'), /---\n\n\/demo:greet Sam <b> & #1: see @mentioned.txt\n$/);
  assert.deepEqual(parse(read(result.dir, 'case.yaml')).skill_lab, {
    files: 'files',
    answers: { Tone: 'Formal', 'Which tone: this one?': 'Formal' },
    turns: ['Like this, with [redacted]', 'Now shorten ./edited.txt', 'Thanks'],
  });
  const wanted = { ...INPUTS, 'config.yml': 'host: db\ntoken: [redacted]\n' };
  const copies = walkFiles(join(result.dir, 'files'));
  assert.deepEqual(copies.map(({ relative }) => relative).sort(), Object.keys(wanted).sort());
  for (const { path, relative } of copies)
    assert.ok(readFileSync(path).equals(Buffer.from(wanted[relative])), relative);
  assert.deepEqual(
    Object.fromEntries(result.left_out.map(({ path, reason }) => [path, reason.split(' ', 4).join(' ')])),
    {
      '.env': 'files of this name',
      'copy.csv': 'a command made or',
      'debug.log': 'git ignores it',
      'link.txt': 'it is a link',
      [join(cwd, '../outside.txt')]: 'it is outside the',
    },
  );
  assert.doesNotMatch(allText(result.dir) + JSON.stringify(result), /ghp_|(private|ignored|outside)-value/);
  for (const gap of [/CLAUDE\.local\.md/, /pasted image/, /compacted/, /secret in your words/, /rest of the folder/])
    assert.match(result.not_reproduced.join('\n'), gap);
  assert.deepEqual(result.allow_tools, ['Write', 'Edit', 'Bash']);
});

test('a later part of it starts from the files as they were by then', async () => {
  const result = await captured(
    'later',
    { from: 3, to: 3, skill: 'greet', plugin: join(cwd, 'kit') },
    session.id.slice(0, 8),
  );
  assert.deepEqual(
    result.turns.map(({ kept }) => kept),
    [false, false, true, false],
  );
  assert.equal(read(result.dir, 'files/edited.txt'), 'one\n2\n');
  assert.equal(read(result.dir, 'files/style/words.md'), 'Plain words.\n');
  assert.ok(existsSync(join(result.dir, 'graders/fires.md')));
});

test('a damaged history, a taken name and a wrong choice are refused, and nothing changes', async () => {
  const lines = read(pastConversation('latest', caller).file).trim().split('\n');
  const first = lines.findIndex((line) => JSON.parse(line).type === 'user');
  write(cwd, {
    '../cut.jsonl': lines.join('\n').slice(0, -5),
    '../garbled.jsonl': lines.with(4, '\0\0{"type').join('\n'),
    '../misshapen.jsonl': lines.with(first, JSON.stringify({ ...JSON.parse(lines[first]), message: 7 })).join('\n'),
    '../other.jsonl': '[1]\n',
    '../empty.jsonl': '',
    '../resaved.jsonl': Buffer.from(`\uFEFF${lines.join('\r\n')}\r\n`, 'utf16le'),
    'kit/evals/taken/notes.txt': 'Mine.',
  });
  const before = allText(cwd);
  for (const [given, more, code, line] of [
    ['../cut.jsonl', {}, 'HISTORY_DAMAGED', lines.length],
    ['../garbled.jsonl', {}, 'HISTORY_DAMAGED', 5],
    ['../misshapen.jsonl', {}, 'HISTORY_DAMAGED', first + 1],
    ['../other.jsonl', {}, 'HISTORY_DAMAGED', 1],
    ['../empty.jsonl', {}, 'HISTORY_EMPTY', null],
    ['../absent.jsonl', {}, 'FILE_MISSING', null],
    ['no-such-id', {}, 'HISTORY_MISSING', null],
    ['latest', { name: 'taken' }, 'CASE_EXISTS', null],
    ['latest', { to: 9 }, 'TURNS_INVALID', null],
    ['latest', { skill: 'wave' }, 'SKILL_UNKNOWN', null],
    ['latest', { plugin: join(cwd, 'nowhere') }, 'TARGET_MISSING', null],
  ]) {
    const [problem] = await (async () => captured('refused', more, given))().catch((error) => error.problems);
    assert.deepEqual([problem.code, problem.line], [code, line], given);
  }
  assert.equal((await captured('dry', { dryRun: true }, '../resaved.jsonl')).turns.length, 4);
  const { code, text } = await lab(['capture', '../cut.jsonl', '--name', 'x', '--expect', 'y'], { cwd });
  assert.equal(code, 3);
  assert.match(text, /cut\.jsonl:\d+.*cut short\. Nothing was written/);
  assert.equal(allText(cwd), before);
});

test('a skill is found however it loaded, and must be chosen only if it was', async (t) => {
  const task = { description: 'Host', prompt: 'SUBTASK', subagent_type: 'demo:host', run_in_background: false };
  const replies = [{ tool: 'Agent', input: task }, 'Done.', { tool: 'Skill', input: { skill: 'demo:apart' } }];
  const agent = ({ prompt }) => (prompt.includes('SUBTASK') ? 'Seen.' : (replies.shift() ?? 'Done.'));
  const options = { cwd, model: await scriptedModel(t, { agent }), args: ['--plugin-dir', join(cwd, 'kit')] };
  const { id } = await converse(['Ask the host', 'Work alone', '/apart now'], options);
  const { turns } = pastConversation(id, caller);
  assert.deepEqual(
    turns.map(({ skills }) => skills.map(({ name, how, dir }) => [name, how, dir])),
    [
      [['greet', 'preloaded', join(cwd, 'kit/skills/greet')]],
      [['demo:apart', 'chosen', join(cwd, 'kit/skills/apart')]],
      [['demo:apart', 'typed', join(cwd, 'kit/skills/apart')]],
    ],
  );
  assert.ok(turns.every(({ scripted }) => scripted));
  await converse(['Go on'], { ...options, args: [...options.args, '--resume', id, '--fork-session'] });
  const { skills } = (await lab(['status', 'kit', '--usage', '--json'], { cwd })).json;
  // The conversation of the other tests typed `greet` once.
  assert.deepEqual(Object.fromEntries(skills.map(({ name, uses }) => [name, uses])), {
    apart: 2,
    greet: 2,
    host: undefined,
  });
  for (const [index, wanted] of [
    ['greet', false],
    ['apart', true],
    ['apart', false],
  ].entries()) {
    const { skill, dir } = await captured(`way-${index}`, { from: index + 1, to: index + 1 }, id);
    assert.deepEqual([skill, existsSync(join(dir, 'graders/fires.md'))], wanted);
  }
});
