import { basename, dirname } from 'node:path';
import { walkFiles } from '../../system/files.ts';
import { isWithin } from '../../system/paths.ts';
import { peek } from '../peek.ts';
import { Faults } from './faults.ts';
import { readFields } from './fields.ts';
import { isCaseFile } from './layout.ts';

export interface Twins {
  /** By the case's folder. Cases that `twin` links all have the folder of the first of them. */
  groups: Map<string, string>;
  /** The folders of cases whose twin does not exist. */
  unmatched: Set<string>;
  names: string[];
}

/** A case cannot tell from its own files that it is another's twin, so the whole suite is read. */
export function readTwins(suite: string): Twins {
  const files = walkFiles(suite, {
    skip: (_, name) => name === 'node_modules' || name === '.git',
    onUnreadable: () => {},
  }).map(({ path }) => path);
  const anyTwin = files.some((file) => /^case\.yaml$/i.test(basename(file)) && peek(file).includes('twin'));
  const cases = (anyTwin ? files.filter(isCaseFile) : []).map((file) => {
    const dir = dirname(file);
    const { name = basename(dir), twin } = readFields(dir, file, new Faults()).fields;
    return { dir, name, twin, linked: new Set([dir]) };
  });
  const unmatched = new Set<string>();
  for (const each of cases) {
    const others = cases.filter((other) => other !== each && each.twin);
    const named = others.filter(
      ({ name, dir }) => name === each.twin || dir.replaceAll('\\', '/').endsWith(`/${each.twin}`),
    );
    const twin = named.find(({ dir }) => isWithin(dirname(each.dir), dir)) ?? named[0];
    if (each.twin && !twin) unmatched.add(each.dir);
    if (!twin) continue;
    const linked = new Set([...each.linked, ...twin.linked]);
    for (const member of cases.filter(({ dir }) => linked.has(dir))) member.linked = linked;
  }
  const groups = cases
    .filter(({ linked }) => linked.size > 1)
    .map(({ dir, linked }) => [dir, [...linked].sort()[0] ?? dir] as const);
  return { groups: new Map(groups), unmatched, names: cases.map(({ name }) => name) };
}
