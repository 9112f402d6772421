import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { suitsSdk } from '../../../lib/hosts/claude/ask.ts';
import { claudeChecks } from '../../../lib/hosts/claude/checks.ts';
import { readCredentials } from '../../../lib/hosts/claude/credentials.ts';
import { settingsIn } from '../../../lib/hosts/claude/events.ts';
import { restrictedTools } from '../../../lib/hosts/claude/policy.ts';
import { locateClaude } from '../../../lib/hosts/claude/program.ts';
import { priceOf } from '../../../lib/llm/prices.ts';
import { temporaryFolder, write } from '../../support/project.ts';

const HOME = temporaryFolder();
const policyOf = (settings) => settingsIn({ sources: [{ source: 'policySettings', settings }] }).policy;

test("each provider is the payer, under the name that its trials are stored by, and gets only its own cloud's variables", () => {
  for (const [flag, name, variable] of [
    ['BEDROCK', 'Amazon Bedrock', 'AWS_PROFILE'],
    ['MANTLE', 'Amazon Bedrock (Mantle)', 'AWS_PROFILE'],
    ['ANTHROPIC_AWS', 'Claude Platform on AWS', 'AWS_PROFILE'],
    ['VERTEX', 'Google Vertex AI', 'GOOGLE_CLOUD_PROJECT'],
    ['ANTHROPIC_GOOGLE_CLOUD', 'Claude Platform on Google Cloud', 'GOOGLE_CLOUD_PROJECT'],
    ['FOUNDRY', 'Microsoft Foundry', 'AZURE_TENANT_ID'],
  ]) {
    const clouds = { AWS_PROFILE: 'a', GOOGLE_CLOUD_PROJECT: 'a', AZURE_TENANT_ID: 'a' };
    const chosen = { [`CLAUDE_CODE_USE_${flag}`]: 'Yes' };
    const { payer, endpoint, env } = readCredentials({ HOME, ...clouds, ...chosen });
    assert.deepEqual([payer, endpoint, env], [name, name, { ...chosen, [variable]: 'a' }]);
    assert.deepEqual(readCredentials({ HOME, ...clouds }, policyOf({ env: chosen })).env, env);
  }
  assert.equal(readCredentials({ HOME, CLAUDE_CODE_USE_BEDROCK: '0' }).endpoint, 'anthropic');
});

test('the SDK is tried with a key and a base URL, and not with anything that only Claude Code honours', () => {
  const suits = (env) => suitsSdk(readCredentials({ HOME, ANTHROPIC_API_KEY: 'dummy', ...env }));
  assert.ok(suits({ ANTHROPIC_BASE_URL: 'http://127.0.0.1:1', ANTHROPIC_AUTH_TOKEN: 'dummy', no_proxy: '*' }));
  const others = 'http_proxy HTTPS_PROXY ALL_PROXY CLAUDE_CODE_CLIENT_CERT ANTHROPIC_CUSTOM_HEADERS ANTHROPIC_BETAS';
  for (const name of [...others.split(' '), 'CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS', 'CLAUDE_CODE_USE_MANTLE'])
    assert.equal(suits({ [name]: '1' }), false, name);
});

test('a policy restricts a granted tool by denying all of it, or by ignoring our grant of Bash', () => {
  const restricted = (settings) => restrictedTools(policyOf(settings), ['Bash(git *)', 'Read', 'mcp__db__query']);
  assert.deepEqual(restricted({ permissions: { deny: ['Read(./.env)', 'Bash(curl *)', 'WebFetch'] } }), []);
  assert.deepEqual(restricted({ permissions: { deny: ['Bash(*)', 'mcp__db'] } }), ['Bash', 'mcp__db__query']);
  assert.deepEqual(restricted({ allowManagedPermissionRulesOnly: true }), ['Bash']);
  assert.deepEqual(restricted({ allowManagedPermissionRulesOnly: true, permissions: { allow: ['Bash'] } }), []);
  assert.deepEqual(restricted({ permissions: 'none', env: [] }), []);
});

test("an installer's link is followed, and a version manager's shim is not", {
  skip: process.platform === 'win32',
}, () => {
  const root = write(temporaryFolder(), { 'versions/2.1.300': '#!', 'volta-shim': '#!', 'a/x': '', 'b/x': '' });
  symlinkSync(join(root, 'versions/2.1.300'), join(root, 'a/claude'));
  symlinkSync(join(root, 'volta-shim'), join(root, 'b/claude'));
  assert.equal(locateClaude(undefined, { PATH: join(root, 'a') }), join(root, 'versions/2.1.300'));
  assert.equal(locateClaude(undefined, { PATH: join(root, 'b') }), join(root, 'b/claude'));
});

test('on Windows, doctor says to use WSL for trials', async () => {
  await assert.rejects(
    claudeChecks(undefined, { HOME }, temporaryFolder, {}, 'win32').Platform(),
    /For trials, .* WSL 2/,
  );
});

test('Haiku 5.5 costs five times as much for one long prompt, and not for many short ones', () => {
  const usage = { input_tokens: 1000, output_tokens: 1000, cache_creation_input_tokens: 110_000 };
  const prices = [true, false].map((oneRequest) => priceOf('claude-haiku-5-5', usage, oneRequest).toFixed(5));
  assert.deepEqual(prices, ['0.07175', '0.01435']);
});
