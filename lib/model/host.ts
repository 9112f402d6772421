// What differs between hosts, for the code that cannot see their adapters. A new id does not compile until it has a
// row here, in `hosts/adapters.ts`, in `hosts/streams.ts` and in `validate/hosts.ts`.
export const HOST_IDS = ['claude', 'codex'] as const;
export type HostId = (typeof HOST_IDS)[number];

/** The host of options and records that name none. */
export const USUAL_HOST: HostId = 'claude';

interface HostFacts {
  name: string;
  /** As the subject of a sentence: "Claude chose…". */
  assistant: string;
  /** Whether its stream says that a skill loaded. */
  skillLoad: 'observed' | 'inferred';
  /** Whether a scorecard gives its version as `claude_version` too. */
  fillsClaudeVersion: boolean;
}

export const HOSTS: Record<HostId, HostFacts> = {
  claude: { name: 'Claude Code', assistant: 'Claude', skillLoad: 'observed', fillsClaudeVersion: true },
  codex: { name: 'Codex', assistant: 'Codex', skillLoad: 'inferred', fillsClaudeVersion: false },
};

interface Hosted {
  host?: string | undefined;
}

/** The host that some options or a record name. */
export function hostIdOf({ host }: Hosted): HostId {
  return HOST_IDS.find((id) => id === host) ?? USUAL_HOST;
}

export function hostName(hosted: Hosted): string {
  return HOSTS[hostIdOf(hosted)].name;
}

/** As options, keys, records and commands give a host: the usual one goes without saying. */
export function unlessUsual<Id extends string>(host: Id | undefined): Id | undefined {
  return host === USUAL_HOST ? undefined : host;
}

/** Scorecards of 0.1.0 have only `claude_version`. */
export function hostVersion(provenance: {
  host_version?: string | null;
  claude_version: string | null;
}): string | null {
  return provenance.host_version ?? provenance.claude_version;
}
