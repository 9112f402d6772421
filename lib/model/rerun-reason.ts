import * as z from 'zod';

/** The parts of a trial's key that a user would know by name, the likeliest cause of a change first. */
const KEY_PARTS = {
  harness: 'the way that Skill Lab runs trials',
  model: 'the model',
  effort: 'the effort',
  endpoint: 'the endpoint',
  aliases: "a setting of the host's models",
  prompt: 'the prompt',
  fixture: 'the fixture',
  setup: 'the set-up script',
  mocks: 'a mock',
  tools: 'the tools granted',
  others: 'another loaded plugin',
  isolation: 'a variable or an isolation flag',
  options: 'a plugin option',
  version: 'the host',
  other: "the case's set-up",
} as const;
export type KeyPart = keyof typeof KEY_PARTS;
export const KEY_PART_NAMES = Object.keys(KEY_PARTS) as [KeyPart, ...KeyPart[]];

/** Why a trial that was stored runs again. */
export const rerunReasonSchema = z.discriminatedUnion('kind', [
  /** `name` is a fixture's path, or the host's name. */
  z.object({
    kind: z.literal('key-changed'),
    part: z.enum(KEY_PART_NAMES),
    name: z.string().optional(),
    from: z.string().optional(),
    to: z.string().optional(),
  }),
  z.object({ kind: z.literal('file-changed'), path: z.string() }),
  /** It was added or removed, or became empty or executable, or ceased to be. */
  z.object({ kind: z.literal('listing-changed'), path: z.string() }),
  z.object({ kind: z.literal('reads-unknown'), path: z.string() }),
  z.object({ kind: z.literal('packages-changed') }),
  z.object({ kind: z.literal('workspace-changed'), path: z.string(), varies: z.boolean() }),
  z.object({ kind: z.literal('trial-damaged') }),
  z.object({ kind: z.literal('trial-expired'), days: z.number() }),
  z.object({ kind: z.literal('trial-escaped') }),
  z.object({ kind: z.literal('trial-too-slow'), seconds: z.number() }),
]);
export type RerunReason = z.infer<typeof rerunReasonSchema>;

/** A clause, to follow "run again because". */
export function describeRerun(reason: RerunReason): string {
  switch (reason.kind) {
    case 'key-changed': {
      const { part, name, from, to } = reason;
      const what = part === 'fixture' ? `${KEY_PARTS.fixture} ${name}` : (name ?? KEY_PARTS[part]);
      return `${what} changed${(from ?? to) ? ` from ${from ?? 'the default'} to ${to ?? 'the default'}` : ''}`;
    }
    case 'file-changed':
      return `${reason.path} changed`;
    case 'listing-changed':
      return `${reason.path} changed in a way that a listing of the plugin's files shows`;
    case 'reads-unknown':
      return `${reason.path} changed, and the trial's reads were not recorded`;
    case 'packages-changed':
      return "the plugin's installed packages changed";
    case 'workspace-changed':
      return `the set-up script leaves a different ${reason.path}${reason.varies ? ' each time' : ''}`;
    case 'trial-damaged':
      return 'a stored file is damaged';
    case 'trial-expired':
      return `the stored trials are over ${reason.days} days old`;
    case 'trial-escaped':
      return 'a stored trial reached outside its workspace';
    case 'trial-too-slow':
      return `a stored trial took longer than today's ${reason.seconds} s`;
  }
}

export function isChangeOf(part: KeyPart, reason: RerunReason | undefined): boolean {
  return reason?.kind === 'key-changed' && reason.part === part;
}

export function isRerunReason(reason: { kind: string }): reason is RerunReason {
  return rerunReasonSchema.safeParse(reason).success;
}
