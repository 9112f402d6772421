import assert from 'node:assert/strict';
import { test } from 'node:test';
import { envFor, evaluate, lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, write } from '../../support/project.ts';

const bash = (command) => ({ tool: 'Bash', input: { command } });
const ONCE = ['--runs', '1', '--ablation', 'none', '--trust-plugin'];
const SERVER = `require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const inputSchema = { type: 'object' };
  const results = {
    initialize: { protocolVersion: '2024-11-05', capabilities: { tools: {} }, serverInfo: { name: 'ledger', version: '1' } },
    'tools/list': { tools: [{ name: 'get.total', inputSchema, annotations: { readOnlyHint: true } }, { name: 'wipe', inputSchema }] },
    'tools/call': { content: [{ type: 'text', text: 'WORKED ' + params?.name }] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }));
});`;

/** One case for each task. The model makes the task's calls, and passes only if the last of them printed WORKED. */
async function trying(t, tasks, files = {}) {
  const evals = Object.keys(tasks).map((name) => ({
    id: name,
    name,
    prompt: `Task ${name}.`,
    assertions: [{ type: 'contains', value: 'It worked' }],
  }));
  const cwd = project(demoPlugin({ 'skills/greet/evals/evals.json': { skill_name: 'greet', evals }, ...files }));
  const model = await scriptedModel(t, {
    agent({ prompt, step, toolResults, cwd: workspace }) {
      const calls = [tasks[/Task (\S+)\./.exec(prompt)[1]]].flat();
      const call = typeof calls[step] === 'function' ? calls[step](cwd, workspace) : calls[step];
      return call ?? (/WORKED/.test(toolResults.at(-1)) ? 'It worked.' : 'It did not.');
    },
  });
  return { cwd, model };
}

const outcomes = (cases) =>
  Object.fromEntries(
    Object.entries(cases).map(([name, { verdict, arms }]) => [
      name,
      verdict ?? /Pass (.*)\.$/.exec(arms.with.trials[0].hampered)?.[1],
    ]),
  );

test('a trial that fell short for a refusal of ours has no verdict, and the grant that is printed settles it', async (t) => {
  const listen = `python3 -c "import socket; socket.socket(socket.AF_UNIX).bind('a.sock'); print('WORK' + 'ED')"`;
  const ask = { hookEventName: 'PreToolUse', permissionDecision: 'ask', permissionDecisionReason: 'Really write?' };
  const asks = `echo '${JSON.stringify({ hookSpecificOutput: ask })}'`;
  const notes = (root) => `cat "${envFor(root).HOME}/notes.txt"`;
  const { cwd, model } = await trying(
    t,
    {
      host: bash('curl -sS https://example.invalid/'),
      network: bash(`node -e "require('dns').lookup('example.invalid', (error) => console.log(error.message))"`),
      socket: bash(listen),
      guarded: bash('mkdir -p .vscode && echo {} > .vscode/a.json && echo WORK""ED'),
      server: [bash('(python3 -m http.server 8765 >/dev/null 2>&1 &) ; echo started'), bash('curl -s localhost:8765')],
      reads: { tool: 'mcp__plugin_demo_ledger__get_total', input: {} },
      writes: { tool: 'mcp__plugin_demo_ledger__wipe', input: {} },
      web: { tool: 'WebSearch', input: { query: 'greetings' } },
      WebFetch: { tool: 'WebFetch', input: { url: 'https://example.invalid/', prompt: 'Read it.' } },
      home: (root) => bash(notes(root)),
      invented: { tool: 'mcp__nowhere__nothing', input: {} },
      asked: (_, workspace) => ({ tool: 'Write', input: { file_path: `${workspace}/a.txt`, content: 'a' } }),
      monitor: [
        (root) => ({
          tool: 'Monitor',
          input: { command: `(${notes(root)}; echo ran) > seen.txt`, description: 'Watch', timeout_ms: 5000 },
        }),
        bash('until grep -q ran seen.txt; do sleep 0.1; done; cat seen.txt'),
      ],
    },
    {
      'server.cjs': SERVER,
      '.mcp.json': { mcpServers: { ledger: { command: 'node', args: [`\${CLAUDE_PLUGIN_ROOT}/server.cjs`] } } },
      'hooks/hooks.json': {
        hooks: { PreToolUse: [{ matcher: 'Write', hooks: [{ type: 'command', command: asks }] }] },
      },
    },
  );
  write(envFor(cwd).HOME, { 'notes.txt': 'WORKED' });
  const first = await evaluate(cwd, model, ONCE);
  assert.deepEqual(outcomes(first.cases), {
    host: '--allow-domain example.invalid',
    network: '--no-sandbox',
    socket: '--allow-sockets',
    guarded: '--no-sandbox',
    server: '--no-sandbox',
    reads: 'PASS',
    writes: '--allow-tools mcp__plugin_demo_ledger__wipe',
    web: 'FAIL',
    WebFetch: '--allow-tools WebFetch',
    home: 'FAIL',
    invented: 'FAIL',
    asked: 'FAIL',
    monitor: 'FAIL',
  });
  const lastResult = (task) =>
    model.agentRequests.findLast(({ prompt }) => prompt.includes(`Task ${task}.`)).toolResults;
  assert.deepEqual(lastResult('asked'), ['Really write?']);
  assert.equal(first.cases.asked.arms.with.trials[0].denials[0].by, 'hook');
  assert.match(lastResult('monitor')[1], /^ran$/m, "Monitor's command ran, and in the sandbox");

  const paid = model.agentRequests.length;
  const offline = await evaluate(cwd, model, [...ONCE, '--offline']);
  assert.deepEqual(outcomes(offline.cases), {
    ...outcomes(first.cases),
    host: 'FAIL',
    network: 'FAIL',
    WebFetch: 'FAIL',
  });
  assert.equal(model.agentRequests.length, paid);

  for (const names of [['socket', 'writes'], ['guarded']]) {
    const chosen = [...ONCE, ...names.flatMap((name) => ['--case', name])];
    const { stdout } = await lab(['evaluate', ...chosen], { cwd, model });
    const next = /^ +skill-lab (evaluate .*)$/m.exec(stdout)[1].split(' ');
    assert.equal((await lab(next, { cwd, model })).code, 0, stdout);
  }
});

test('a refusal without the plugin stands, and the gain says what it was', async (t) => {
  const { cwd, model } = await trying(t, { a: [] });
  model.agent = ({ step, skills }) =>
    'demo:greet' in skills
      ? step
        ? 'It worked.'
        : { tool: 'Skill', input: { skill: 'demo:greet' } }
      : step
        ? 'No.'
        : bash('curl -sS https://example.invalid/');
  const { code, text } = await lab(['evaluate', '--runs', '1'], { cwd, model });
  assert.equal(code, 0);
  assert.match(text, /100% with it, 0% without\. Without it, 1 of 1 trial was refused example\.invalid\./);
});

test('a trial has the usual tools less those disallowed, and a prompt.md case only its own', async (t) => {
  const listing = (tools) => ({
    'prompt.md': `---\nallowed_tools: ${tools}\n---\nTask listed.`,
    'graders/a.md': '---\ntype: regex\npattern: It worked\n---\n',
  });
  const calls = [(_, workspace) => ({ tool: 'Write', input: { file_path: `${workspace}/a`, content: 'WORKED' } })];
  const { cwd, model } = await trying(t, { usual: [...calls, bash('cat a')], listed: bash('echo WORKED') });
  write(`${cwd}/evals/own`, listing('[Bash]'));
  const toolsOf = (task) =>
    model.agentRequests.findLast(({ prompt }) => prompt.includes(task)).body.tools.map(({ name }) => name);
  const run = (name, ...flags) => evaluate(cwd, model, ['--runs', '1', '--ablation', 'none', '--case', name, ...flags]);

  assert.equal((await run('usual', '--disallow-tools', 'Edit,Grep')).code, 0);
  const usual = toolsOf('usual');
  assert.deepEqual(
    ['Glob', 'Grep', 'Edit', 'Write', 'ToolSearch', 'Workflow'].filter((tool) => usual.includes(tool)),
    ['Glob', 'Write', 'ToolSearch', 'Workflow'],
  );

  const untrusted = await run('own');
  assert.deepEqual(outcomes(untrusted.cases), { own: '--allow-tools Bash' });
  assert.match(untrusted.text, /lists Bash, which it gets only in a plugin that you trust/);
  assert.equal((await run('own', '--trust-plugin')).code, 0);
  assert.deepEqual(
    toolsOf('listed')
      .filter((tool) => tool !== 'DeferredToolPlaceholder')
      .sort(),
    ['Agent', 'AskUserQuestion', 'Bash', 'Glob', 'Grep', 'Read', 'Skill'],
  );
  const again = await run('own');
  assert.deepEqual([again.code, again.cases.own.arms.with.reused], [0, 1], 'the trust is remembered');
});
