import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pinnedClaude, SKILL_LAB } from '../../../scripts/harness.ts';
import { lab, start } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { project, temporaryFolder, write } from '../../support/project.ts';

test('doctor passes on a sound machine, and makes no request', async (t) => {
  const model = await scriptedModel(t);
  const { code, json } = await lab(['doctor', '--json'], { cwd: project(), model });
  assert.equal(code, 0);
  assert.deepEqual(
    json.checks.map(({ name, ok }) => [name, ok]),
    ['Node.js', 'Claude Code', 'Login', 'git', 'Sandbox', 'Reads'].map((name) => [name, true]),
  );
  assert.equal(model.agentRequests.length, 0);
});

test('doctor names all that is missing, each with its fix', async () => {
  const bare = temporaryFolder();
  symlinkSync(process.execPath, join(bare, 'node'));
  symlinkSync('/bin/sh', join(bare, 'sh'));
  const { code, text } = await lab(['doctor'], { cwd: project(), env: { PATH: bare } });
  assert.equal(code, 3);
  assert.match(text, /FAIL Claude Code: .*npm install -g.* FAIL git: .*Install git/);
  if (process.platform === 'linux') assert.match(text, /FAIL Sandbox: .*bubblewrap and socat/);
});

/** Runs doctor as a Bash command of a real Claude Code session. */
async function doctorInSession(t, settings, env) {
  const model = await scriptedModel(t, {
    agent: steps({ tool: 'Bash', input: { command: `"${SKILL_LAB}" doctor` } }, 'done'),
  });
  const args = [
    '-p',
    '--permission-mode=default',
    '--allowedTools=Bash',
    '--settings',
    JSON.stringify(settings),
    'Check',
  ];
  await start(pinnedClaude(), args, { cwd: project(), model, env }).ended;
  return model.agentRequests.at(-1).toolResults[0].replace(/\s+/g, ' ');
}

test('inside a session that runs on a token, doctor says that the token is withheld', async (t) => {
  const said = await doctorInSession(t, {}, { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token' });
  assert.match(said, /FAIL Login: .*withholds that token.*claude auth login/);
});

test("inside a session's sandbox, doctor says to leave it", async (t) => {
  const said = await doctorInSession(t, { sandbox: { enabled: true, failIfUnavailable: true } }, {});
  assert.match(said, /FAIL This session: .*sandbox.*Run the same command in a terminal/);
});

test('a missing or an old Node gets one install instruction', async () => {
  const cwd = write(project(), { 'old.cjs': "Object.defineProperty(process.versions, 'node', { value: '18.19.0' });" });
  const missing = await start('/bin/sh', [SKILL_LAB, 'doctor'], { cwd, env: { PATH: cwd } }).ended;
  const old = await start(process.execPath, ['-r', './old.cjs', SKILL_LAB, 'doctor'], { cwd }).ended;
  assert.deepEqual([missing.code, old.code], [3, 3]);
  assert.match(
    missing.stderr,
    /^Skill Lab needs Node\.js 20\.19 or later, and found none\. Install it from \S+ then run this again\.\n$/,
  );
  assert.match(old.stderr, /^Skill Lab needs Node\.js 20\.19 or later, and found 18\.19\.0\. Install it[^\n]*\n$/);
});
