// Why something happened, as data. Code decides by a reason's kind, and `describeReason` has its words.

import * as z from 'zod';
import type { Options } from './option-table.ts';
import { toFlags } from './request.ts';
import { describeRerun, isRerunReason, rerunReasonSchema } from './rerun-reason.ts';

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

/** What kept a trial from its best, though neither its model nor its task did. */
export const setbackSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('sandbox-failed'), host: z.string(), detail: z.string() }),
  /** `removed` where the policy takes the tools away whole, so that a run without them would be fair. */
  z.object({ kind: z.literal('policy-denied'), tools: z.array(z.string()), removed: z.boolean() }),
  z.object({ kind: z.literal('server-down'), server: z.string(), detail: z.string() }),
  /** The fixture's own configuration was kept out, for these settings or for a folder above it. */
  z.object({ kind: z.literal('project-widens'), file: z.string(), keys: z.array(z.string()) }),
  z.object({ kind: z.literal('project-nested'), path: z.string() }),
]);
export type Setback = z.infer<typeof setbackSchema>;

/** Why a case's verdict is lower than its score suggests. */
const verdictReasonSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('hard-check-failed'), grader: z.string() }),
  z.object({ kind: z.literal('must-fire'), skills: z.array(z.string()) }),
  z.object({ kind: z.literal('must-not-fire'), skills: z.array(z.string()) }),
  z.object({ kind: z.literal('must-delegate'), agent: z.string(), times: z.number(), trials: z.number() }),
  z.object({ kind: z.literal('no-output') }),
  z.object({ kind: z.literal('unverified-pass') }),
  z.object({ kind: z.literal('keys-unmapped'), keys: z.array(z.string()) }),
]);

/** Why `--apply` wrote nothing. */
export const notAppliedSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('rehearsal') }),
  z.object({ kind: z.literal('skill-changed'), path: z.string(), when: z.enum(['during', 'since']) }),
  z.object({ kind: z.literal('secret-missing') }),
  z.object({ kind: z.literal('write-failed'), message: z.string() }),
]);
export type NotApplied = z.infer<typeof notAppliedSchema>;

/** A record keeps it in a field named `…_tag` beside its sentence. Older records have only the sentence. */
export const reasonSchema = z.discriminatedUnion('kind', [
  ...restrictionSchema.options,
  ...setbackSchema.options,
  ...verdictReasonSchema.options,
  ...rerunReasonSchema.options,
]);
export type Reason = z.infer<typeof reasonSchema>;

const NOT_LOADED = "The project's own instructions, skills and hooks were not loaded, because";

export function describeReason(reason: Reason | NotApplied): string {
  if (isRerunReason(reason)) return `It runs again because ${describeRerun(reason)}.`;
  switch (reason.kind) {
    case 'sandbox-failed':
      return `The sandbox could not start a command (${reason.detail}). Run \`skill-lab doctor --host ${reason.host}\`, or pass --no-sandbox.`;
    case 'policy-denied':
      return `A managed policy of Claude Code denied ${reason.tools.join(', ')}, which the case grants. ${
        reason.removed ? withoutTools(reason.tools) : 'Run `skill-lab evaluate` on a machine without that policy.'
      }`;
    case 'server-down':
      return `The MCP server ${reason.server} did not start${reason.detail ? `: ${reason.detail}` : '.'}`;
    case 'project-widens':
      return `${NOT_LOADED} ${reason.file} sets ${reason.keys.join(', ')}, which could widen the trial. Take that out of the file.`;
    case 'project-nested':
      return `${NOT_LOADED} ${reason.path} would load with them. Run the trial in a folder outside that one.`;
    case 'hard-check-failed':
      return `The hard check ${reason.grader} failed.`;
    case 'must-fire':
      return `${reason.skills.join(' or ') || 'A skill'} must fire, and did in under half of the trials.`;
    case 'must-not-fire':
      return `${reason.skills.join(' or ') || 'A skill'} fired, and must not.`;
    case 'must-delegate':
      return `Claude must delegate to ${reason.agent}, and did in ${reason.times} of ${reason.trials} trial${reason.trials === 1 ? '' : 's'}.`;
    case 'no-output':
      return 'It gave neither a reply nor a file.';
    case 'unverified-pass':
      return "It passes only on verdicts for which the judge's quotes are not in the trial.";
    case 'keys-unmapped':
      return `It passes its known checks, but ${listOfSome(reason.keys)} may be another. Map that under \`keys:\` in skill-lab.yaml.`;
    case 'rehearsal':
      return 'Nothing was applied, because a rehearsal says nothing about a real model.';
    case 'skill-changed':
      return reason.when === 'during'
        ? `Nothing was applied, because ${reason.path} changed during the search.`
        : `Nothing was applied, because ${reason.path} has changed since the search. Search again, without --resume.`;
    case 'secret-missing':
      return 'Nothing was applied, because the edit holds a secret. Give each variable of --env the value that it had in the search.';
    case 'write-failed':
      return `Nothing was applied: ${reason.message}`;
    default:
      return describeRestrictions([reason]);
  }
}

/** The fields of a trial's record that tell of a setback. */
export function hamperedBy(setback: Setback | null): { hampered?: string; hampered_tag?: Setback } {
  return setback ? { hampered: describeReason(setback), hampered_tag: setback } : {};
}

export function withoutTools(tools: string[]): string {
  return `Pass --disallow-tools ${tools.join(',')} to measure without, or use a machine without that policy.`;
}

/** The options that lift these restrictions. Without the sandbox, Bash needs no grant of a host or a socket. */
export function grantFor(restrictions: Restriction[]): Options {
  const tools = new Set(restrictions.flatMap((each) => (each.kind === 'tool-denied' ? each.tool : [])));
  const domains = new Set(restrictions.flatMap((each) => (each.kind === 'domain-denied' ? each.domain : [])));
  const kinds = restrictions.map(({ kind }) => kind);
  const allowTools = tools.size > 0 ? [...tools] : undefined;
  if (kinds.some((kind) => kind !== 'tool-denied' && kind !== 'domain-denied' && kind !== 'socket-denied'))
    return { allowTools, sandbox: false };
  return {
    allowTools,
    allowDomain: domains.size > 0 ? [...domains] : undefined,
    allowSockets: kinds.includes('socket-denied') || undefined,
  };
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
  const flags = toFlags(grantFor(restrictions)).join(' ');
  return `It fell short after it was refused ${listOfSome(restrictions.map(whatWasRefused))}. Pass ${flags}.`;
}
