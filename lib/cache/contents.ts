// The content of folders that are too large to copy: installed packages, and what a plugin's option names.

import { join, relative } from 'node:path';
import * as z from 'zod';
import type { Plugin } from '../model/plugin.ts';
import { cached } from '../system/cached.ts';
import { isExecutable, isReadable, walkFiles } from '../system/files.ts';
import { hashOfFile, hashValue } from '../system/hash.ts';
import { isFile, isWithin, realPath, statOf } from '../system/paths.ts';
import { packageFolderOf } from '../workspace/toolchains.ts';
import type { Lookup } from './lookup.ts';

/** Tools write these as they are used. */
const CACHES = new Set(['__pycache__', '.cache', '.git', '.DS_Store', '.skill-lab']);

interface Entry {
  name: string;
  file?: string;
  link?: string;
}

/** A link out of the folder is followed if it leads to a file or a package, as a trial can follow no other. */
function entriesIn(given: string, prefix: string, seen: string[]): Entry[] {
  const root = realPath(given);
  if (isFile(root)) return [{ name: prefix, file: root }];
  if (seen.some((each) => isWithin(root, each))) return [];
  seen.push(root);
  const options = { keepLinks: true, skip: (_: string, name: string) => CACHES.has(name), onUnreadable() {} };
  return walkFiles(root, options).flatMap(({ path, relative: within, isLink }): Entry[] => {
    const name = `${prefix}/${within}`;
    if (!isLink) return [{ name, file: path }];
    const target = realPath(path);
    if (isWithin(root, target)) return [{ name, link: relative(root, target) }];
    const isFollowed = isFile(target) || packageFolderOf(target) || isFile(join(target, 'package.json'));
    return [{ name }, ...(isFollowed ? entriesIn(target, name, seen) : [])];
  });
}

/** Hashing 40,000 files takes seconds, so the result is kept for as long as none has a new change time. */
function hashEntries(entries: Entry[], { pool, observe }: Lookup): string {
  const stamp = hashValue(entries.map((each) => [each, each.file && statOf(each.file)?.ctimeMs]));
  const known = pool.getMemo(stamp, z.string());
  if (known) return known;
  const hash = hashValue(
    entries.map(({ name, file, link }) => [
      name,
      link,
      file && isReadable(file) && [hashOfFile(file), isExecutable(file)],
    ]),
  );
  if (observe && entries.length > 0) pool.putMemo(stamp, hash);
  return hash;
}

function once(lookup: Lookup, paths: string[], list: () => Entry[]): string {
  return cached(lookup.contents, paths.join('\0'), () => hashEntries(list(), lookup));
}

export function hashPackages(plugin: Plugin, lookup: Lookup): string {
  const { packages } = lookup.snapshotOf(plugin);
  return once(lookup, [plugin.root, ...packages], () => {
    const seen = [plugin.root];
    return packages.flatMap((path) => entriesIn(join(plugin.root, path), path, seen));
  });
}

export function hashContent(path: string, lookup: Lookup): string {
  return once(lookup, ['', path], () => entriesIn(path, '', []));
}
