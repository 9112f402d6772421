import { type Updates, versionsOf } from '../cache/updates.ts';
import type { RunOptions } from '../model/options.ts';
import type { RunFolder, Store } from '../store/store.ts';

/** Far more than are made between two releases of the host. */
const RUNS_SEARCHED = 200;

/** What the store's runs, and the one to resume, say of the host's earlier versions. */
export function updatesFor(options: RunOptions, store: Store, resumed?: RunFolder): Updates {
  const manifests = store
    .runs()
    .slice(0, RUNS_SEARCHED)
    .flatMap((run) => run.tryManifest() ?? []);
  const manifest = resumed?.manifest();
  return {
    known: [...new Set(manifests.flatMap(versionsOf))],
    acrossPatches: options.reuseAcrossUpdates === true,
    // A search compares one experiment with the next, so all of its trials must be of one version.
    resumed: manifest?.workflow === 'evaluate' ? versionsOf(manifest) : [],
    models: manifest?.provenance.models ?? {},
  };
}
