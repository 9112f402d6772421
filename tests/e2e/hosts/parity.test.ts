// One scripted conversation in plain `claude -p` and in a trial. All that differs must be in docs/trials.md.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { pinnedClaude } from '../../../scripts/harness.ts';
import { assertListed, differences } from '../../support/differences.ts';
import { envFor, evaluate, start } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { project, read, temporaryFolder, under, write } from '../../support/project.ts';
import { MCP_TOOL, PROMPT, plugin, projectFiles, reply, threadOf } from './parity-plugin.ts';
import { SIGNS } from './parity-signs.ts';

const MODEL = 'claude-sonnet-5-6';
const COMMIT = 'git init -qb main && git add -A && git commit -qm "Initial commit"';

const pairs = (text) => Object.fromEntries([...text.matchAll(/^([^=\n]+)=(.*)$/gm)].map(([, ...pair]) => pair));

/** Text by the heading that it stands under, so that a sign can name a whole section. */
function sections(text) {
  const found = {};
  for (const part of text.split(/^(?=#+ |<system-reminder>)/m)) {
    const heading = /^#+ (.*)/.exec(part)?.[1] ?? 'text';
    found[heading] = `${found[heading] ?? ''}${part}\n`;
  }
  return found;
}

function textOf(content) {
  if (typeof content === 'string') return content;
  return content
    .map(({ text, content: inner, ...rest }) => [JSON.stringify(rest), text, inner && textOf(inner)].join('\n'))
    .join('\n');
}

function requestSeen({ body: { system, tools, messages, ...parameters }, headers }) {
  const by = (role) => messages.filter((each) => each.role === role).map(({ content }) => textOf(content));
  const roles = messages.map(({ role }) => role);
  return {
    system: sections(textOf(system)),
    tools: Object.fromEntries(tools.map((tool) => [tool.name, tool])),
    order: roles.join(' '),
    messages: Object.fromEntries(roles.map((role) => [role, sections(by(role).join('\n'))])),
    parameters,
    headers: { ...headers, 'content-length': null, 'anthropic-beta': headers['anthropic-beta'].replaceAll(',', '\n') },
  };
}

/** What the model, the hooks, the server and Bash met. */
function observed(requests, logs) {
  const calls = read(logs, 'hooks.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  rmSync(join(logs, 'hooks.jsonl'));
  const nameOf = ({ hook_event_name, tool_name, agent_type, tool_input, file_path }) =>
    [hook_event_name, agent_type, tool_name, tool_input?.skill, tool_input?.command, file_path]
      .filter(Boolean)
      .join('/');
  const abilities = requests.at(-1).toolResults.at(-1);
  const seen = {
    request: Object.fromEntries(requests.map((each) => [`${threadOf(each)}${each.step}`, requestSeen(each)])),
    hook: Object.fromEntries(calls.map((call) => [`<${nameOf(call.input)}>`, call])),
    called: calls.map(({ input }) => nameOf(input)).join('\n'),
    requests: requests.length,
    server: JSON.parse(read(logs, 'server.json')),
  };
  const { cwd, env } = calls.find(({ input }) => input.hook_event_name === 'Stop');
  const places = {
    project: cwd,
    slug: cwd.replace(/\W/g, '-'),
    plugin: env.CLAUDE_PLUGIN_ROOT,
    home: env.HOME,
    tmp: env.TMPDIR,
  };
  // What Bash printed is compared once, and not again in each message and hook that repeats it.
  const once = JSON.stringify(seen).replaceAll(JSON.stringify(abilities).slice(1, -1), '<abilities>');
  return JSON.parse(inCommonTerms(`{"bash":${JSON.stringify(pairs(abilities))},${once.slice(1)}`, places));
}

/** Any two sessions differ in their folders, ids and times. */
function inCommonTerms(text, places) {
  return Object.entries(places)
    .reduce((rest, [name, path]) => rest.replaceAll(path, `<${name}>`), text)
    .replace(
      /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,64}|(?<=cc-socks\/)\d+|(?<=CLAUDE_PID":")\d+|\ba[0-9a-f]{16}\b|(?<=_scripted_)\d+/g,
      '<id>',
    )
    .replace(/[0-9a-f]{7}(?= Initial commit)/g, '<id>')
    .replace(/((?:duration_ms|DurationMs|[tT]okens)\\?"?: ?)\d+/g, (_, key) => `${key}0`);
}

test('a trial differs from plain Claude Code only as the manual says', async (t) => {
  const logs = temporaryFolder();
  const root = project(plugin(logs));
  const { HOME } = envFor(root);
  write(HOME, { 'notes.txt': 'Private.', '.gitconfig': '[user]\nname = Ada\nemail = ada@example.invalid\n' });
  const model = await scriptedModel(t, { agent: reply });
  const files = projectFiles(HOME, new URL(model.url).port);
  const evals = [{ id: 1, prompt: PROMPT, fixture: 'shop', assertions: [{ type: 'contains', value: 'Ahoy' }] }];
  write(root, under('skills/greet/evals', { 'evals.json': { evals }, ...under('fixtures/shop', files) }));
  const env = { TMPDIR: temporaryFolder(), USERS_OWN: 'set' };

  const flags = ['--runs', '1', '--ablation', 'none', '--model', MODEL, '--trust-plugin'];
  const { cases } = await evaluate(root, model, flags, env);
  const [{ verdict, reason }] = Object.values(cases);
  assert.equal(verdict, 'PASS', reason);
  const trial = observed(model.agentRequests.splice(0), logs);

  const cwd = write(join(dirname(root), 'shop'), files);
  await start('sh', ['-c', COMMIT], { cwd }).ended;
  const approved = ['Bash', 'Write', 'Skill', MCP_TOOL].join(',');
  const args = ['-p', PROMPT, '--plugin-dir', root, '--model', MODEL, '--allowedTools', approved];
  const { stdout, stderr } = await start(pinnedClaude(), args, { cwd, model, env: { ...env, PWD: cwd } }).ended;
  assert.equal(stdout.trim(), 'Ahoy. All is well.', stderr);
  const plain = observed(model.agentRequests, logs);

  // Two sides that both failed to load something would agree.
  for (const text of [
    'British English',
    'Keep it short',
    'holds the source',
    'semicolons',
    'deploy',
    'From the project',
    'A greeting.',
  ])
    assert.ok(model.agentRequests.at(-1).text.includes(text), text);
  assert.deepEqual(plain.hook['<SubagentStop/demo:reader>'].found, ['transcript_path', 'agent_transcript_path']);

  // A call that only one side made is one difference, under `called`.
  for (const [{ hook }, other] of [
    [plain, trial],
    [trial, plain],
  ])
    for (const name of Object.keys(hook)) if (!(name in other.hook)) delete hook[name];
  // The same difference shows in many requests and hooks.
  const found = differences(plain, trial).map((line) =>
    line.replace(/^(. (?:request|hook))\.(?:[a-z]+\d+|<.*?>)\./, '$1.'),
  );
  assertListed('Claude Code', [...new Set(found)], SIGNS);
});
