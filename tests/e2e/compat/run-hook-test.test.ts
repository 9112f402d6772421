import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { bin, evaluate } from '../../support/lab.ts';
import { demoPlugin, project, read, under } from '../../support/project.ts';

const hookTest = (hook, body) => `---\nkind: hook\nhook: p/hooks/${hook}\n---\n# The title\n${body}`;
const withHook = (name, script, body, files = {}) =>
  project({
    ...under('p', demoPlugin({ [`hooks/${name}`]: script, ...files })),
    't/hook-test.md': hookTest(name, body),
  });
const run = (cwd, args = [], env = {}) =>
  bin('run-hook-test', ['--test-dir', 't', '--claude', '/missing', ...args], { cwd, env });

test('a direct hook test runs with no Claude Code and no login', async () => {
  const script =
    'cat > seen.txt; echo "$MODE $CLAUDE_PLUGIN_ROOT [$CLAUDE_CONFIG_DIR] $MINE"; cat state/in.txt >&2; mkdir empty';
  const body = [
    '## Setup',
    '```sh',
    'false',
    'mkdir {workspace}/state',
    '## not a heading',
    'echo "ready$MODE" > state/in.txt',
    '```',
    '## ENV',
    '# a comment',
    'MODE = {test_dir}',
    '## Stdin',
    '```json',
    '{"a": "{workspace}"}',
    '```',
    '## Assertions',
    '- EXIT 0',
    'stdout regex: /t .*/p \\[\\] kept$',
    '* stdout not contains: leaked',
    '- stderr contains: ready',
    '- file contains: {workspace}/seen.txt :: {"a": "{workspace}"}',
    '- file exists: empty',
    '- file exists: {plugin_dir}/hooks/h.sh',
    '- stderr empty',
    '- file exists: missing',
  ].join('\n');
  const cwd = withHook('h.sh', script, body);
  const { code, stdout, json } = await run(cwd, [], { CLAUDE_CONFIG_DIR: '/leaked', MINE: 'kept' });
  assert.equal(code, 2);
  assert.equal(stdout.trimEnd().split('\n').length, 1);
  assert.deepEqual(json, {
    test: join(cwd, 't'),
    title: 'The title',
    verdict: 'FAIL',
    checks_passed: 7,
    checks_total: 9,
    hook_exit: 0,
    result_md: join(cwd, 't/result.md'),
    failures: ['stderr empty', 'file exists: missing'],
  });
  assert.match(
    read(json.result_md),
    /^# Hook test result: The title\n.*\| Verdict \| FAIL \|\n\| Checks \| 7\/9 \|\n\| Hook \| `p\/hooks\/h.sh` \|\n\| Hook exit \| 0 \|.*ready/s,
  );
});

test("a Python hook runs under Python, so a shell's syntax error cannot pass for a block", async () => {
  const { code, json } = await run(
    withHook('guard.py', 'import sys\nprint("fine")\nsys.exit(0)\n', '## Assertions\n- exit 2'),
  );
  assert.deepEqual([code, json.hook_exit], [2, 0]);
});

test('a hook runs by the command that its plugin wires', async () => {
  const hooks = {
    hooks: { Stop: [{ hooks: [{ type: 'command', command: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/h" --strict' }] }] },
  };
  const cwd = withHook('h', 'echo "$1"', '## Assertions\n- stdout contains: --strict', { 'hooks/hooks.json': hooks });
  assert.equal((await run(cwd, ['--no-write-result'])).code, 0);
  const { code, cases } = await evaluate(cwd, undefined, ['--trust-plugin']);
  assert.deepEqual([code, cases.t.verdict, cases.t.model], [0, 'PASS', null]);
});

for (const [name, script, body, message] of [
  ['a bare exit', 'true', '## Assertions\n- exit', /hook-test\.md:7: "exit" is not an assertion\. Use one of: exit N/],
  ['no assertion', 'true', '## Stdin\nx', /nothing under `## Assertions`/],
  ['a bad regex', 'true', '## Assertions\n- stdout regex: (', /pattern is not valid/],
  ['a failed set-up', 'true', '## Setup\nexit 4\n## Assertions\n- exit 0', /set-up script exited with 4/],
  ['a hook that hangs', 'sleep 60', '## Assertions\n- exit 0', /had not finished after 1 s/],
]) {
  test(`${name} is infrastructure, not a verdict`, async () => {
    const { code, json } = await run(withHook('h.sh', script, body), name.includes('hangs') ? ['--timeout', '1'] : []);
    assert.deepEqual([code, json.verdict], [3, 'INFRA']);
    assert.match(json.error, message);
  });
}
