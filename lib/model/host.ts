import type { Provenance } from './scorecard.ts';

export function hostName({ host }: Pick<Provenance, 'host'>): string {
  return host === 'codex' ? 'Codex' : 'Claude Code';
}

/** The first release stored only Claude Code's. */
export function hostVersion({ host_version, claude_version }: Provenance): string | null {
  return host_version ?? claude_version;
}
