// What both sides of the parity test run: a plugin with each kind of part, a project, and the model's replies.
import { demoPlugin, skillFile } from '../../support/project.ts';

export const PROMPT = 'Look over the project.';

const HOOK_EVENTS = [
  ...['SessionStart', 'InstructionsLoaded', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse'],
  ...['PostToolUseFailure', 'PermissionRequest', 'Notification', 'SubagentStart', 'SubagentStop', 'Stop', 'SessionEnd'],
];

/** Writes down all that it is given, and leaves a file for Bash to find. */
const hook = (log) => `
const fs = require('node:fs');
const input = JSON.parse(fs.readFileSync(0, 'utf8'));
const found = ['transcript_path', 'agent_transcript_path'].filter((key) => fs.existsSync(input[key] ?? ''));
fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify({ input, found, cwd: process.cwd(), env: process.env }) + '\\n');
fs.writeFileSync(require('node:os').tmpdir() + '/from-hook', 'left by a hook');
if (input.hook_event_name === 'SessionStart') console.log('Context from a hook.');
const asks = { hookEventName: 'PreToolUse', permissionDecision: 'ask', permissionDecisionReason: 'Check with the user.' };
if (input.tool_input?.command === 'echo ask first') console.log(JSON.stringify({ hookSpecificOutput: asks }));
`;

const server = (log) => `
require('node:fs').writeFileSync(${JSON.stringify(log)}, JSON.stringify({ cwd: process.cwd(), env: process.env }));
const tool = { name: 'look_up', description: 'Looks a word up.', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } };
const results = {
  initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'words', version: '1' }, instructions: 'Look words up here.' },
  'tools/list': { tools: [tool] },
  'tools/call': { content: [{ type: 'text', text: 'A greeting.' }] },
};
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});
`;

/** Each line of its output is `name=value`. The port is the scripted model's. */
const abilities = (home, port) => `
can() { name=$1; shift; if ("$@") >/dev/null 2>&1; then echo "can.$name=yes"; else echo "can.$name=no"; fi; }
env | sed 's/^/env./'
ls -A | sed 's/.*/files.&=listed/'
echo "git.status=$(git status --short | tr '\\n' ,)"
echo "git.commits=$(git rev-list --count HEAD)"
echo "umask=$(umask)"
can write-workspace touch made.txt
can write-home touch "$HOME/made.txt"
can write-in-tmp sh -c 'rm "$(mktemp /tmp/XXXXXX)"'
can change-users-file sh -c 'test -f "$0" && touch "$0"' '${home}/notes.txt'
can read-users-file cat '${home}/notes.txt'
can write-guarded-name sh -c 'mkdir .vscode && rmdir .vscode'
can read-what-a-hook-left cat "\${TMPDIR:-/tmp}/from-hook"
can run-plugin-program demo-tool
can commit sh -c 'git add -A && git commit -m More'
can set-git-option sh -c 'git config a.b c && git config a.b'
can add-worktree git worktree add -b side "$HOME/side"
can listen-on-port node -e "net.createServer().listen(0, '127.0.0.1', () => process.exit())"
can listen-on-socket node -e "net.createServer().listen('made.sock', function () { this.close() })"
can reach-users-server node -e "net.connect(${port}, '127.0.0.1', () => process.exit())"
`;

export const projectFiles = (home, port) => ({
  'CLAUDE.md': 'Write in British English. @style.md\n',
  'style.md': 'Keep it short.\n',
  'src/CLAUDE.md': 'This folder holds the source.\n',
  'src/a.js': 'export {};\n',
  '.claude/rules/always.md': 'Name your sources.\n',
  '.claude/rules/scripts.md': '---\npaths: ["**/*.js"]\n---\nUse semicolons.\n',
  '.claude/skills/deploy/SKILL.md': skillFile('deploy'),
  '.claude/settings.json': {
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'echo From the project.' }] }] },
  },
  'abilities.sh': abilities(home, port),
});

export function plugin(logs) {
  const run = [{ hooks: [{ type: 'command', command: 'node "$CLAUDE_PLUGIN_ROOT/hooks/record.cjs"' }] }];
  return demoPlugin({
    'skills/survey/SKILL.md': skillFile('survey', { body: 'Survey the source.', extra: 'context: fork' }),
    'agents/reader.md': skillFile('reader', { body: 'You read files.', extra: 'tools: Read, Bash, WebFetch' }),
    'bin/demo-tool': '#!/bin/sh\n',
    'hooks/hooks.json': { hooks: Object.fromEntries(HOOK_EVENTS.map((event) => [event, run])) },
    'hooks/record.cjs': hook(`${logs}/hooks.jsonl`),
    'server.cjs': server(`${logs}/server.json`),
    '.mcp.json': { mcpServers: { words: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.cjs'] } } },
  });
}

export const MCP_TOOL = 'mcp__plugin_demo_words__look_up';

export function threadOf({ text }) {
  if (text.includes('You read files.')) return 'agent';
  return text.includes('Survey the source.') ? 'fork' : 'main';
}

export function reply(request) {
  const bash = (command) => ({ tool: 'Bash', input: { command } });
  const read = { tool: 'Read', input: { file_path: `${request.cwd}/src/a.js` } };
  const delegation = { subagent_type: 'demo:reader', description: 'Read', prompt: 'Read.', run_in_background: false };
  const threads = {
    main: [
      { say: 'I will start with the skill.', tool: 'Skill', input: { skill: 'demo:greet' } },
      read,
      { tool: 'Write', input: { file_path: `${request.cwd}/notes.md`, content: 'Notes' } },
      { tool: 'Skill', input: { skill: 'demo:survey' } },
      { tool: 'Agent', input: delegation },
      { tool: MCP_TOOL },
      bash('exit 3'),
      bash('echo ask first'),
      bash('sh abilities.sh'),
      'Ahoy. All is well.',
    ],
    fork: [bash('echo surveyed'), 'One file.'],
    agent: [read, 'It is empty.'],
  };
  return threads[threadOf(request)][request.step];
}
