import { basename, dirname, sep } from 'node:path';
import type { Case } from '../model/case.ts';
import type { RunOptions } from '../model/options.ts';
import type { Plugin, Skill } from '../model/plugin.ts';
import type { Problem } from '../model/problem.ts';
import { currentCaller } from '../system/caller.ts';
import { isWithin, relativePath } from '../system/paths.ts';
import { mirrorOf, type Targets } from '../target/locate.ts';

export interface ReadContext {
  targets: Targets;
  /** The target found for the file, or the one that the user named. */
  target: Plugin | null;
  /** The flags that bear on how a suite is read. */
  options?: RunOptions;
  /** What a hook test's `hook:` is relative to, if the user said. */
  repoRoot?: string;
  /** A hook's plugin folder, if the user said. */
  pluginDir?: string;
}

export interface Loaded {
  cases: Case[];
  /** What stopped other cases in the file from loading. */
  problems: Problem[];
  /** What concerns the file, and no one case. */
  warnings?: Problem[];
  /** Only its content says that the file is a suite, so it may be a copy of another, or another's input. */
  isGuess?: boolean;
}

/** The files and folders of every suite below a folder, and of their results. */
export type SuitesBelow = (folder: string) => string[];

/** One suite format. */
export interface Reader {
  /** Whether a file is a suite in this format. It is asked about every file, so it should look at the name first. */
  claims(file: string): boolean;
  /** The files and folders that belong to the suite: a trial never sees them. */
  owns(file: string): string[];
  /** The other files that `read` takes the suite from. */
  parts?(file: string): string[];
  /** May throw a UserError where nothing in the file loads. */
  read(file: string, context: ReadContext, suitesBelow: SuitesBelow): Loaded;
}

/** The skill in whose folder a file lies. */
export function skillHolding(file: string, target: Plugin | null): Skill | undefined {
  return target?.skills.find(({ dir }) => dir && file.startsWith(dir + sep));
}

/** Every loose skill has its suite at the same path, so there the id begins with the skill's name. */
export function idInSkill(path: string, target: Plugin | null): string {
  return `${target?.kind === 'skill' ? `${target.name}/` : ''}${caseId(path, target)}`;
}

/** A case's id: its path from the marketplace or target that holds it, so that it is the same from any folder. */
export function caseId(path: string, target: Plugin | null): string {
  const mirror = mirrorOf(path, 'examples', 'plugins');
  if (mirror) return relativePath(mirror.base, path);
  if (target && path === target.root) return basename(path);
  const base = [target?.root, target && dirname(target.root), currentCaller().cwd].find(
    (each) => each && isWithin(each, path),
  );
  return base && base !== path ? relativePath(base, path) : basename(path);
}
