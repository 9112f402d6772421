// The reference suite on each kind of machine: three cases, with and without the plugin.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { OLDEST_CLAUDE } from '../../lib/hosts/claude/program.ts';
import { ONE_SKILL, referenceModel } from '../../scripts/bench/reference.ts';
import { pinnedClaude, SKILL_LAB } from '../../scripts/harness.ts';
import { envFor, start } from '../support/lab.ts';
import { gateway, NO_KEY, storedLogin, strict } from '../support/machine.ts';
import { scriptedModel, steps } from '../support/model.ts';
import { call } from '../support/plugin-eval.ts';
import { demoPlugin, project, rubric, write } from '../support/project.ts';

const NOBODY = '65534';

/** Evaluates as an ordinary user. Root gives the project and its home to nobody, and becomes that. */
async function evaluateAsUser(files, model, { flags = [], env = {}, home = {} } = {}) {
  const cwd = project(files);
  write(envFor(cwd).HOME, home);
  const isRoot = process.getuid() === 0;
  if (isRoot) execFileSync('chown', ['-hR', `${NOBODY}:${NOBODY}`, dirname(cwd)]);
  const become = isRoot ? ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'] : [];
  const [command, ...args] = [...become, SKILL_LAB, 'evaluate', '--json', '--runs=1', ...flags];
  const { code, json } = await start(command, args, { cwd, model, env }).ended;
  return { code, card: json };
}

async function modelFor(t) {
  const model = await referenceModel();
  t.after(model.close);
  return model;
}

function assertPasses({ code, card }) {
  const scores = card.cases.map(({ verdict, arms }) => [verdict, arms.with.score, arms.without.score < 1]);
  const expected = [
    ['PASS', 1, true],
    ['PASS', 1, true],
    ['PASS', 1, false],
  ];
  assert.deepEqual([code, scores, card.warnings], [0, expected, []]);
  assert.ok(card.cost_usd > 0);
}

const OLDEST = ['--claude', pinnedClaude('oldest')];
const ON_A_LOGIN = { env: NO_KEY, home: storedLogin() };

for (const [name, machine] of [
  ['with a key', {}],
  ['on a stored login', ON_A_LOGIN],
  ['on the oldest Claude Code, with a key', { flags: OLDEST }],
  ['on the oldest Claude Code, on a stored login', { flags: OLDEST, ...ON_A_LOGIN }],
]) {
  test(`the reference suite passes as an ordinary user, ${name}`, async (t) => {
    const result = await evaluateAsUser(ONE_SKILL, await modelFor(t), machine);
    assertPasses(result);
    assert.equal(result.card.provenance.claude_version === OLDEST_CLAUDE, machine.flags === OLDEST);
  });
}

test('the reference suite passes through a gateway that wants x-api-key and rejects output_config.format', async (t) => {
  const front = await gateway(t, await modelFor(t), strict);
  assertPasses(await evaluateAsUser(ONE_SKILL, front));
  assert.deepEqual([...new Set(front.requests.flatMap(({ rejected }) => rejected ?? []))], [400]);
});

const ONE_TEST = demoPlugin({ 'evals/a/test.md': rubric('Hello') });

for (const [name, flags] of [
  ['pinned', []],
  ['oldest', OLDEST],
]) {
  test(`the ${name} Claude Code runs an ordinary user's command in its sandbox`, async (t) => {
    const model = await scriptedModel(t, {
      agent: steps(
        call('Bash', { command: 'touch a ~/b "$TMPDIR/c" && git add -A && echo "in $SANDBOX_RUNTIME"' }),
        'Ahoy.',
      ),
    });
    const { code, card } = await evaluateAsUser(ONE_TEST, model, { flags });
    const warnings = card.warnings.map((each) => each.code);
    assert.deepEqual([code, warnings], [0, name === 'oldest' ? ['READS_NOT_RECORDED'] : []]);
    assert.match(model.agentRequests.at(-1).toolResults[0], /^in 1$/m);
  });

  test(`the ${name} Claude Code keeps start-up files out of Bash where a key helper needs the real home`, async (t) => {
    const home = { '.claude/settings.json': { apiKeyHelper: 'cat ~/key' }, key: 'dummy-key', '.bashrc': 'ls() { :; }' };
    const model = await scriptedModel(t, { agent: steps(call('Bash', { command: 'touch ~/own; ls ~' }), 'Ahoy.') });
    const env = { ...NO_KEY, SHELL: '/bin/bash' };
    const { code } = await evaluateAsUser(ONE_TEST, model, { flags, env, home });
    assert.deepEqual([code, model.agentRequests.at(-1).toolResults[0].split('\n')[0]], [0, 'own']);
  });

  test(`the ${name} Claude Code stops at a subscription's limit`, async (t) => {
    const headers = {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': String(Math.round(Date.now() / 1000) + 3600),
    };
    const model = await scriptedModel(t, { agent: () => ({ error: { status: 429, headers } }) });
    const { card } = await evaluateAsUser(ONE_TEST, model, { flags: [...flags, '--no-sandbox'], ...ON_A_LOGIN });
    assert.deepEqual(
      [card.stop_reason, card.cases[0].arms.with.trials[0].earlier_attempts],
      ['usage_limit', undefined],
    );
  });
}
