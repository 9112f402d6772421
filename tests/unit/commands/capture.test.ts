import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { capture } from '../../../lib/commands/capture/capture.ts';
import { plainText } from '../../../lib/commands/capture/dialogue.ts';
import { pluginEvalReader } from '../../../lib/suite/plugin-eval/reader.ts';
import { textSlips } from '../../../lib/suite/text-slips.ts';
import { withoutSecrets } from '../../../lib/system/secret-text.ts';
import { Targets } from '../../../lib/target/locate.ts';
import { NEEDS_SHELL } from '../../support/platform.ts';
import { demoPlugin, project, read } from '../../support/project.ts';

const EMPTY = {
  at: Date.now() + 1e6,
  model: null,
  steps: 1,
  answers: [],
  skills: [],
  tools: [],
  commands: [],
  files: [],
  gaps: [],
};

async function captured(cwd, turns, request) {
  const conversation = {
    id: 'id',
    file: 'file',
    cwd,
    installedPlugins: '/none',
    turns: turns.map((each) => ({ ...EMPTY, ...each })),
  };
  const { dir } = await capture(conversation, { expect: ['Right.'], ...request }, { cwd, env: {} });
  const targets = new Targets();
  const { cases, problems } = pluginEvalReader.read(join(dir, 'prompt.md'), { target: targets.at(cwd), targets });
  assert.deepEqual([problems, cases[0].warnings, textSlips(join(dir, 'case.yaml'))], [[], [], []]);
  return { dir, ...cases[0] };
}

test("the user's words come back from the case as they were typed", async () => {
  const cwd = project(demoPlugin());
  const pieces = [
    '---',
    '\n',
    '\r\n',
    ' #',
    ': ',
    '- ',
    '"',
    "'",
    '\\b',
    '\b',
    '\0',
    '\t',
    ' ',
    '&a',
    '*a',
    '|',
    '{',
    '}',
    'null',
    '1e3',
    '<<',
    '...',
    'é',
    '😀',
    '\u2028',
    '\uFEFF',
    '\u0085',
    'word',
  ];
  const text = fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 12 })
    .map((each) => each.join(''))
    .filter((each) => plainText(each) !== '');
  const question = text.filter((each) => /[\p{L}\p{N}]/u.test(plainText(each)));
  let count = 0;
  const holds = async (prompt, turn, question, answer, expect) => {
    const turns = [{ text: prompt, answers: [{ question, topic: null, answer }] }, { text: turn }];
    const { action, graders } = await captured(cwd, turns, { name: `${count++}`, expect: [expect] });
    assert.deepEqual(
      [action.prompt, ...action.turns, ...Object.entries(action.answers).flat(), graders[0].text],
      [prompt, turn, question, answer, expect].map(plainText),
    );
  };
  await fc.assert(fc.asyncProperty(text, text, question, text, text, holds), {
    seed: 17,
    numRuns: 25,
  });
});

test(
  'the script for `claude plugin eval` stages the same files, and an unwanted skill must stay quiet',
  NEEDS_SHELL,
  async () => {
    const cwd = project(demoPlugin({ 'data/.in put.csv': 'a,b\n' }));
    const turn = { text: 'Sum "data/.in put.csv".', skills: [{ name: 'demo:greet', typed: false, dir: null }] };
    const { dir, workspace, selection } = await captured(cwd, [turn], { name: 'sum', unwanted: true });
    assert.deepEqual([workspace.setup, workspace.fixtures], [null, [{ from: join(dir, 'files'), to: '.' }]]);
    assert.deepEqual(selection, [{ expect: 'quiet', skills: ['greet'] }]);
    const elsewhere = project();
    execFileSync('bash', [join(dir, 'stage.sh')], { cwd: elsewhere });
    assert.equal(read(elsewhere, 'data/.in put.csv'), 'a,b\n');
  },
);

test('secrets are taken out of a text, and code that only speaks of them is left', () => {
  const env = { MY_TOKEN: 'q8Zr41LmNx0Pw7', XDG_SESSION_CLASS: 'user' };
  for (const [before, secret, after = ''] of [
    ['use ', 'q8Zr41LmNx0Pw7', ' as the user'],
    ['{"apiKey": "', '9f8e7d6c5b4a39281706', '"}'],
    ['export AWS_SECRET_ACCESS_KEY=', 'wJa1r/K7MDENG+bPxRfi'],
    ['my password is ', 'hunter22', ' ok'],
    ["password = '", 'swordfish', "'"],
    ['postgres://app:', 'app', '@db/app'],
    ['Authorization: Bearer ', 'abc123def456ghi789'],
    ['key ', `sk-ant-${'aB3'.repeat(9)}`, '.'],
    ['', '-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----', '\nrest'],
  ])
    assert.equal(withoutSecrets(before + secret + after, env), `${before}[redacted]${after}`);
  for (const text of [
    'const token = process.env.API_TOKEN2; password: string; key: "name"',
    'password = getPassword2(); the password is wrong',
    'commit 9f8e7d6c5b4a39281706, task-list-of-all-the-things, https://example.com:8080/a@b',
  ])
    assert.equal(withoutSecrets(text, env), text);
});
