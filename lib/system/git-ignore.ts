// git itself is not asked: a repository's settings can make it start a program, and loading a suite starts none.

import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { cached } from './cached.ts';
import { ancestors, isDirectory, isFile, isWithin, relativePath } from './paths.ts';
import type { Env } from './process.ts';

function textOf(file: string): string {
  return isFile(file) ? readFileSync(file, 'utf8') : '';
}

/** The user's own list for all repositories. Claude Code adds `settings.local.json` to it. */
export function globalIgnoreFile(env: Env): string | undefined {
  const home = env.HOME || env.USERPROFILE;
  if (!home) return undefined;
  const folder = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git');
  const settings = [join(folder, 'config'), join(home, '.gitconfig')].map(textOf).join('\n');
  const named = [...settings.matchAll(/^\s*excludesfile\s*=\s*"?([^"#;\r\n]+)/gim)].at(-1)?.[1]?.trim();
  return named ? resolve(home, named.replace(/^~\//, '')) : join(folder, 'ignore');
}

/** A worktree's `.git` is a file, which leads to its own folder. */
export function gitFolder(root: string): string {
  return resolve(root, /^gitdir: (.+)/.exec(textOf(join(root, '.git')))?.[1] ?? '.git');
}

/** A file that was added by force is committed whatever the rules say. Version 4 of the index abbreviates paths, and may hold any. */
export function mayBeTracked(root: string, path: string): boolean {
  const index = textOf(join(gitFolder(root), 'index'));
  return index[7] === '\x04' || ['\0', '/'].some((end) => index.includes(relativePath(root, path) + end));
}

/** All the worktrees share one. */
function excludeFile(root: string): string {
  const own = gitFolder(root);
  return resolve(own, textOf(join(own, 'commondir')).trim(), 'info', 'exclude');
}

function rulesOf(...files: (string | undefined)[]): Ignore {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true });
  for (const file of files) if (file) rules.add(textOf(file));
  return rules;
}

/** Tells whether git's rules ignore a path below `root`, or a folder that holds it. */
export function ignoreTest(root: string, globalFile?: string): (path: string) => boolean {
  const rules = new Map([[root, rulesOf(globalFile, excludeFile(root), join(root, '.gitignore'))]]);
  const known = new Map<string, boolean>();
  const matches = (path: string): boolean => {
    const slash = isDirectory(path) ? '/' : '';
    // The nearest .gitignore that has a rule for the path decides.
    for (const folder of ancestors(dirname(path)).filter((each) => isWithin(root, each))) {
      const own = cached(rules, folder, () => rulesOf(join(folder, '.gitignore')));
      const { ignored, unignored } = own.test(relativePath(folder, path) + slash);
      if (ignored || unignored) return ignored;
    }
    return false;
  };
  const isIgnored = (path: string): boolean => {
    if (isWithin(path, root) || !isWithin(root, path)) return false;
    return cached(known, path, () => isIgnored(dirname(path)) || matches(path));
  };
  return isIgnored;
}
