import { hostVersion } from '../model/host.ts';
import type { Manifest } from '../model/manifest.ts';

/** What a run may take from the time before its host was updated. */
export interface Updates {
  /** The host's versions in the store's runs. */
  known: string[];
  /** `--reuse-across-updates`. */
  acrossPatches: boolean;
  /** The versions on which a resumed run has already worked. Its finished cases are kept. */
  resumed: string[];
  /** The ids that a resumed run's models had. An update may have moved an alias since. */
  models: Record<string, string>;
}

export const NO_UPDATES: Updates = { known: [], acrossPatches: false, resumed: [], models: {} };

export function versionsOf({ provenance, earlier_versions = [] }: Manifest): string[] {
  return [hostVersion(provenance) ?? [], earlier_versions].flat();
}

/** The other versions under which a case's trials are worth looking for, the best first. */
export function otherVersions(
  current: string,
  { known, resumed, acrossPatches }: Updates,
): { version: string; allowed: boolean }[] {
  const now = parse(current);
  const patches = known
    .filter((version) => parse(version).release === now.release && parse(version).patch < now.patch)
    .sort((a, b) => parse(b).patch - parse(a).patch);
  return [...new Set([...resumed, ...patches])]
    .filter((version) => version !== current)
    .map((version) => ({ version, allowed: acrossPatches || resumed.includes(version) }));
}

/** A version of another form has no patch number, and so is neither before nor after any. */
function parse(version: string): { release: string | undefined; patch: number } {
  const [, release, patch] = /^(\d+\.\d+)\.(\d+)$/.exec(version) ?? [];
  return { release, patch: Number(patch) };
}
