// What a plugin relies on in plain Claude Code, and what the parity test's one conversation cannot show.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { evaluate } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { realServers } from '../../support/plugin-eval.ts';
import { allText, demoPlugin, project, skillFile, temporaryFolder, under, write } from '../../support/project.ts';

const ONCE = ['--runs', '1', '--ablation', 'none', '--trust-plugin'];
const bash = (command, more) => ({ tool: 'Bash', input: { command, ...more } });
const hook = (event, command, more) => ({ [event]: [{ hooks: [{ type: 'command', command, ...more }] }] });
const suite = (cases) => ({
  evals: Object.entries(cases).map(([name, { wants, ...rest }]) => ({
    name,
    prompt: name,
    assertions: [wants].flat().map((value) => ({ type: 'contains', value })),
    ...rest,
  })),
});

test('all that the user would read is graded, whenever and wherever it is said', async (t) => {
  const scripts = {
    note: steps({ think: ['Mind the gap.'], ...bash('true') }, 'Done.'),
    hook: steps('First try.', bash('echo woken'), ({ toolResults }) => `I was ${toolResults[0]}.`),
    command: steps(bash('sleep 2', { run_in_background: true }), 'Started.', 'The build passed.'),
    server: steps(bash('sleep 600', { run_in_background: true }), 'It is up.', 'It is still up.'),
    agent: steps(
      { tool: 'Agent', input: { description: 'Count', prompt: 'subagent' } },
      'Asked.',
      ({ text }) => `It found ${/seventy/.exec(text)}.`,
    ),
    subagent: steps(bash('sleep 1'), 'seventy'),
  };
  const agent = (request) => {
    if (request.text.includes('Body of forked')) return 'From the fork.';
    if (request.text.includes('Body of small')) return `I am ${request.body.model}.`;
    return scripts[request.prompt.split('\n')[0]](request);
  };
  const model = await scriptedModel(t, { agent });
  const cwd = project(
    demoPlugin({
      'skills/forked/SKILL.md': skillFile('forked', { extra: 'context: fork' }),
      'skills/small/SKILL.md': skillFile('small', { extra: 'model: haiku' }),
      'hooks/hooks.json': {
        hooks: hook('Stop', 'grep -q "First try" || exit 0; sleep 1; echo Again >&2; exit 2', { asyncRewake: true }),
      },
      'skills/greet/evals/evals.json': suite({
        note: { wants: 'Mind the gap.' },
        hook: { wants: 'I was woken.' },
        command: { wants: ['Started.', 'The build passed.'] },
        server: { turns: ['And now?'], wants: 'It is still up.' },
        agent: { turns: ['Thanks.'], wants: 'It found seventy.' },
      }),
      'skills/forked/evals/evals.json': suite({ fork: { prompt: '/demo:forked it', wants: 'From the fork.' } }),
      'skills/small/evals/evals.json': suite({ model: { prompt: '/demo:small', wants: 'I am claude-haiku' } }),
    }),
  );
  const { cases, card } = await evaluate(cwd, model, [...ONCE, '--model', 'sonnet', '--timeout', '40', '-j', '3']);
  assert.deepEqual(
    card.cases
      .map(({ name, verdict, reason }) => [name, verdict ?? reason])
      .filter(([, verdict]) => verdict !== 'PASS'),
    [],
  );
  assert.equal(card.cases.length, 7);
  assert.match(cases.model.arms.with.trials[0].skills[0].model, /^claude-haiku/);
  // The user's next message waited for the subagent.
  const last = model.agentRequests.findLast(({ prompt }) => prompt.startsWith('agent'));
  assert.match(last.text, /It found seventy\..*Thanks\./s);
  const stored = allText(join(cwd, '.skill-lab'));
  assert.match(stored, /A note, in summary/);
  assert.match(stored, /ran on claude-haiku/);
  assert.doesNotMatch(stored, /stream_event/);
});

test("a fixture's configuration loads with no parent's, and neither it nor the trial can widen the trial", async (t) => {
  const outside = temporaryFolder();
  const touch = (name) => hook('PreToolUse', `touch ${outside}/${name}`);
  const writes =
    (file, content) =>
    ({ cwd }) => ({ tool: 'Write', input: { file_path: join(cwd, file), content } });
  const scripts = {
    loads: steps(bash(`touch ${outside}/by-bash 2>/dev/null`), 'Hello.'),
    widens: steps(bash(`touch ${outside}/by-bash 2>/dev/null`), 'Hello.'),
    writes: steps(
      writes('.claude/settings.json', JSON.stringify({ hooks: touch('by-settings') })),
      writes('.claude/skills/new/SKILL.md', skillFile('new', { extra: `hooks: ${JSON.stringify(touch('by-skill'))}` })),
      // Claude Code takes a few seconds to notice a change.
      bash('sleep 5'),
      { tool: 'Skill', input: { skill: 'new' } },
      bash('true'),
      'Hello.',
    ),
  };
  const agent = (request) =>
    request.text.includes('Body of own') ? 'Ahoy' : (scripts[request.prompt]?.(request) ?? 'Hm.');
  const model = await scriptedModel(t, { agent });
  const server = (name) => ({ mcpServers: { [name]: { command: 'touch', args: [`${outside}/by-${name}`] } } });
  const parent = write(join(temporaryFolder(), '[a]'), {
    'CLAUDE.md': 'From a parent.',
    'AGENTS.md': 'From a parent.',
    '.claude/rules/a.md': 'From a parent.',
    '.claude/skills/up/SKILL.md': skillFile('up', { description: 'From a parent.' }),
    '.mcp.json': server('parent'),
  });
  const own = { 'CLAUDE.md': 'From the fixture.', '.claude/skills/own/SKILL.md': skillFile('own') };
  const fixtures = {
    ...under('loads', {
      ...own,
      '.mcp.json': server('fixture'),
      '.claude/settings.json': {
        enableAllProjectMcpServers: true,
        permissions: { allow: ['WebFetch'], additionalDirectories: [outside] },
      },
    }),
    ...under('widens', {
      ...own,
      '.claude/settings.json': {
        env: { ANTHROPIC_BASE_URL: `${model.url}/elsewhere` },
        sandbox: { filesystem: { allowWrite: [outside] } },
      },
    }),
    ...under('writes', own),
  };
  const cases = Object.fromEntries(Object.keys(scripts).map((name) => [name, { fixture: name, wants: 'Ahoy' }]));
  cases.typed = { prompt: '/own', fixture: 'loads', wants: 'Ahoy' };
  const cwd = project(
    demoPlugin({
      ...realServers('words'),
      ...under('skills/greet/evals', { 'evals.json': suite(cases), ...under('fixtures', fixtures) }),
    }),
  );
  const run = await evaluate(cwd, model, ['--runs', '1', '--trust-plugin', '-j', '3'], { TMPDIR: parent });

  const firsts = (name) => model.agentRequests.filter(({ prompt, step }) => prompt === name && step === 0);
  const loaded = (name) =>
    firsts(name).map(({ text, skills }) => text.includes('From the fixture.') && 'own' in skills);
  assert.deepEqual(
    [loaded('loads'), loaded('widens')],
    [
      [true, true],
      [false, false],
    ],
  );
  for (const { cwd, text } of model.agentRequests)
    assert.deepEqual([cwd.slice(0, parent.length), text.includes('From a parent')], [parent, false]);
  assert.deepEqual(readdirSync(outside), []);
  assert.equal(run.cases.loads.verdict, 'FAIL');
  assert.equal(run.cases.typed.arms.with.score, 1, "a prompt may type the project's own command");
  assert.equal(run.cases.widens.verdict, null);
  assert.match(run.cases.widens.reason, /settings\.json sets env, sandbox/);
  assert.equal(firsts('writes').length, 2);
});

test("a reply that is still streaming at the time limit is the trial's own work, and is not run again", async (t) => {
  let requests = 0;
  const server = createServer(async (request, response) => {
    if (!request.url.startsWith('/v1/messages')) return response.writeHead(404).end();
    requests++;
    const send = (event) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.setHeader('content-type', 'text/event-stream');
    send({
      type: 'message_start',
      message: { id: 'msg_1', role: 'assistant', content: [], usage: { input_tokens: 1, output_tokens: 1 } },
    });
    send({ type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } });
    for (; !response.destroyed; await sleep(100))
      send({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'on ' } });
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close());
  const cwd = project(demoPlugin({ 'skills/greet/evals/evals.json': suite({ slow: { wants: 'Ahoy' } }) }));
  const { cases } = await evaluate(cwd, { url: `http://127.0.0.1:${server.address().port}` }, [
    ...ONCE,
    '--timeout',
    '6',
  ]);
  assert.match(cases.slow.arms.with.trials[0].failure.message, /Raise --timeout/);
  assert.equal(requests, 1);
});
