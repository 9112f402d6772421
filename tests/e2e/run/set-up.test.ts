import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { call, MCP_SERVER } from '../../support/plugin-eval.ts';
import { allText, demoPlugin, project, rubric, skillFile } from '../../support/project.ts';

const option = (more) => ({ type: 'string', title: 'A title', description: 'What it is.', required: true, ...more });
const SECRET = 'open-sesame';

test("effort and options reach the trial as in real use, and neither the judge's effort nor the store", async (t) => {
  const hook = { type: 'command', command: 'echo "The hook has $CLAUDE_PLUGIN_OPTION_LOGIN."' };
  const args = [`\${CLAUDE_PLUGIN_ROOT}/server.cjs`, `\${user_config.login}`];
  const files = {
    'skills/greet/SKILL.md': skillFile('greet', { body: `The skill has \${user_config.region}.` }),
    'hooks/hooks.json': { hooks: { SessionStart: [{ hooks: [hook] }] } },
    'server.cjs': MCP_SERVER,
    '.mcp.json': { mcpServers: { desk: { command: 'node', args } } },
    'evals/a/test.md': rubric('/greet'),
  };
  const cwd = project(demoPlugin(files, { userConfig: { region: option(), login: option({ sensitive: true }) } }));
  const tool = 'mcp__plugin_demo_desk__whoami';
  const model = await scriptedModel(t, { agent: steps(call(tool), ({ toolResults }) => `Ahoy, ${toolResults}.`) });
  const { judge } = model;
  model.judge = () => ({ error: { status: 429, headers: { 'x-should-retry': 'false' } } });
  const secret = ['--plugin-option', `login=${SECRET}`];
  const flags = ['--effort=high', '--plugin-option=region=eu', ...secret, '--trust-plugin', '--allow-tools', tool];
  const stopped = await lab(['evaluate', ...flags], { cwd, model });
  assert.match(stopped.text, /Effort: high\./);
  const last = model.agentRequests.at(-1);
  for (const each of ['The skill has eu.', `The hook has ${SECRET}.`, `the real ${SECRET}`])
    assert.ok(last.text.includes(each), each);

  model.judge = judge;
  const without = await lab(['evaluate', '--resume'], { cwd, model });
  assert.match(without.text, /The option login has no value.*--plugin-option login=VALUE/);
  const { code, text } = await lab(['evaluate', '--resume', ...secret], { cwd, model });
  assert.deepEqual([code, model.agentRequests.at(-1) === last], [0, true], text);
  assert.match(text, /1 trial.* on \S+ at high effort,/);
  const efforts = [last, model.judgeRequests.at(-1)].map(({ body }) => body.output_config.effort);
  assert.deepEqual(efforts, ['high', 'medium']);
  const kept = [stopped.text, text, allText(join(cwd, '.skill-lab')), allText(join(cwd, 'evals'))];
  assert.ok(!kept.join().includes(SECRET));
});

test("a server that dies at its start is reported in its own words, and a model's lesser effort as it was", async (t) => {
  const files = {
    'server.cjs': "require('a-missing-package');",
    '.mcp.json': {
      mcpServers: {
        desk: { command: 'node', args: [`\${CLAUDE_PLUGIN_ROOT}/server.cjs`] },
        gone: { command: 'no-such-program' },
      },
    },
    'evals/a/test.md': rubric('Greet me.'),
  };
  const cwd = project(demoPlugin(files));
  const model = await scriptedModel(t);
  const flags = [
    '--trust-plugin',
    '--model=claude-sonnet-4-6',
    '--effort=xhigh',
    '--allow-tools',
    'mcp__plugin_demo_desk',
  ];
  const { code, cases } = await evaluate(cwd, model, flags);
  assert.equal(code, 3);
  assert.match(cases.a.reason, /plugin:demo:desk did not start: .*Cannot find module 'a-missing-package'/);
  assert.doesNotMatch(cases.a.reason, /--env|Module\._load/);
  assert.deepEqual([cases.a.effort_asked, cases.a.effort], ['xhigh', 'high']);
});
