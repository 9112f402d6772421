import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type ScriptedReply, startScriptedModel } from '../../lib/llm/scripted-model.ts';
import type { ModelRequest } from '../../lib/llm/scripted-request.ts';
import { isRecord } from '../../lib/system/documents.ts';
import { writeJson } from '../../lib/system/files.ts';
import { git } from '../../lib/system/git.ts';
import { runProcess } from '../../lib/system/process.ts';
import { MARKETPLACE } from '../../lib/target/dependencies.ts';
import { isolatedEnv, pinnedClaude } from '../harness.ts';
import { type Variant, writeVariant } from './variants.ts';

export interface Observation {
  works: boolean;
  /** What Claude Code said on the way, for whoever has to explain the outcome. */
  said: string;
}

/** What reaches the model when the part works. A hook shows itself by making the file that `$MARK` names. */
const SIGNS: Record<Variant['probe'], string | null> = {
  listed: 'DESCRIPTION_MARK',
  skill: 'BODY_MARK',
  slash: 'BODY_MARK',
  agent: 'AGENT_MARK',
  fork: 'AGENT_MARK',
  server: '__ping',
  hook: null,
  'skill-hook': null,
  'agent-hook': null,
};

const GLOB = { tool: 'Glob', input: { pattern: '*' } };

/** Loads a variant in the pinned Claude Code, has a scripted model use its part, and tells whether that worked. */
export async function observe(variant: Variant, folder: string): Promise<Observation> {
  const { probe, from, call = GLOB } = variant;
  const root = writeVariant(variant, join(folder, 'kit'));
  const cwd = from === 'project' ? root : join(folder, 'work');
  mkdirSync(cwd, { recursive: true });
  const prefix = from === 'project' ? '' : 'kit:';
  const delegation = {
    subagent_type: `${prefix}checker`,
    description: 'Check',
    prompt: 'DELEGATED',
    run_in_background: false,
  };
  const calls: ScriptedReply[] = probe.startsWith('agent')
    ? [{ tool: 'Agent', input: delegation }]
    : [
        ...(/^(skill|fork)/.test(probe)
          ? [{ tool: 'Skill', input: { skill: `${prefix}tidy`, args: variant.args } }]
          : []),
        call,
      ];
  const requests: ModelRequest[] = [];
  const isAgents = ({ text }: ModelRequest): boolean => text.includes('DELEGATED');
  const model = await startScriptedModel((request) => {
    requests.push(request);
    return (isAgents(request) ? [call] : calls)[request.step] ?? 'Done.';
  });
  const env = { ...isolatedEnv(folder, model.url), MARK: join(folder, 'mark') };
  // A project's agent runs its hooks only in a folder that the user has trusted.
  writeJson(join(folder, 'home', '.claude.json'), { projects: { [cwd]: { hasTrustDialogAccepted: true } } });
  writeJson(join(folder, 'home', '.claude', 'settings.json'), variant.settings);
  const claude = async (...args: string[]): Promise<string> => {
    const { stdout, stderr, cause } = await runProcess(pinnedClaude(), args, { cwd, env, timeoutMs: 180_000 });
    if (cause) throw new Error(`${variant.id}: Claude Code did not finish (${cause}).`);
    return stdout + stderr;
  };
  try {
    const marketplace = from === 'git' ? await publish(dirname(root), folder) : from === 'marketplace' && root;
    const installed = marketplace
      ? [await claude('plugin', 'marketplace', 'add', marketplace), await claude('plugin', 'install', 'kit')]
      : [];
    const flags =
      '--output-format stream-json --verbose --permission-mode default --allowedTools Skill,Glob,Grep,Agent';
    const prompt = probe === 'slash' ? `/${prefix}tidy desk` : 'Hello';
    const stream = await claude(
      '-p',
      prompt,
      ...flags.split(' '),
      ...(from === 'plugin' ? ['--plugin-dir', root] : []),
    );
    const last = requests.findLast((request) => isAgents(request) === /^(agent|fork)/.test(probe));
    const tools = last?.body.tools?.map(({ name }) => `tool:${name}`) ?? [];
    const sent = [last?.text, `model:${last?.body.model}`, ...tools].join('\n');
    const sign = SIGNS[probe];
    const isUsed = sign ? sent.includes(sign) : existsSync(env.MARK);
    return {
      works:
        isUsed &&
        variant.sent.every((each) => sent.includes(each)) &&
        !variant.unsent.some((each) => sent.includes(each)),
      said: [...installed, ...complaints(stream), ...(requests.at(-1)?.toolResults ?? [])].join(' | '),
    };
  } finally {
    await model.close();
  }
}

/** Commits a repository, and gives a marketplace that installs its folder `kit` through git. */
async function publish(repository: string, folder: string): Promise<string> {
  await git(repository, ['add', '--all']);
  await git(repository, ['-c', 'user.name=Kit', '-c', 'user.email=kit@example.com', 'commit', '--message', 'Kit']);
  const source = { source: 'git-subdir', url: pathToFileURL(repository).href, path: 'kit' };
  const list = { name: 'shelf', owner: { name: 'Kit' }, plugins: [{ name: 'kit', source }] };
  writeJson(join(folder, 'shelf', MARKETPLACE), list);
  return join(folder, 'shelf');
}

function complaints(stream: string): string[] {
  const line = stream.split('\n').find((each) => each.includes('"subtype":"init"'));
  const init: unknown = line ? JSON.parse(line) : null;
  if (!isRecord(init)) return [stream];
  const lists = [init.plugin_errors, init.plugin_warnings, init.mcp_servers];
  return lists.flatMap((list) => (Array.isArray(list) ? list.map((each) => each.message ?? each.status) : []));
}
