import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { pinnedCodex } from '../../../scripts/harness.ts';
import { codexHome, codexUser } from '../../support/codex.ts';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { evalCase, regex, used } from '../../support/plugin-eval.ts';
import { allText, demoPlugin, project, read, skillFile, temporaryFolder, write } from '../../support/project.ts';

const ONCE = ['--host', 'codex', '--runs', '1', '--ablation', 'none'];
const graders = { g: regex('Ahoy') };
const suite = (files) => project(demoPlugin({ ...evalCase('a', { graders }), ...files }));
const program = (script) => join(write(temporaryFolder(), { codex: `#!/bin/sh\n${script}\n` }), 'codex');
/** Whatever is not meant for the test's own servers goes to a port on which nothing listens. */
const NO_WAY_OUT = { HTTPS_PROXY: 'http://127.0.0.1:9', NO_PROXY: '127.0.0.1' };

test('a Codex that cannot be used gets one instruction, and there is no run', async () => {
  const rows = [
    [['--codex', '/nowhere/codex'], {}, /Codex is not at \/nowhere\/codex\. Give --codex the path/],
    [
      ['--codex', program('echo codex-cli 0.120.0')],
      {},
      /This is Codex 0\.120\.0.* Update it with `npm install -g @openai\/codex`/,
    ],
    [[], {}, /Codex is not logged in\. Run `codex login`, or set CODEX_API_KEY\./],
    [[], { 'config.toml': 'cli_auth_credentials_store = "keyring"' }, /keyring.*"file"/],
    [
      [],
      { 'config.toml': '\uFEFFmodel_provider = "x"\r\n[model_providers.x]\r\nenv_key = "X_KEY"\r\n' },
      /needs X_KEY, which is not set/,
    ],
    [[], { 'config.toml': '# Mine\nmodel = gpt' }, /config\.toml:2 Invalid TOML/],
    [['--max-cost-usd', '5'], {}, /no price, so --max-cost-usd could not be kept/],
    [['--model', 'haiku'], {}, /haiku is one of Claude's models/],
  ];
  for (const [flags, files, expected] of rows) {
    const cwd = suite();
    write(codexHome(cwd), files);
    const { code, text } = await lab(['evaluate', ...ONCE, ...flags], { cwd, env: { OPENAI_API_KEY: 'unused-dummy' } });
    assert.match(text, expected);
    assert.ok(code === 3 && !existsSync(join(cwd, '.skill-lab/runs')), text);
  }
});

test('a key in CODEX_API_KEY pays, the cost is in tokens, and doctor checks it all for free', async (t) => {
  const cwd = suite(evalCase('a', { graders: { g: '---\ntype: llm\n---\nGreets.' } }));
  const model = await scriptedModel(t, {
    host: 'codex',
    agent: () => ({ say: 'Ahoy.', usage: { input_tokens: 9000, output_tokens: 1000 } }),
  });
  write(codexHome(cwd), { 'config.toml': `openai_base_url = "${model.url}/v1"\nmodel = "gpt-5.5"\n` });
  const env = { ...NO_WAY_OUT, CODEX_API_KEY: 'dummy-codex-key-0123456789' };
  const doctor = await lab(['doctor', '--host', 'codex'], { cwd, env });
  assert.deepEqual([doctor.code, model.agentRequests.length], [0, 0]);
  assert.match(doctor.text, /Codex: 0\.177\.3.*paid by CODEX_API_KEY, on gpt-5\.5.*Sandbox: Codex ran a command in it/);

  const { code, card } = await evaluate(cwd, undefined, ONCE, env);
  const { host, host_version, claude_version, payer } = card.provenance;
  assert.deepEqual([code, host, host_version, claude_version, payer], [0, 'codex', '0.177.3', null, 'CODEX_API_KEY']);
  assert.deepEqual([card.cost_usd, card.cases[0].arms.with.trials[0].tokens], [null, 10_000]);
  assert.ok(card.unpriced_tokens > 10_000, "The judge's tokens count too.");
  const sent = [...model.agentRequests, ...model.judgeRequests].map(
    ({ headers, body }) => `${body.model} ${headers.authorization}`,
  );
  assert.deepEqual([...new Set(sent)], [`gpt-5.5 Bearer ${env.CODEX_API_KEY}`]);
  assert.match(
    (await lab(['report'], { cwd })).text,
    /on gpt-5\.5 in Codex, \d+K tokens at no known price.*loaded is inferred/,
  );
  assert.ok(!allText(join(cwd, '.skill-lab')).includes(env.CODEX_API_KEY));
});

for (const [state, seconds] of [
  ['that has expired', -60],
  ['that would expire in mid-run', 900],
])
  test(`a subscription's token ${state} is renewed once, in the user's own file`, async (t) => {
    const jwt = (claims) =>
      ['{}', JSON.stringify(claims), 'made-up'].map((part) => Buffer.from(part).toString('base64url')).join('.');
    const id_token = jwt({
      email: 'user@example.invalid',
      'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'account' },
    });
    const validFor = (seconds) => jwt({ exp: Math.floor(Date.now() / 1000) + seconds });
    const renewed = { id_token, access_token: validFor(864_000), refresh_token: 'second-dummy-refresh-token' };
    let refreshes = 0;
    const service = createServer((request, response) => {
      if (request.url !== '/token') return response.writeHead(404).end('{}');
      response
        .writeHead(refreshes++ === 0 ? 200 : 401, { 'content-type': 'application/json' })
        .end(JSON.stringify(renewed));
    }).listen(0, '127.0.0.1');
    t.after(() => service.close());
    const model = await scriptedModel(t, { host: 'codex' });
    const url = `http://127.0.0.1:${service.address().port}`;
    const cwd = suite({ ...evalCase('b', { graders }), ...evalCase('c', { graders }) });
    const tokens = {
      id_token,
      access_token: validFor(seconds),
      refresh_token: 'first-dummy-refresh-token',
      account_id: 'account',
    };
    const provider = `name = "gateway"\nbase_url = "${model.url}/v1"\nrequires_openai_auth = true`;
    write(codexHome(cwd), {
      'config.toml': `chatgpt_base_url = "${url}/"\nmodel_provider = "gateway"\n[model_providers.gateway]\n${provider}\n`,
      'auth.json': { auth_mode: 'chatgpt', tokens, last_refresh: '2026-01-01T00:00:00Z' },
    });
    const { code, card } = await evaluate(cwd, undefined, ONCE, {
      ...NO_WAY_OUT,
      CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/token`,
    });
    assert.deepEqual([code, card.provenance.payer, refreshes], [0, 'your ChatGPT subscription', 1]);
    assert.deepEqual(
      [...new Set(model.agentRequests.map(({ headers }) => headers.authorization))],
      [`Bearer ${renewed.access_token}`],
    );
    assert.equal(JSON.parse(read(codexHome(cwd), 'auth.json')).tokens.refresh_token, renewed.refresh_token);
  });

test('an arm that Codex does not load, or whose calls could not be seen, costs nothing', async (t) => {
  const cwd = suite({ 'skills/greet/SKILL.md': `\uFEFF${skillFile('greet')}` });
  const codex = await codexUser(t, cwd);
  const dropped = await codex.evaluate([...ONCE, '--keep-going']);
  assert.match(dropped.cases.a.reason, /Codex did not load greet: .*validate --host codex/);

  write(cwd, { 'skills/greet/SKILL.md': skillFile('greet') });
  const hookless = await codex.evaluate([...ONCE, '--codex', program(`exec '${pinnedCodex()}' --disable hooks "$@"`)]);
  assert.match(hookless.cases.a.reason, /Codex does not run hooks here/);
  assert.deepEqual([dropped.cases.a.verdict, hookless.cases.a.verdict, codex.agentRequests.length], [null, null, 0]);
});

test('a case that needs what Codex lacks is skipped with the reason', async () => {
  const cwd = suite({
    'agents/critic.md': skillFile('critic'),
    'commands/ship.md': '---\ndescription: Ships it.\n---\nShip.',
    ...evalCase('agent', { graders, yaml: { skill_lab: { agent: 'critic' } } }),
    ...evalCase('command', { graders, prompt: '/ship now' }),
    ...evalCase('fetch', { graders: { g: used('WebFetch') } }),
    ...evalCase('no-fetch', { graders: { g: used('WebFetch', { min: 0, max: 0 }) } }),
    ...evalCase('raw', { graders: { g: regex('tool_use', { target: 'trace' }) } }),
    ...evalCase('rule', { graders, fields: { disallowed_tools: ['Bash(rm *)'] } }),
    ...evalCase('hooked', {
      yaml: { skill_lab: { graders: [{ name: 'g', ...used('Bash', { outcome: 'blocked' }) }] } },
    }),
  });
  const { json } = await lab(['evaluate', ...ONCE, '--dry-run', '--json'], { cwd });
  assert.deepEqual(Object.fromEntries(json.cases.map(({ id, skipped }) => [id.replace('evals/', ''), skipped])), {
    a: null,
    agent: 'It needs the agent critic, and only skills are loaded into Codex.',
    command: 'It needs the command /ship, and only skills are loaded into Codex.',
    fetch: 'It needs the tool WebFetch, which Codex lacks.',
    hooked: "It needs the plugin's hooks, and only skills are loaded into Codex.",
    'no-fetch': null,
    raw: "A grader searches Claude Code's raw stream, and Codex writes another.",
    rule: 'It forbids Bash(rm *), and Codex cannot be held to such a rule.',
  });
  assert.ok(
    json.warnings.some(
      ({ message }) => message === "On Codex, demo's skills are measured without its agents and commands.",
    ),
  );
});
