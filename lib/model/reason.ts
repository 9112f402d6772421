import * as z from 'zod';
import type { RunOptions } from './options.ts';

/** Something that we kept from a trial, and that its author did not mean it to go without. */
export const restrictionSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('tool-denied'), tool: z.string() }),
  z.object({ kind: z.literal('domain-denied'), domain: z.string() }),
  z.object({ kind: z.literal('socket-denied') }),
  /** Bash was granted, and there is no sandbox to run it in. */
  z.object({ kind: z.literal('shell-denied') }),
  /** A program that does not use the sandbox's proxy, through which alone a host can be allowed. */
  z.object({ kind: z.literal('network-denied') }),
  /** Each command has a loopback of its own, and its processes end with it. */
  z.object({ kind: z.literal('local-server-denied') }),
  z.object({ kind: z.literal('file-denied'), path: z.string() }),
]);
export type Restriction = z.infer<typeof restrictionSchema>;

export type Grant = Partial<Pick<RunOptions, 'allowTools' | 'allowDomains' | 'allowSockets' | 'sandbox'>>;

/** The options that lift these restrictions. Without the sandbox, Bash needs no grant of a host or a socket. */
export function grantFor(restrictions: Restriction[]): Grant {
  const tools = new Set(restrictions.flatMap((each) => (each.kind === 'tool-denied' ? each.tool : [])));
  const domains = new Set(restrictions.flatMap((each) => (each.kind === 'domain-denied' ? each.domain : [])));
  const kinds = restrictions.map(({ kind }) => kind);
  const allowTools = tools.size > 0 ? [...tools] : undefined;
  if (kinds.some((kind) => kind !== 'tool-denied' && kind !== 'domain-denied' && kind !== 'socket-denied'))
    return { allowTools, sandbox: false };
  return {
    allowTools,
    allowDomains: domains.size > 0 ? [...domains] : undefined,
    allowSockets: kinds.includes('socket-denied') || undefined,
  };
}

export function grantFlags({ allowTools, allowDomains = [], allowSockets, sandbox }: Grant): string[] {
  return [
    ...(allowTools ? ['--allow-tools', allowTools.join(',')] : []),
    ...allowDomains.flatMap((domain) => ['--allow-domain', domain]),
    ...(allowSockets ? ['--allow-sockets'] : []),
    ...(sandbox === false ? ['--no-sandbox'] : []),
  ];
}

function whatWasRefused(restriction: Restriction): string {
  switch (restriction.kind) {
    case 'tool-denied':
      return restriction.tool;
    case 'domain-denied':
      return `the host ${restriction.domain}`;
    case 'socket-denied':
      return 'a socket';
    case 'shell-denied':
      return 'Bash';
    case 'network-denied':
      return 'the network';
    case 'local-server-denied':
      return 'a server that another command started';
    case 'file-denied':
      return `the file ${restriction.path}`;
  }
}

const MOST_NAMED = 3;

/** Such as "Bash and the host example.com". */
export function listOfSome(all: string[]): string {
  const names = [...new Set(all)];
  const more = names.length > MOST_NAMED ? [`${names.length - MOST_NAMED} more`] : [];
  return new Intl.ListFormat('en-GB').format([...names.slice(0, MOST_NAMED), ...more]);
}

export function describeRestrictions(restrictions: Restriction[]): string {
  const flags = grantFlags(grantFor(restrictions)).join(' ');
  return `It fell short after it was refused ${listOfSome(restrictions.map(whatWasRefused))}. Pass ${flags}.`;
}
