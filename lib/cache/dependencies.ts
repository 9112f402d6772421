// What a change to a target means for one stored trial.
import type { Dependencies, StartUp } from '../model/dependencies.ts';
import type { RerunReason } from '../model/rerun-reason.ts';
import type { Snapshot, Trial } from '../model/trial.ts';
import { hashOf } from '../system/hash.ts';
import { currentRedactor } from '../system/redactor.ts';
import { changedPaths } from '../workspace/stage.ts';

const EMPTY = hashOf('');
/** Stands in for the files that a host opens as it starts, where those are not known. */
const CONFIGURATION = /\.(json|ya?ml|toml)$|^(output-styles|workflows)\//;

/** Two versions of a target, and the files in which they differ. */
export interface Change {
  before: Snapshot;
  after: Snapshot;
  paths: string[];
}

/** Every case of a target asks about the same two versions. */
const changes = new WeakMap<Snapshot, Change>();

export function changeBetween(before: Snapshot, after: Snapshot): Change {
  const known = changes.get(before);
  const change = known?.after === after ? known : { before, after, paths: changedPaths(before, after) };
  changes.set(before, change);
  return change;
}

/** The first file of a change that a trial is known to depend on. It needs no host, and says nothing of the preflight. */
export function reachedBy(change: Change, trial: Trial): RerunReason | undefined {
  const { before, after, paths } = change;
  const { dependencies, opened } = trial;
  if (!dependencies) return paths[0] === undefined ? undefined : { kind: 'reads-unknown', path: paths[0] };
  const { reads, ran_code, bodies, start_up } = dependencies;
  const read = new Set(reads.kind === 'recorded' ? reads.files : []);
  // A clone of a file leaves its access time alone.
  const mayBeCloned = reads.kind === 'recorded' && reads.by === 'access-times';
  const left = new Set(mayBeCloned ? trial.files.map(({ hash }) => hash) : []);
  // On macOS a file opens under any case of its name.
  const wasNamed = (path: string): boolean =>
    opened.some((each) => each === '.' || `${path}/`.toLowerCase().startsWith(`${each}/`.toLowerCase()));
  const wasUsed = (path: string): boolean => {
    const [was, is] = [before[path], after[path]];
    if (read.has(path) || (was && left.has(was.hash)) || was?.head !== is?.head) return true;
    if (reads.kind === 'unknown' && wasNamed(path)) return true;
    if (was?.head) return bodies.includes(path) && was.body !== is?.body;
    return start_up.files?.includes(path) ?? CONFIGURATION.test(path);
  };
  const used = paths.find(wasUsed);
  if (used !== undefined) return { kind: 'file-changed', path: used };
  const listed = paths.find((path) => (ran_code || wasNamed(path)) && listing(before[path]) !== listing(after[path]));
  if (listed !== undefined) return { kind: 'listing-changed', path: listed };
  const isUnknown = ran_code && reads.kind === 'unknown';
  return isUnknown && paths[0] !== undefined ? { kind: 'reads-unknown', path: paths[0] } : undefined;
}

/** What `test -f`, `-x` and `-s` can tell without opening a file. */
function listing(file: Snapshot[string] | undefined): string | undefined {
  return file && `${file.executable} ${file.hash === EMPTY}`;
}

/** The files of a change that only a preflight can judge: new ones, and those with an edit to a key that should be inert. */
export function forPreflight({ before, after, paths }: Change): string[] {
  return paths.filter((path) => !before[path] || before[path].front !== after[path]?.front);
}

/** Judges those files by today's preflight. Another release of the host words its request differently, whatever the files. */
export function seenInPreflight(
  { before }: Change,
  paths: string[],
  stored: Dependencies['start_up'],
  now: StartUp | null,
  isSameRelease: boolean,
): RerunReason | undefined {
  const loaded = Object.keys(now?.opens ?? {}).map(currentRedactor().text);
  const isLoaded = (path: string): boolean => (now?.opens ? loaded.includes(path) : CONFIGURATION.test(path));
  const isSame = now && (!isSameRelease || now.hash === stored.hash);
  const path = paths.find((each) => !before[each] && isLoaded(each)) ?? (isSame ? undefined : paths[0]);
  return path === undefined ? undefined : { kind: 'file-changed', path };
}
