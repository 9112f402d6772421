import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { covers, isShellRule } from '../../model/tools.ts';
import { isDirectory, isWithin, outermost, statOf } from '../../system/paths.ts';
import { plainEnvironment, privateFolders } from '../../workspace/environment.ts';
import { privateTmp, TMP } from '../../workspace/private-tmp.ts';
import { temporaryRoot } from '../../workspace/scratch.ts';
import { packageFolderOf } from '../../workspace/toolchains.ts';
import { allBut, hiddenFrom } from '../../workspace/view.ts';
import type { TrialRequest } from '../host.ts';
import type { SandboxView } from '../refusals.ts';
import { guardRules } from '../set-up.ts';
import type { Policy } from './guard.ts';
import { type Codex, type HomeSpec, helpersIn } from './home.ts';

export interface Confinement extends Pick<HomeSpec, 'config' | 'features'> {
  policy: Policy;
  hasShell: boolean;
  launcher?: string;
  /** Null where the shell runs unconfined. */
  sandbox: SandboxView | null;
}

/** Codex starts itself again inside its sandbox, and is often installed in a hidden folder. */
function installationOf(program: string): string[] {
  const beside = ['bin', 'codex-path', 'codex-resources'].map((name) => join(dirname(dirname(program)), name));
  return [packageFolderOf(program) ?? program, ...(isDirectory(beside[1] ?? '') ? beside : [])];
}

/** What a trial may reach: through patches, which the guard watches, and through the shell, which the sandbox holds. */
export async function confine(codex: Codex, request: TrialRequest, readable: string[]): Promise<Confinement> {
  const { planned, action, workspace, isolation } = request;
  const { rules } = planned.grants;
  const { root, cwd, folder } = workspace;
  const { tmp, cache } = privateFolders(folder);
  const hasShell = rules.some(isShellRule);
  const isGranted = (tool: string): boolean => rules.some((rule) => covers(rule, tool));
  const mayUse = (tool: string): boolean => {
    if (tool === 'Write' || tool === 'Edit') return hasShell || isGranted('Edit');
    if (tool.startsWith('mcp__'))
      return ![...action.tools.removed, ...isolation.disallowTools].some((rule) => covers(rule, tool));
    return tool !== 'Agent' || isGranted(tool);
  };
  const policy = { ...guardRules(request), writable: [root, cwd, tmp, cache], hidden: isolation.hidden, mayUse };
  const tools = { web_search: isGranted('WebSearch') ? 'live' : 'disabled', agents: { enabled: isGranted('Agent') } };
  if (hasShell && !isolation.sandbox)
    return { policy, hasShell, sandbox: null, config: { ...tools, sandbox_mode: 'danger-full-access' } };

  const hidden = hiddenFrom(cwd, isolation);
  const packages = [request.target, ...request.others].flatMap((copy) => copy?.packages ?? []);
  const installed = [...isolation.toolchains, ...packages, ...installationOf(codex.command)];
  const copies = [...[request.target, ...request.others].flatMap((copy) => copy?.pluginDir ?? []), ...readable];
  const domains = hasShell ? isolation.allowDomains : [];
  // Below a denied folder, Codex shows a read-only one only if a writable one holds it. So a folder with a toolchain
  // in it is not denied, but left out of what may be read.
  const holdsNeeded = (each: string): boolean => [...installed, cwd].some((path) => isWithin(each, path));
  const leftOut = hidden.filter((each) => holdsNeeded(each) && !isWithin(each, folder) && !isWithin(cwd, each));
  const env = { ...plainEnvironment(codex.callerEnv, folder), ...codex.credentials.env, ...isolation.variables };
  const needed = [root, cwd, ...installed, codex.credentials.loginFile];
  const ownTmp = hasShell ? await privateTmp({ folder, program: codex.command, env, needed, leftOut }) : null;
  const hasSockets = hasShell && isolation.allowSockets;
  const hasProxy = domains.length > 0 || hasSockets;
  const network = {
    enabled: true,
    domains: Object.fromEntries(domains.map((host) => [host, 'allow'])),
    ...(hasSockets && { dangerously_allow_all_unix_sockets: true, allow_local_binding: process.platform === 'darwin' }),
  };
  const trial = {
    filesystem: filesystem(request, hasShell, { hidden, leftOut, copies, installed, shared: ownTmp?.shared }),
    ...(hasProxy && { network }),
  };
  return {
    policy: ownTmp ? { ...policy, writable: [...policy.writable, ownTmp.folder], realPath: ownTmp.realPath } : policy,
    launcher: ownTmp?.command,
    hasShell,
    sandbox: { cwd, hidden, visible: [root, cwd, folder, ...installed] },
    features: { network_proxy: hasProxy },
    config: {
      ...tools,
      // In a read-only workspace a patch needs approval, which the guard gives.
      approval_policy: !hasShell && mayUse('Write') ? 'on-request' : 'never',
      default_permissions: 'trial',
      permissions: { trial },
    },
  };
}

/** All that lies outside some folders. Codex mounts devices itself, and temporary files come and go. */
function readableAround(folders: string[]): [string, Access][] {
  if (folders.length === 0) return [[':root', 'read']];
  const passing = [temporaryRoot(), TMP, '/var/tmp'].filter((each) => folders.some((path) => isWithin(each, path)));
  return [':minimal', ...allBut('/', [...folders, ...passing, '/dev', '/proc'])].map((path) => [path, 'read']);
}

type Access = 'read' | 'write' | 'deny';

interface Paths extends Record<'hidden' | 'leftOut' | 'copies' | 'installed', string[]> {
  /** Where the trial has a /tmp of its own, what is in it of the machine's. */
  shared: string[] | undefined;
}

function filesystem(
  { workspace }: TrialRequest,
  hasShell: boolean,
  { hidden, leftOut, copies, installed, shared }: Paths,
): Record<string, Access> {
  const { root, cwd, folder } = workspace;
  const work = outermost([root, cwd]);
  const readOnly = [...copies, ...(hasShell ? [helpersIn(folder)] : work)];
  const own = Object.values(privateFolders(folder));
  for (const path of own) mkdirSync(path, { recursive: true });
  const denied = hidden.filter((each) => !leftOut.includes(each));
  const holders = readOnly.map(dirname).filter((path) => denied.some((each) => isWithin(each, path)));
  // Codex would keep a trial from committing, or writing a skill. What makes git run a program stays closed.
  const tops = hasShell ? [...new Set([root, cwd])] : [];
  const opened = tops.flatMap((top) => [join(top, '.git'), join(top, '.agents')]);
  const repositories = tops.map((top) => join(top, '.git')).filter(isDirectory);
  // For a path that is missing, each sandbox makes a stand-in and removes it, which breaks another that is starting.
  for (const path of repositories) mkdirSync(join(path, 'hooks'), { recursive: true });
  const closed = repositories.flatMap((path) => [join(path, 'config'), join(path, 'hooks')]);
  const all = (paths: string[], access: Access) => paths.map((path) => [path, access]);
  return Object.fromEntries([
    ...readableAround(leftOut),
    ...all(shared ? [TMP] : [], 'write'),
    ...(shared ?? []).map((path) => [path, leftOut.some((each) => isWithin(each, path)) ? 'deny' : 'read']),
    ...all(denied.filter(statOf), 'deny'),
    ...all([...own, ...holders, ...work, ...opened], 'write'),
    ...all([...readOnly, ...closed, ...outermost(installed)], 'read'),
  ]);
}
