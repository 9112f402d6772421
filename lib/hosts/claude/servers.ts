import type { Conversation } from '../../model/case.ts';
import { type PlannedArm, pluginsOf } from '../../model/experiment.ts';
import { describeReason, type Setback } from '../../model/reason.ts';
import { covers, serverId } from '../../model/tools.ts';
import { type Failure, failure } from '../../model/trial.ts';
import type { TrialRequest } from '../host.ts';
import { mocksIn } from '../mocks.ts';
import type { Init } from './events.ts';
import { serverError } from './server-log.ts';

/** The plugins' own MCP servers that start in an arm, as Claude Code names them. */
export function realServersIn(arm: PlannedArm, action: Conversation): string[] {
  return pluginsOf(arm)
    .flatMap(({ name, servers }) =>
      servers.filter(({ kind }) => kind === 'mcp').map((each) => `plugin:${name}:${each.name}`),
    )
    .filter((name) => action.realServers && !action.mocks.some(({ shadows }) => shadows === name));
}

/** A server that is no part of the arm has leaked in; one that is down while its tools are granted leaves the arm unaided. */
export function serverFault(init: Init, { planned, arm, action, workspace }: TrialRequest): Failure | null {
  const plugins = pluginsOf(arm);
  const mocks = mocksIn(arm, action).map(({ id }) => id);
  const isOwn = (name: string): boolean =>
    mocks.includes(name) || plugins.some((each) => name.startsWith(`plugin:${each.name}:`));
  const foreign = realServersIn(arm, action).length > 0 && init.mcp_servers.find(({ name }) => !isOwn(name));
  if (foreign)
    return failure('setup', `Claude Code also loaded the MCP server ${foreign.name}, which is not the plugin's.`);
  const isGranted = (prefix: string): boolean =>
    planned.grants.rules.some((rule) => covers(prefix, rule) || covers(rule, `${prefix}__`));
  const needed = init.mcp_servers.filter(({ name }) => isGranted(`mcp__${serverId(name)}`));
  const down = serverDown(needed, workspace.folder);
  return down ? failure('not-loaded', describeReason(down)) : null;
}

/** Says which server did not start, and why. A trial that falls short might have used its read-only tools. */
export function serverDown(servers: Init['mcp_servers'], folder: string): Setback | null {
  const down = servers.find(({ status }) => status === 'failed' || status === 'needs-auth');
  if (!down) return null;
  const detail = down.status === 'needs-auth' ? 'it asks for a login.' : serverError(folder, down.name);
  return { kind: 'server-down', server: down.name, detail };
}
