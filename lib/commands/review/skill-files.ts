import { basename, dirname, join } from 'node:path';
import type { Snapshot } from '../../model/trial.ts';
import type { Pool } from '../../store/pool.ts';
import { isWithin, relativePath, statOf } from '../../system/paths.ts';
import { isPrivateFile } from '../../system/secrets.ts';
import { LARGE_FILE_BYTES } from '../../workspace/stage.ts';
import type { Reviewed } from './scope.ts';

const SCRIPT = /\.(py|sh|bash|rb|[cm]?[jt]s)$/i;

export interface SkillFile {
  /** Its path in the packet. */
  name: string;
  hash: string;
  /** The original, where the evaluator is to read that. The packet lies in the store, and so cannot hold a copy. */
  onDisk?: string;
}

/**
 * The skill's files as they were tested. Of those that were not stored, its Markdown is read from disk, and its scripts
 * too where git ignores the whole skill. The others may be ignored because they are secret.
 */
export function skillFiles({ plugin, skill }: Reviewed, snapshot: Snapshot, pool: Pool): SkillFile[] {
  const own = skill.dir ?? skill.file;
  const whollyUnstored = !pool.holds(snapshot[relativePath(plugin.root, skill.file)]?.hash ?? '');
  const environments = Object.keys(snapshot)
    .filter((path) => basename(path) === 'pyvenv.cfg')
    .map((path) => join(plugin.root, dirname(path)));
  return Object.entries(snapshot).flatMap(([path, { hash }]) => {
    const file = join(plugin.root, path);
    if (!isWithin(own, file) || environments.some((folder) => isWithin(folder, file))) return [];
    const name = `skill/${file === own ? 'SKILL.md' : relativePath(own, file)}`;
    const isShown = /\.md$/i.test(path) || (whollyUnstored && SCRIPT.test(path));
    const fits = (statOf(file)?.size ?? Infinity) <= LARGE_FILE_BYTES;
    const fromDisk = isShown && fits && !pool.holds(hash) && !isPrivateFile(basename(path));
    return [{ name, hash, onDisk: fromDisk ? file : undefined }];
  });
}
