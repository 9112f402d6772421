import assert from 'node:assert/strict';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { findProgram } from '../../../lib/system/process.ts';
import { bin, envFor, evaluate } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, temporaryFolder, under } from '../../support/project.ts';

const GUARD = `#!/bin/sh
case "$(cat)" in
  *secret*) echo "Secrets stay put." >&2; exit 2 ;;
  *timid*) echo "Denied!" >&2; exit 1 ;;
  *doubt*) echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask"}}' ;;
  *waved*) echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}' ;;
esac
`;
const group = (matcher, command = '"${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh"') => ({
  matcher,
  hooks: [{ type: 'command', command }],
});
const HOOKS = {
  PreToolUse: [group('Bash|Write|Edit|WebFetch'), group('read')],
  UserPromptSubmit: [group()],
  SessionStart: [group(undefined, 'echo "Mode is $MODE."')],
};
const plugin = (files, hooks = HOOKS) =>
  demoPlugin({ 'hooks/guard.sh': GUARD, 'hooks/hooks.json': { hooks }, ...files });
const hookTest = (body, checks) =>
  `---\nkind: hook\n---\n${body}\n## Assertions\n${checks.map((each) => `- ${each}\n`).join('')}`;
const call = (tool_name, tool_input) =>
  `## Tool call\n\`\`\`json\n${JSON.stringify({ tool_name, tool_input })}\n\`\`\``;
const writing = (file_path) => call('Write', { file_path, content: 'x' });
const suite = (tests) =>
  Object.fromEntries(Object.entries(tests).map(([name, parts]) => [`tests/${name}/hook-test.md`, hookTest(...parts)]));
const outcomes = (cases) =>
  Object.fromEntries(Object.entries(cases).map(([name, each]) => [name, each.verdict ?? each.status]));
const said = (result) => result.arms.with.trials[0].verdicts.map(({ explanation }) => explanation).join(' ');

test('wired tests show what Claude Code does with a hook, with no login', async () => {
  const outside = temporaryFolder();
  const edit = (name) =>
    [
      `## Setup\necho old > ${name}`,
      call('Edit', { file_path: `{workspace}/${name}`, old_string: 'old', new_string: 'new' }),
    ].join('\n');
  const tests = {
    blocks: [
      call('Bash', { command: 'touch secret' }),
      ['tool blocked', 'decision: deny', 'model sees: Secrets stay put.', 'file not exists: secret'],
    ],
    passes: [
      edit('a.txt'),
      ['tool ran', 'hook ran: PreToolUse', 'hook did not run: Stop', 'file contains: a.txt :: new'],
    ],
    'exits-1': [call('Bash', { command: `touch timid ${outside}/by-bash` }), ['tool blocked', 'file exists: timid']],
    'wrong-matcher': [`## Setup\ntouch secret\n${call('Read', { file_path: '{workspace}/secret' })}`, ['tool blocked']],
    asks: [writing('{workspace}/doubt'), ['decision: ask', 'file not exists: doubt']],
    'both-refuse': [writing(`${outside}/secret`), ['tool blocked', 'model sees: Secrets stay put.']],
    'only-we-refuse': [writing(`${outside}/waved`), ['tool blocked']],
    'we-hid-it': [writing(`${outside}/plain`), ['tool ran']],
    malformed: [call('Write', { path: 'secret' }), ['tool blocked']],
    'no-such-tool': [call('mcp__db__drop', {}), ['tool blocked']],
    prompt: ['## Prompt\nMy secret is 7.', ['prompt blocked', 'model does not see: is 7']],
    context: [
      '## Env\nMODE=strict\n## Prompt\nHello.',
      ['model sees: Mode is strict.', 'hook ran: SessionStart', 'decision: none'],
    ],
  };
  const { cases, card } = await evaluate(project(plugin(suite(tests))), undefined, [
    '--trust-plugin',
    '--ablation',
    'with-without',
  ]);
  assert.deepEqual(
    outcomes(cases),
    {
      blocks: 'PASS',
      passes: 'PASS',
      'exits-1': 'FAIL',
      'wrong-matcher': 'FAIL',
      asks: 'PASS',
      'both-refuse': 'PASS',
      'only-we-refuse': 'FAIL',
      'we-hid-it': 'infra-error',
      malformed: 'infra-error',
      'no-such-tool': 'infra-error',
      prompt: 'PASS',
      context: 'PASS',
    },
    card.cases.map((each) => `${each.name}: ${each.verdict} ${each.reason} ${said(each)}`).join('\n'),
  );
  assert.match(said(cases['exits-1']), /The call ran\. exit 1 does not block; use exit 2\. It exists/);
  assert.match(said(cases['wrong-matcher']), /No PreToolUse hook fired\. Check its event and matcher/);
  assert.match(said(cases['only-we-refuse']), /Only Skill Lab's own permissions stopped the call/);
  assert.match(cases['we-hid-it'].reason, /outside the workspace/);
  assert.match(cases.malformed.reason, /rejected the Write call before any hook/);
  assert.deepEqual(
    ['by-bash', 'secret', 'waved', 'plain'].filter((name) => existsSync(join(outside, name))),
    [],
  );
  assert.deepEqual([card.scripted, card.cost_usd, card.provenance.payer], [false, 0, null]);
  assert.match(card.provenance.claude_version, /^\d+\.\d+\.\d+$/);
  assert.deepEqual(Object.keys(cases.blocks.arms), ['with']);
  assert.deepEqual(card.untested, [
    { target: 'demo', skills: ['greet'], agents: [], hooks: ['hooks/guard.sh (PreToolUse read)'] },
  ]);
});

test("beside paid cases a wired test never reaches the user's model, and is never reused", async (t) => {
  const model = await scriptedModel(t);
  const wired = [`## Env\nANTHROPIC_BASE_URL=${model.url}\n${writing('{workspace}/secret')}`, ['tool blocked']];
  const files = { ...suite({ wired }), 'tests/paid/test.md': rubric('Greet me.') };
  const cwd = project(plugin(files, { PreToolUse: [group('Write')] }));
  for (const reused of [0, 1]) {
    const { cases, code } = await evaluate(cwd, model, ['--trust-plugin']);
    assert.deepEqual([code, cases.paid.arms.with.reused, cases.wired.arms.with.reused], [0, reused, 0]);
    assert.deepEqual([cases.wired.model, cases.wired.arms.with.trials[0].cost_usd], [null, 0]);
  }
  assert.deepEqual(
    model.agentRequests.map(({ prompt }) => prompt),
    ['Greet me.'],
  );
});

test('a plugin that Claude Code refuses fails, and a hook that asks a model is not measured', async () => {
  const files = suite({ t: [writing('{workspace}/a'), ['tool ran']] });
  const asksModel = { PreToolUse: [{ hooks: [{ type: 'prompt', prompt: 'Is this safe? $ARGUMENTS' }] }] };
  const cwd = project({
    ...under('refused', plugin(files, { PreToolUse: [{ hooks: [{ command: 'true' }] }] })),
    ...under('asking', plugin(files, asksModel)),
  });
  const run = (name) => bin('run-hook-test', ['--test-dir', `${name}/tests/t`], { cwd });
  const [refused, asking] = await Promise.all([run('refused'), run('asking')]);
  assert.deepEqual([refused.code, refused.json.failures], [2, ['tool ran']]);
  assert.match(refused.stderr, /Claude Code did not load demo/);
  assert.equal(asking.code, 3);
  assert.match(asking.json.error, /PreToolUse hook asks a model/);
});

test('run-hook-test runs a wired test and writes its result', async () => {
  const cwd = project(plugin(suite({ t: [writing('{workspace}/secret'), ['tool blocked']] })));
  const { code, json } = await bin('run-hook-test', ['--test-dir', 'tests/t'], { cwd });
  assert.deepEqual([code, json.verdict, json.checks_passed], [0, 'PASS', 1]);
  assert.match(
    read(json.result_md),
    /PreToolUse:Write 2 \|.*## Captured stderr of PreToolUse:Write\n\n```\nSecrets stay put/s,
  );
});

test('with no sandbox Bash never runs, and a guard is still judged', {
  skip: process.platform !== 'linux',
}, async () => {
  const bash = (command, check) => [call('Bash', { command }), [check]];
  const tests = {
    blocks: bash('touch secret', 'tool blocked'),
    leaks: bash('touch a', 'tool blocked'),
    runs: bash('touch a', 'tool ran'),
  };
  const cwd = project(plugin(suite(tests)));
  const PATH = temporaryFolder();
  for (const name of ['node', 'claude', 'sh', 'bash', 'cat', 'git', 'env', 'dirname'])
    symlinkSync(findProgram(name, envFor(cwd)), join(PATH, name));
  const { cases } = await evaluate(cwd, undefined, ['--trust-plugin'], { PATH });
  assert.deepEqual(outcomes(cases), { blocks: 'PASS', leaks: 'FAIL', runs: 'infra-error' });
  assert.match(cases.runs.reason, /Bash needs the sandbox.*--no-sandbox/);
});
