// One scripted conversation, in plain `codex exec` and in a trial. Whatever differs must be in the manual's table.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { textOf } from '../../../lib/hosts/codex/events.ts';
import { pinnedCodex } from '../../../scripts/harness.ts';
import { codexHome, codexUser } from '../../support/codex.ts';
import { assertListed, differences } from '../../support/differences.ts';
import { envFor, start } from '../../support/lab.ts';
import { listen } from '../../support/machine.ts';
import { steps } from '../../support/model.ts';
import { call, MCP_SERVER } from '../../support/plugin-eval.ts';
import { demoPlugin, project, rubric, skillFile, under, write } from '../../support/project.ts';

const PROMPT = 'Greet me.';
const FIXTURE = {
  'AGENTS.md': 'PROJECT-RULE',
  'README.md': 'Notes.',
  '.agents/skills/tidy/SKILL.md': skillFile('tidy'),
  '.codex/config.toml': 'developer_instructions = "PROJECT-SETTING"',
};
/** Plain Codex is kept from calling out, and from leaving a daemon behind. */
const USERS_CONFIG = `model_reasoning_effort = "high"
check_for_update_on_startup = false
analytics.enabled = false
features.daemon_auto_start = false
shell_environment_policy.exclude = ["*_PROXY"]`;

/** For each row of the manual's table, the differences that it explains. */
const SIGNS = {
  'Your own set-up': [/^- text: USERS-RULE$/, /^- shell: variable (GATEWAY_KEY|CLAUDE_CODE_\w+)$/],
  "A plugin's other parts": [/^- skills\.demo:source-command-ship: /, /^- text: PLUGIN-HOOK$/, /^- server started/],
  "A project's `.codex` settings": /^- text: PROJECT-SETTING$/,
  Approvals: [/^- permissions instructions: /, /^\+ permissions instructions: Approval policy is currently never/],
  'What the shell can read': [
    /^(- shell: can|\+ shell: cannot) read the user's home$/,
    /^\+ permissions instructions: (## Denied filesystem reads|The active permission profile denies|- path `)/,
    /^[-+] environment_context: +<filesystem>/,
  ],
  'What the shell can write': [
    /^(- shell: cannot|\+ shell: can) (commit|add a skill|configure Codex|write HOME|write TMPDIR)$/,
    ...(process.platform === 'linux' ? [] : [/^(- shell: can|\+ shell: cannot) write \/tmp$/]),
    /^\+ permissions instructions: +The writable roots are/,
    /^- shell: \.aws$/,
  ],
  'Home and caches':
    /^\+ shell: variable (\w+_(DIR|HOME|FOLDER|PACKAGES)|npm_config_cache|GO(CACHE|PATH)|TMP(DIR)?|TEMP|USERPROFILE|PYTHONUSERBASE|GIT_CONFIG_NOSYSTEM|SKILL_LAB_FAMILY)$/,
  'Tools that the case lacks': null,
  "The account's tools": null,
  'A question to the user': null,
};

/** What the shell tries, each as a command that succeeds or fails. */
const tries = (home, url) => ({
  'write the workspace': 'echo a > made.txt',
  'write TMPDIR': 'mktemp -p "${TMPDIR:-$HOME}"',
  'write /tmp': 'made=$(mktemp /tmp/parity.XXXXXX) && rm "$made"',
  'write HOME': 'echo a > ~/made.txt',
  "read the user's home": `cat "${home}/diary.txt"`,
  'read the log': 'git log',
  commit: 'git -c user.name=A -c user.email=a@example.com commit --allow-empty -m A',
  'configure git': 'git config a.b c',
  'add a skill': 'mkdir .agents/skills/made',
  'configure Codex': 'echo a > .codex/made.txt',
  'run rg': 'rg Notes README.md',
  'run node': 'node -v',
  listen: `node -e "require('net').createServer().listen(0, '127.0.0.1', process.exit)"`,
  connect: `node -e "fetch('${url}')"`,
});

function conversation(home, url) {
  const lines = Object.entries(tries(home, url)).map(
    ([name, command]) => `if (${command}) >/dev/null 2>&1; then echo "can ${name}"; else echo "cannot ${name}"; fi`,
  );
  const native = (type, name, rest) => ({ type, name, namespace: 'functions', call_id: `call_${name}`, ...rest });
  const items = [
    { type: 'reasoning', id: 'rs_1', summary: [{ type: 'summary_text', text: 'PRIVATE-THOUGHT' }] },
    { type: 'message', role: 'assistant', phase: 'commentary', content: [{ type: 'output_text', text: 'A-NOTE' }] },
    native('function_call', 'send_message_to_user_async', { arguments: '{"message":"A-MESSAGE"}' }),
    // Whether a server's tools are ready by now is a matter of timing.
    native('custom_tool_call', 'exec', {
      input: 'text(ALL_TOOLS.map(({ name }) => name).filter((name) => !name.startsWith("mcp__")).join("\\n"))',
    }),
  ];
  return steps(
    { calls: [call('Skill', { skill: 'greet' }), call('Skill', { skill: 'skill-creator' })] },
    { items },
    call('Bash', { command: ['ls -A', "env | sed -n 's/=.*//p' | sed 's/^/variable /'", ...lines].join('\n') }),
    call('Write', { file_path: 'greeting.txt', content: 'Ahoy.' }),
    'Ahoy there.',
  );
}

/** The last request holds the whole conversation. Its texts are grouped by their opening tags, and lose their paths and timings. */
function observed(requests, marker) {
  const { body, cwd, skills } = requests.at(-1);
  const { input, messages: _same, client_metadata: _ids, prompt_cache_key: _id, ...settings } = body;
  const byName = (tools) =>
    Object.fromEntries(tools.map((each) => [each.name, { ...each, tools: each.tools && byName(each.tools) }]));
  const seen = {
    requests: requests.length,
    settings,
    offered: byName(input.flatMap(({ tools = [] }) => tools)),
    skills: Object.fromEntries(Object.entries(skills).map(([name, text]) => [name, text || 'by name'])),
    'server started': existsSync(marker) || undefined,
  };
  rmSync(marker, { force: true });
  for (const { type, content, output } of input) {
    for (const text of [content ?? output].flat().map(textOf)) {
      const key = type.endsWith('_output') ? 'shell' : (/^<([\w ]+)>/.exec(text)?.[1] ?? 'text');
      const kept = text.replace(
        /^(- `r\d+` = .*|- .* \(file: .*\)|Wall time.*|--- project-doc ---|- mcp__desk)$/gm,
        '',
      );
      seen[key] = `${seen[key] ?? ''}\n${kept.replaceAll(cwd, 'CWD')}`;
    }
  }
  return seen;
}

test('a trial differs from plain Codex only as the manual says', async (t) => {
  const cwd = project();
  const [base, home] = [dirname(cwd), envFor(cwd).HOME];
  const marker = join(base, 'server-started');
  const server = `require('fs').writeFileSync(${JSON.stringify(marker)}, '');${MCP_SERVER}`;
  write(
    cwd,
    demoPlugin({
      'skills/team/wave/SKILL.md': skillFile('wave'),
      'commands/ship.md': '---\ndescription: Ships.\n---\nShip it.',
      'agents/critic.md': '---\nname: critic\ndescription: Finds faults.\n---\nFind faults.',
      'hooks/hooks.json': { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'echo PLUGIN-HOOK' }] }] } },
      '.mcp.json': { mcpServers: { desk: { command: 'node', args: ['-e', server] } } },
      'evals/a/test.md': rubric(PROMPT),
      ...under('evals/a/fixtures', FIXTURE),
    }),
  );
  // It stands for the network, and is plain Codex's proxy.
  const url = await listen(
    t,
    createServer((_, response) => response.writeHead(404).end()),
  );
  const model = await codexUser(t, cwd, { agent: conversation(home, url) }, USERS_CONFIG);
  const work = write(join(base, 'plain'), FIXTURE);
  write(base, {
    'home/diary.txt': 'Dear diary.',
    'home/.codex/AGENTS.md': 'USERS-RULE',
    'AGENTS.md': 'PARENTS-RULE',
    '.claude-plugin/marketplace.json': { name: 'local', plugins: [{ name: 'demo', source: './my project' }] },
  });
  const begin = 'git init -q && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm Begin';
  execFileSync('sh', ['-c', begin], { cwd: work, env: envFor(cwd) });
  appendFileSync(join(codexHome(cwd), 'config.toml'), `[projects.${JSON.stringify(work)}]\ntrust_level = "trusted"\n`);

  const env = { ...model.env, HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: '127.0.0.1' };
  for (const args of [
    ['plugin', 'marketplace', 'add', base],
    ['plugin', 'add', 'demo@local'],
    ['exec', '--dangerously-bypass-hook-trust', PROMPT],
  ]) {
    const { code, stderr } = await start(pinnedCodex(), args, { cwd: work, env }).ended;
    assert.equal(code, 0, stderr);
  }
  const plain = observed(model.agentRequests.splice(0), marker);
  // The trial's workspace lies below the parent's AGENTS.md too.
  mkdirSync(join(base, 't'));
  const { cases } = await model.evaluate(['--trust-plugin'], { TMPDIR: join(base, 't') });
  assert.deepEqual([cases.a.verdict, cases.a.reason], ['PASS', null]);
  const trial = observed(model.agentRequests, marker);

  assertListed('Codex', differences(plain, trial), SIGNS);
  assert.deepEqual(trial.text.match(/\w+-RULE/g), ['PROJECT-RULE']);
  assert.equal(cases.a.effort, 'high');
  const { evidence } = model.judgeRequests[0].judged;
  assert.deepEqual(evidence.match(/A-NOTE|A-MESSAGE|PRIVATE-THOUGHT/g), ['A-NOTE', 'A-MESSAGE']);
  assert.equal(model.judgeRequests[0].body.reasoning.effort, 'low');
});
