import { isAbsolute, join, posix } from 'node:path';
import type { Plugin } from '../model/plugin.ts';
import type { FileUse } from '../model/suite-quality.ts';
import { type ToolCall, type Transcript, toolCalls } from '../model/transcript.ts';
import type { Snapshot, Trial } from '../model/trial.ts';
import { groupBy } from '../stats/summary.ts';
import { isFile, isWithin, relativePath } from '../system/paths.ts';

/** Files for people or for other tools, which no trial is meant to read. */
const NOT_FOR_THE_MODEL =
  /(^|\/)(\.|__pycache__\/|node_modules\/|agents\/|(SKILL|README|LICEN[CS]E|NOTICE|CHANGELOG|CONTRIBUTING)([.-][^/]*)?$)/i;

/** A folder of a skill with more is a library or a data set, such as a virtual environment. */
const MOST_FILES_TO_READ = 100;

/** Undefined where the target's skills have no file but their SKILL.md. */
export function fileUseOf(
  trial: Pick<Trial, 'skills' | 'workspace'>,
  transcript: Transcript,
  plugin: Plugin,
  snapshot: Snapshot,
): FileUse | undefined {
  const paths = Object.keys(snapshot);
  const filesOf = (dir: string | null): string[] => {
    if (!dir) return [];
    const prefix = dir === plugin.root ? '' : `${relativePath(plugin.root, dir)}/`;
    const own = paths.filter((path) => path.startsWith(prefix) && !NOT_FOR_THE_MODEL.test(path.slice(prefix.length)));
    return groupBy(own, (path) => path.slice(0, path.indexOf('/', prefix.length) + 1))
      .filter((inFolder) => inFolder.length <= MOST_FILES_TO_READ)
      .flat()
      .filter((path) => isFile(join(plugin.root, path)));
  };
  const skills = plugin.skills.map(({ name, dir }) => ({ name, files: filesOf(dir) }));
  if (skills.every(({ files }) => files.length === 0)) return undefined;

  const calls = toolCalls(transcript).filter(({ outcome }) => outcome !== 'denied' && outcome !== 'blocked');
  // The target stood in a temporary folder, and a shell may have moved, so a file is known by its name alone.
  const given = calls.map(({ role, path, input }) =>
    role === 'shell' ? String(input.command) : role === 'read' ? path : '',
  );
  const named = given.join('\n').toLowerCase();
  const isRead = (path: string): boolean => named.includes(posix.basename(path).toLowerCase());
  const isLoaded = (skill: string): boolean =>
    trial.skills.some(({ name, own, loaded }) => own && loaded && name === skill);
  const mayReadUnseen = ({ role, name, path = '' }: ToolCall): boolean =>
    role === 'shell' ||
    (name === 'Grep' && (isAbsolute(path) ? !isWithin(trial.workspace, path) : /\.\.|^~/.test(path)));
  const readsByItself =
    plugin.hooks.length + plugin.servers.length > 0 || plugin.skills.some((each) => each.readsUnseen);
  return {
    read: skills.flatMap(({ files }) => files.filter(isRead)),
    unread: skills.flatMap(({ name, files }) => (isLoaded(name) ? files.filter((path) => !isRead(path)) : [])),
    certain: !readsByItself && !calls.some(mayReadUnseen),
  };
}
