import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversation } from '../../model/case.ts';
import { type PlannedArm, pluginsOf } from '../../model/experiment.ts';
import { describeReason, type Setback } from '../../model/reason.ts';
import { covers, serverId } from '../../model/tools.ts';
import { type Failure, failure } from '../../model/trial.ts';
import { isFile } from '../../system/paths.ts';
import { excerpt } from '../../system/text.ts';
import type { TrialRequest } from '../host.ts';
import { mocksIn } from '../mocks.ts';
import type { Init } from './events.ts';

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

/** Claude Code's debug log. Its stream says only that a server failed, and this has what the server printed. */
export function serverLogIn(folder: string): string {
  return join(folder, 'debug.log');
}

/** The first error that was logged of a server, without the frames of a stack trace; empty if there is none. */
function serverError(folder: string, server: string): string {
  const log = isFile(serverLogIn(folder)) ? readFileSync(serverLogIn(folder), 'utf8') : '';
  const heading = `MCP server "${server}"`;
  // An entry of several lines is written as a JSON string.
  const entry = [...log.matchAll(/^\S+ \[ERROR\] (?:("(?:[^"\\\n]|\\.)*")|(.*))$/gm)]
    .map(([, quoted, plain = '']): string => (quoted ? JSON.parse(quoted) : plain))
    .find((text) => text.startsWith(heading));
  // Of a program that was not found, the log gives the transport in place of the name.
  const lines = (entry ?? '')
    .slice(heading.length)
    .replace(/Server stderr:|: "stdio"$/, '')
    .split('\n');
  const said = lines
    .filter((line) => !/^\s+(at |File ")/.test(line))
    .join(' ')
    .trim();
  // A program's last words are its error.
  return excerpt(said.length > 500 ? `…${said.slice(-499)}` : said, 500);
}
