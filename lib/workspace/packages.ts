// A plugin's installed packages. A trial that cannot write to them reads the author's. Any other is lent a copy.

import { rmSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import escapeRegExp from 'escape-string-regexp';
import type { Isolation } from '../model/experiment.ts';
import { cached } from '../system/cached.ts';
import { homeOf } from '../system/caller.ts';
import { isExecutable, walkFiles } from '../system/files.ts';
import { isDirectory, isFile, isWithin, realPath } from '../system/paths.ts';
import { boundsOf } from '../target/bounds.ts';
import { Mirror, type Relocation, targetOf } from './mirror.ts';
import type { Scratch } from './scratch.ts';
import type { Installed } from './stage.ts';
import { packageFolderOf, withInstallations } from './toolchains.ts';

interface Kept {
  /** By folder, where its links lead. */
  links: Map<string, string[]>;
  /** By folder, the copies that no trial is using. */
  idle: Map<string, Mirror[]>;
}

const keptFor = new WeakMap<Scratch, Kept>();

/** Holds one trial's copies, and takes them back when it is disposed of. */
export class Packages {
  readonly #scratch: Scratch;
  readonly #isolation: Isolation;
  readonly #mayWrite: boolean;
  readonly #kept: Kept;
  readonly #lent: { source: string; place: string; mirror: Mirror }[] = [];

  constructor(scratch: Scratch, isolation: Isolation, isConfined: boolean) {
    this.#mayWrite = !isConfined;
    this.#scratch = scratch;
    this.#isolation = isolation;
    this.#kept = cached(keptFor, scratch, () => ({ links: new Map(), idle: new Map() }));
  }

  /** Gives the same copy of a plugin, with all that its packages need from outside it in `packages`. */
  async provide(copy: Installed, folder: string): Promise<Installed> {
    const { places, programs } = this.#survey(copy, folder);
    const needed = withInstallations(programs, realPath(homeOf())).filter((path) => this.#holdsNothingHidden(path));
    if (!this.#mayWrite) return { ...copy, packages: [...places.keys(), ...needed] };
    const relocation = relocationOf(copy, places);
    for (const [source, place] of places) {
      const mirror = this.#kept.idle.get(source)?.pop() ?? new Mirror(source, this.#scratch.newFolder());
      this.#lent.push({ source, place, mirror });
      await mirror.moveTo(place, relocation);
    }
    return { ...copy, packages: needed };
  }

  [Symbol.dispose](): void {
    for (const { source, place, mirror } of this.#lent) {
      mirror.takeBack(place);
      this.#kept.idle.set(source, [...(this.#kept.idle.get(source) ?? []), mirror]);
    }
  }

  /** The folders of packages, each with its copy's place, and the programs elsewhere that they link to. */
  #survey({ plugin, root, packages }: Installed, folder: string): { places: Map<string, string>; programs: string[] } {
    const places = new Map<string, string>();
    const programs: string[] = [];
    for (const link of packages) {
      const source = realPath(link);
      // A link that came with a repository can name any folder.
      const isPackages = packageFolderOf(source) || boundsOf(plugin).some((each) => isWithin(each, source));
      const isOpen = !this.#isolation.hidden.some((each) => isWithin(each, source));
      const isWanted = (isPackages || isOpen) && isDirectory(source) && this.#holdsNothingHidden(source);
      if (!isWanted) rmSync(link);
      else if (!places.has(source)) places.set(source, link);
    }
    // A workspace of pnpm's, or `npm link`, leads to more.
    for (const source of places.keys()) {
      for (const target of this.#linksIn(source)) {
        if ([plugin.root, ...places.keys()].some((each) => isWithin(each, target))) continue;
        const isPackage = isDirectory(target) && (packageFolderOf(target) || isFile(join(target, 'package.json')));
        const outer = packageFolderOf(target) ?? target;
        if (isPackage && this.#holdsNothingHidden(outer))
          places.set(outer, join(folder, 'packages', basename(root), String(places.size), basename(outer)));
        else if (isFile(target) && isExecutable(target)) programs.push(target);
      }
    }
    return { places, programs };
  }

  #holdsNothingHidden(path: string): boolean {
    const { hidden, suitePaths } = this.#isolation;
    return !hidden.some((each) => isWithin(path, each)) && !suitePaths.some((each) => isWithin(each, path));
  }

  #linksIn(source: string): string[] {
    return cached(this.#kept.links, source, () =>
      walkFiles(source, { keepLinks: true, onUnreadable: () => {} }).flatMap(({ path, isLink }) =>
        isLink ? targetOf(path) : [],
      ),
    );
  }
}

function relocationOf({ plugin, root }: Installed, places: Map<string, string>): Relocation {
  // An old or edited version of a plugin has the packages of today's, which name today's folder.
  const roots = [...places].flatMap(([source, place]) => {
    const ending = `/${relative(root, place)}`;
    return source.endsWith(ending) ? [source.slice(0, -ending.length)] : [];
  });
  const moves = new Map([...places, ...[plugin.root, ...roots].map((each) => [each, root] as const)]);
  const origins = [...moves.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(`(?:${origins.map(escapeRegExp).join('|')})(?![\\w.-])`, 'g');
  return {
    text: (content) => content.replace(pattern, (path) => moves.get(path) ?? path),
    link(target) {
      const origin = origins.find((each) => isWithin(each, target));
      if (origin) return (moves.get(origin) ?? origin) + target.slice(origin.length);
      // Such as the interpreter of a virtual environment.
      return isFile(target) && isExecutable(target) ? target : null;
    },
  };
}
