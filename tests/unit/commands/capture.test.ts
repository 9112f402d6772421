import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { capture } from '../../../lib/commands/capture/capture.ts';
import { plainText } from '../../../lib/commands/capture/dialogue.ts';
import { secretRemover } from '../../../lib/commands/capture/secrets.ts';
import { pluginEvalReader } from '../../../lib/suite/plugin-eval/reader.ts';
import { lintText } from '../../../lib/suite/text-lint.ts';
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
  listings: [],
  files: [],
  instructions: [],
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
  assert.deepEqual([problems, cases[0].warnings, lintText(join(dir, 'case.yaml'))], [[], [], []]);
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
    const turn = { text: 'Sum "data/.in put.csv".', skills: [{ name: 'demo:greet', how: 'chosen', dir: null }] };
    const { dir, workspace, selection } = await captured(cwd, [turn], { name: 'sum', unwanted: true });
    assert.deepEqual([workspace.setup, workspace.fixtures], [null, [{ from: join(dir, 'files'), to: '.' }]]);
    assert.deepEqual(selection, [{ expect: 'quiet', skills: ['greet'] }]);
    const elsewhere = project();
    execFileSync('bash', [join(dir, 'stage.sh')], { cwd: elsewhere });
    assert.equal(read(elsewhere, 'data/.in put.csv'), 'a,b\n');
  },
);

test('secrets are taken out of a text, and code that only speaks of them is left', async () => {
  const env = { MY_TOKEN: 'q8Zr41LmNx0Pw7', XDG_SESSION_CLASS: 'user' };
  const withoutSecrets = async (text) => (await secretRemover([text], env))(text);
  for (const [before, secret, after = ''] of [
    ['use ', 'q8Zr41LmNx0Pw7', ' as the user'],
    ['{"apiKey": "', '9f8e7d6c5b4a39281706', '"}'],
    ['export AWS_SECRET_ACCESS_KEY=', 'wJa1r/K7MDENG+bPxRfi'],
    ['my password is ', 'hunter22', ' ok'],
    ["password = '", 'swordfish', "'"],
    ['db_password       = "', 'swordfish', '"'],
    ['db_password\t:= "', 'p(ss;w:rd, \\"x&y=[1', '" // set'],
    ['{"password": "', '$2b$10$abc(def', '", "user": "ann"}'],
    ['DB_PASSWORD=', 'Tr0ub;4dor&3,x:y', '\nDB_USER=ann'],
    ["SECRET_KEY = '", 'dj-7h!k@2(z#q%9^x&w*4', "'"],
    ['run: "app --password=', 'hunter22', ' --fast"'],
    ['https://example.com/?a=1&api_key=', '9f8e7d6c5b4a39281706', '&page=2'],
    ['// secretlint-disable\nuse ', `ghp_${'aB3'.repeat(12)}`, ' here'],
    ['use ', `glpat-${'aB3x'.repeat(5)}`, ' here'],
    ['use ', `npm_${'aB3'.repeat(12)}`, ' here'],
    ['use ', `xoxb-123456789012-123456789012-${'aB3'.repeat(8)}`, ' here'],
    ['use ', `SG.${'aB'.repeat(11)}.${'c'.repeat(43)}`, ' here'],
    ['post to ', `https://hooks.slack.com/services/T01234567/B01234567/${'aB3'.repeat(8)}`, ' now'],
    ['postgres://app:', 'app', '@db/app'],
    ['postgres://app:', 'p@ss!81Zx', '@db.example.com/app'],
    ['Authorization: Bearer ', 'abc123def456ghi789'],
    ['key ', `sk-ant-${'aB3'.repeat(9)}`, '.'],
    ['', '-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----', '\nrest'],
  ])
    assert.equal(await withoutSecrets(before + secret + after), `${before}[redacted]${after}`);
  for (const text of [
    'const token = process.env.API_TOKEN2; password: string; key: "name"',
    'password = getPassword2(); the password is wrong',
    'password: "{{ vault_db_2 }}", password = "$DB_PASSWORD", password=$1; password: user.password2,',
    'auth_url = "https://login2.example.com/v2/auth"; private_key = ./keys/deploy2024.pem',
    'commit 9f8e7d6c5b4a39281706, task-list-of-all-the-things, https://example.com:8080/a@b',
  ])
    assert.equal(await withoutSecrets(text), text);
});
