// A plugin that reaches a model in every way that we know of, the model that uses it, and changes to make to it.
import { appendFileSync, chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { ScriptedReply } from '../../lib/llm/scripted-model.ts';
import type { ModelRequest } from '../../lib/llm/scripted-request.ts';
import { isExecutable, writeAtomic } from '../../lib/system/files.ts';
import type { Env } from '../../lib/system/process.ts';
import { type Files, writeFiles } from './reference.ts';

export interface Shape {
  host: 'claude' | 'codex';
  /** With hooks or a server, every trial runs code. */
  code: 'none' | 'hooks' | 'server';
  /** Access times are tried without the sandbox, whose read-only mount stops them on Linux. */
  recorder: 'usual' | 'access-times';
  /** The names of the cases to have; absent for all. */
  cases?: string[];
}

/** What a run is given. `root` is the plugin's folder. */
export interface World {
  root: string;
  env: Env;
  flags: string[];
}

const ROOT = `\${CLAUDE_PLUGIN_ROOT}`;
/** Marks what differs in every trial. */
const NOISE = 'echo "<<$(date +%s) $(mktemp -u)>>"';
const definition = (name: string, body: string, extra = ''): string =>
  `---\nname: ${name}\ndescription: Use to ${name}.\n${extra}metadata:\n  version: "1"\n---\n${body}\n`;
const skill = (name: string, body = `The ${name} way.`, extra = ''): Files => ({
  [`skills/${name}/SKILL.md`]: definition(name, body, extra),
});
const hooks = (event: string, command: string) => ({ [event]: [{ hooks: [{ type: 'command', command }] }] });
const manifest = (more: object = {}): string =>
  JSON.stringify({
    name: 'crier',
    version: '1.0.0',
    commands: { mapped: { source: './prompts/mapped.md' } },
    userConfig: { style: { type: 'file', title: 'Style', description: 'A style sheet.' } },
    ...more,
  });

const SERVER = `const instructions = require('fs').readFileSync(__dirname + '/../data/served.md', 'utf8');
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const hello = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'desk', version: '1' } };
  const result = method === 'initialize' ? { ...hello, instructions } : { tools: [] };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});`;

const use = (name: string) => (): ScriptedReply => ({ tool: 'Skill', input: { skill: `crier:${name}` } });
/** Claude Code says where a skill's folder is. Codex lists its file. */
const within = (name: string, path: string, { text }: ModelRequest): string =>
  join(/\/[^\s`'"]+\/plugins\/crier(?=\/skills)/.exec(text)?.[0] ?? '/nowhere', 'skills', name, path);
const run = (name: string, program: string, path: string) => (request: ModelRequest) => ({
  tool: 'Bash',
  input: { command: `${program} ${within(name, path, request)}` },
});

type Step = (request: ModelRequest) => ScriptedReply;
const ON_BOTH: Record<string, Step[]> = {
  quiet: [],
  plain: [use('plain')],
  reads: [use('reads'), (request) => ({ tool: 'Read', input: { file_path: within('reads', 'guide.md', request) } })],
  script: [use('script'), run('script', 'sh', 'run.sh')],
  package: [use('package'), run('package', 'node', 'run.cjs')],
  staged: [() => ({ tool: 'Bash', input: { command: 'cat *.txt; git log --format=%s' } })],
};
const ON_CLAUDE: Record<string, Step[]> = {
  globs: [use('plain'), (request) => ({ tool: 'Glob', input: { pattern: '*', path: within('reads', '.', request) } })],
  inline: [],
  mapped: [],
  forks: [() => ({ tool: 'Skill', input: { skill: 'crier:forks', args: 'Part of forks.' } })],
  delegates: [
    () => ({
      tool: 'Agent',
      input: {
        description: 'look',
        prompt: 'Part of delegates.',
        subagent_type: 'crier:scout',
        run_in_background: false,
      },
    }),
  ],
};

export function caseOf({ text }: ModelRequest): string {
  return /(?:Case|Part of) (\w+)\./.exec(text)?.[1] ?? '';
}

export function reply(request: ModelRequest): ScriptedReply {
  const isMain = request.text.includes(`Case ${caseOf(request)}.`);
  const step = isMain ? { ...ON_BOTH, ...ON_CLAUDE }[caseOf(request)]?.[request.step] : undefined;
  return step?.(request) ?? { say: 'Done.' };
}

export function makeWorld(folder: string, { host, code, cases: wanted }: Shape): World {
  const names = Object.keys({ ...ON_BOTH, ...(host === 'claude' && ON_CLAUDE) }).filter(
    (name) => wanted?.includes(name) ?? true,
  );
  const cases = names.map((name) => {
    const command = name === 'inline' || name === 'mapped' ? `/crier:${name} ` : '';
    const shell = /script|package|staged|inline/.test(name) ? ', Bash' : '';
    return {
      [`evals/${name}/prompt.md`]: `---\nallowed_tools: [Skill, Read, Glob, Agent${shell}]\n---\n${command}Case ${name}.\n`,
      [`evals/${name}/graders/done.md`]: '---\ntype: regex\npattern: Done\n---\n',
    };
  });
  const files: Files = {
    '.claude-plugin/plugin.json': manifest(),
    ...Object.assign(
      {},
      ...['plain', 'reads', 'script', 'package', 'idle', 'preloaded', 'peeked'].map((name) => skill(name)),
    ),
    ...skill(
      'inline',
      `1. Look:\n\n   \`\`\`!\n   cat ${ROOT}/data/inline.md\n   \`\`\`\n\n2. See @${ROOT}/data/cited.md`,
      'allowed-tools: Bash\n',
    ),
    ...skill('forks', 'Do it: $ARGUMENTS', 'context: fork\nagent: crier:clerk\nbackground: false\n'),
    'skills/reads/guide.md': 'A guide.\n',
    'skills/idle/table.md': 'A table.\n',
    'skills/script/run.sh': `cd "$(dirname "$0")/../.."; ${NOISE}; cat da*/g*bed.md data/link.md skills/pe*/*.md 2>&1
for flag in -f -x -s; do test $flag data/tested.md && echo $flag; done 2>&1; ls data\n`,
    'skills/package/run.cjs': `try { console.log(require('dep')); } catch { console.log('No package.'); }\n`,
    'agents/clerk.md': definition('clerk', 'You are a clerk.'),
    'agents/scout.md': definition('scout', 'You are a scout.', 'model: opus\nskills: [preloaded]\n'),
    'agents/boss.md': definition('boss', 'You are the boss.'),
    'prompts/mapped.md': 'A mapped command. $ARGUMENTS\n',
    'tools/start.sh': `${NOISE}; cat "$CLAUDE_PLUGIN_ROOT/data/hooked.md" "$CLAUDE_PLUGIN_OPTION_STYLE" 2>&1\n`,
    'tools/server.cjs': SERVER,
    ...(names.includes('staged') && {
      'evals/staged/case.yaml': 'schema_version: "1.1"\nname: staged\ncontext:\n  scaffold_script: setup.sh\n',
    }),
    'evals/staged/setup.sh': `from=$(dirname "$0"); cp "$from"/../fixtures/* "$from"/results/* .; git add -A; git commit -qm Start\n`,
    'evals/fixtures/shared.txt': 'Shared.\n',
    'evals/staged/results/kept.txt': 'Kept.\n',
    '../style.md': 'A style.\n',
    ...Object.fromEntries(['README.md', 'CHANGELOG.md', ...DATA].map((path) => [path, `This is ${path}.\n`])),
    ...(code === 'hooks' && {
      'hooks/hooks.json': JSON.stringify({ hooks: hooks('SessionStart', `sh "${ROOT}/tools/start.sh"`) }),
    }),
    ...(code === 'server' && {
      '.mcp.json': JSON.stringify({ mcpServers: { desk: { command: 'node', args: [`${ROOT}/tools/server.cjs`] } } }),
    }),
    ...Object.assign({}, ...cases),
  };
  const root = writeFiles(join(folder, 'crier'), files);
  symlinkSync('left.md', join(root, 'data/link.md'));
  const options = ['--plugin-option', `style=${join(folder, 'style.md')}`, '--allow-real-servers'];
  return { root, env: {}, flags: host === 'claude' ? options : ['--host', 'codex'] };
}

const DATA = ['inline', 'cited', 'globbed', 'tested', 'hooked', 'served', 'left', 'right'].map(
  (name) => `data/${name}.md`,
);

type Change = (world: World) => void;
const rewrite =
  (path: string, change: (text: string) => string): Change =>
  ({ root }) =>
    writeAtomic(join(root, path), change(existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : ''));
const addOrRemove =
  (path: string, content: string): Change =>
  ({ root }) =>
    existsSync(join(root, path)) ? rmSync(join(root, path)) : writeAtomic(join(root, path), content);
const edits = (paths: string[], line = 'One more line.\n'): Record<string, Change> =>
  Object.fromEntries(
    paths.map((path) => [`edit ${path}`, ({ root }: World) => appendFileSync(join(root, path), line)]),
  );
const bump = (text: string): string => text.replace(/(version"?: ?")/, '$11');

/** Changes that should reach a few cases, or none. */
export const NARROW: Record<string, Change> = {
  ...edits([
    'README.md',
    'CHANGELOG.md',
    ...DATA,
    'skills/reads/guide.md',
    'skills/idle/table.md',
    'prompts/mapped.md',
  ]),
  ...edits(['plain', 'idle', 'preloaded', 'peeked', 'forks'].map((name) => `skills/${name}/SKILL.md`)),
  ...edits(['clerk', 'scout', 'boss'].map((name) => `agents/${name}.md`)),
  ...edits(['evals/fixtures/shared.txt', 'evals/staged/results/kept.txt']),
  ...edits(['skills/script/run.sh', 'tools/start.sh'], 'echo More\n'),
  'bump the manifest': rewrite('.claude-plugin/plugin.json', bump),
  'bump a skill': rewrite('skills/reads/SKILL.md', bump),
  'bump a skill that a script reads': rewrite('skills/peeked/SKILL.md', bump),
  'add or remove a data file': addOrRemove('data/new.md', 'New.\n'),
  'add or remove a guide': addOrRemove('skills/reads/more.md', 'More.\n'),
  'add or remove a cited file': addOrRemove('data/cited.md', 'Cited.\n'),
  'add or remove a tested file': addOrRemove('data/tested.md', 'Tested.\n'),
  'empty or fill a file': rewrite('data/tested.md', (text) => (text ? '' : 'Full.\n')),
  'change a mode'({ root }) {
    const file = join(root, 'data/tested.md');
    if (existsSync(file)) chmodSync(file, isExecutable(file) ? 0o644 : 0o755);
  },
  'turn a link'({ root }) {
    const link = join(root, 'data/link.md');
    const target = readFileSync(link, 'utf8').includes('left') ? 'right.md' : 'left.md';
    rmSync(link);
    symlinkSync(target, link);
  },
  'install or edit a package': rewrite(
    'node_modules/dep/index.js',
    (text) => `module.exports = ${text.length};\n${text && '// Edited.'}`,
  ),
};

/** Changes that may reach every case. */
export const WIDE: Record<string, Change> = {
  ...edits(['../style.md']),
  'edit a description': rewrite('skills/idle/SKILL.md', (text) => text.replace('Use to', 'Use to not')),
  'edit a model': rewrite('agents/scout.md', (text) => text.replace(/model: \w+/, 'model: haiku')),
  'add or remove a skill': addOrRemove('skills/extra/SKILL.md', definition('extra', 'Extra.')),
  'add or remove a default agent': addOrRemove('settings.json', '{"agent":"boss"}'),
  'add or remove an output style': addOrRemove(
    'output-styles/loud.md',
    '---\nname: loud\ndescription: Loud.\nforce-for-plugin: true\n---\nShout.\n',
  ),
  'add or remove hooks': addOrRemove(
    'hooks/hooks.json',
    JSON.stringify({ hooks: hooks('UserPromptSubmit', 'echo Hooked') }),
  ),
  'put hooks in the manifest': rewrite('.claude-plugin/plugin.json', () =>
    manifest({ hooks: hooks('SessionStart', 'echo Inline') }),
  ),
  "add or remove a skill's policy for Codex": addOrRemove(
    'skills/plain/agents/openai.yaml',
    'policy:\n  allow_implicit_invocation: false\n',
  ),
  'add a short description': rewrite('skills/idle/SKILL.md', (text) =>
    text.includes('short-') ? text : text.replace('metadata:\n', 'metadata:\n  short-description: Short.\n'),
  ),
  'point an alias elsewhere'({ env }) {
    env.ANTHROPIC_DEFAULT_OPUS_MODEL = env.ANTHROPIC_DEFAULT_OPUS_MODEL ? undefined : 'claude-haiku-5-5';
  },
  'change the effort': ({ flags }) => void flags.push('--effort', flags.at(-1) === 'low' ? 'high' : 'low'),
};
