import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { TLSSocket } from 'node:tls';
import { walkFiles } from '../../lib/system/files.ts';
import { envFor, evaluate } from '../support/lab.ts';
import { certificateFor, claudeAfter, keychainIn, listen, NO_KEY, storedLogin } from '../support/machine.ts';
import { scriptedModel, steps } from '../support/model.ts';
import { call } from '../support/plugin-eval.ts';
import { allText, demoPlugin, project, read, rubric, skillFile, write } from '../support/project.ts';

const filesIn = (home) => walkFiles(home).map(({ relative }) => relative);

test('a Console login gets a throw-away home, and its key reaches neither Bash nor the store', async (t) => {
  const key = 'sk-ant-dummy-console-key';
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('Hello') }));
  const home = write(envFor(cwd).HOME, { '.claude.json': { primaryApiKey: key } });
  const model = await scriptedModel(t, { agent: steps(call('Bash', { command: 'env' }), `Ahoy ${key}`) });
  const { code } = await evaluate(cwd, model, [], NO_KEY);
  const { headers, toolResults } = model.agentRequests.at(-1);
  assert.deepEqual([code, headers['x-api-key'], filesIn(home)], [0, key, ['.claude.json']]);
  assert.match(toolResults[0], /^HOME=.*\/sl-/m);
  assert.ok(!toolResults[0].includes(key) && !allText(join(cwd, '.skill-lab')).includes(key));
  assert.ok(model.judgeRequests[0].body.tools, 'Only Claude Code uses its own key.');
});

test("a login that needs the user's own configuration says so, and still keeps plugin data out of it", async (t) => {
  const skill = skillFile('greet', { body: `Notes: \${CLAUDE_PLUGIN_DATA}/notes` });
  const cwd = project(demoPlugin({ 'skills/greet/SKILL.md': skill, 'evals/a/test.md': rubric('/greet') }));
  const home = write(envFor(cwd).HOME, storedLogin());
  const keep = ({ text }) => call('Write', { file_path: /Notes: (.+)/.exec(text)[1], content: 'DATA-CANARY' });
  const model = await scriptedModel(t, { agent: steps(keep, 'Ahoy.') });
  const claude = claudeAfter(`[ "$1" = auth ] && [ -n "\${CLAUDE_SECURESTORAGE_CONFIG_DIR+set}" ] && exit 1`);
  const { code, card, cases } = await evaluate(cwd, model, ['--claude', claude], NO_KEY);
  assert.deepEqual([code, card.warnings[0].code, cases.a.arms.with.trials[0].denials], [0, 'LOGIN_NOT_ISOLATED', []]);
  assert.doesNotMatch(allText(home), /DATA-CANARY/);
});

/**
 * A proxy that passes nothing on. It answers token requests itself, slowly, and takes each refresh token only once.
 * Each token that it gives lasts `lifetimeS(its number)`.
 */
async function tokenService(t, lifetimeS) {
  const { key, cert, file } = certificateFor('DNS:platform.claude.com');
  const counts = { given: 0, refused: 0 };
  const server = createServer(async (request, response) => {
    if (!request.url.endsWith('/oauth/token')) return response.writeHead(404).end();
    const isFresh = (await json(request)).refresh_token === `dummy-refresh-${counts.given}`;
    const number = ++counts[isFresh ? 'given' : 'refused'];
    await sleep(1500);
    const tokens = { access_token: `dummy-access-${number}`, refresh_token: `dummy-refresh-${number}` };
    const body = isFresh
      ? { ...tokens, expires_in: lifetimeS(number), scope: 'user:inference' }
      : { error: 'invalid_grant' };
    response.writeHead(isFresh ? 200 : 400, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  }).on('connect', (_request, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    server.emit('connection', new TLSSocket(socket, { isServer: true, key, cert }));
  });
  const env = { HTTPS_PROXY: await listen(t, server), NO_PROXY: '127.0.0.1', NODE_EXTRA_CA_CERTS: file };
  return { counts, env };
}

for (const kind of ['Linux', 'macOS']) {
  test(`on ${kind}'s kind of login, sessions that all find the token expired never use one refresh token twice`, async (t) => {
    const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('Hello') }));
    const home = write(envFor(cwd).HOME, storedLogin(Date.now() - 1000));
    // The first tokens are due again at once, so that the trials meet a refresh too.
    const { counts, env } = await tokenService(t, (number) => (number < 4 ? 60 : 28_800));
    const model = await scriptedModel(t);
    const program = kind === 'macOS' ? ['--claude', claudeAfter(keychainIn(home))] : [];
    const flags = [...program, '--runs=4', '-j4', '--judge-model=opus', '--no-sandbox'];
    const { code } = await evaluate(cwd, model, flags, { ...NO_KEY, ...env });
    const { refreshToken } = JSON.parse(read(home, '.claude/.credentials.json')).claudeAiOauth;
    assert.deepEqual([code, counts, refreshToken], [0, { given: 4, refused: 0 }, 'dummy-refresh-4']);
  });
}
