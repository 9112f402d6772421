// A link that came with a repository can name any file on the machine. These say where one may lead.

import { basename, dirname, join } from 'node:path';
import type { Plugin } from '../model/plugin.ts';
import { type Problem, problem } from '../model/problem.ts';
import { cached } from '../system/cached.ts';
import { walkFiles } from '../system/files.ts';
import { repositoryRoot } from '../system/git.ts';
import { ancestors, isFile, isWithin, realPath } from '../system/paths.ts';

/** Tells whether a path leads where we do not follow. */
export type LeadsOut = (path: string) => boolean;

function withRepositories(folders: string[]): string[] {
  const all = [...new Set([...folders, ...folders.map(realPath)])];
  return [...new Set([...all, ...all.flatMap((folder) => repositoryRoot(folder) ?? [])].map(realPath))];
}

/** People link skills and agents in from where they keep them, by the folder or file by file. */
function definitionsOf({ skills, agents }: Plugin): string[] {
  return [...skills, ...agents].map(({ file }) => file).filter((file) => /\.md$/i.test(realPath(file)));
}

/** The plugin, the real folders of its skills, and the repositories that hold them. */
export function boundsOf(plugin: Plugin): string[] {
  const homes = definitionsOf(plugin)
    .map(realPath)
    .filter((file) => basename(file) === 'SKILL.md');
  return withRepositories([plugin.root, ...homes.map(dirname), ...(plugin.mayLinkTo ?? [])]);
}

function outside(bounds: string[], path: string): boolean {
  const real = realPath(path);
  return !bounds.some((folder) => isWithin(folder, real));
}

/** For the files of a target. */
export function leadsOutOfTarget(plugin: Plugin): LeadsOut {
  const bounds = boundsOf(plugin);
  const toDefinitions = new Set(definitionsOf(plugin).flatMap(ancestors));
  return (path) => !toDefinitions.has(path) && outside(bounds, path);
}

const targetBounds = new WeakMap<Plugin, string[]>();

/** For the files of a suite in `folder`, which may stand apart from its target. */
export function leadsOutOfSuite(folder: string, target: Plugin | null): LeadsOut {
  const home = basename(folder) === 'evals' ? dirname(folder) : folder;
  const bounds = [...withRepositories([home]), ...(target ? cached(targetBounds, target, () => boundsOf(target)) : [])];
  return (path) => outside(bounds, path);
}

/** The links at or below a path that lead out. */
export function linksOut(path: string, leadsOut: LeadsOut, skip = (_path: string): boolean => false): string[] {
  if (leadsOut(path)) return [path];
  const found: string[] = [];
  walkFiles(path, {
    skip: (each, _name, isLink) => skip(each) || (isLink && leadsOut(each) && found.push(each) > 0),
    onUnreadable: () => {},
  });
  return found;
}

export function linkProblem(file: string): Problem {
  const message = `This is a link to ${realPath(file)}, which lies outside the repository or plugin.`;
  return problem('INPUT_OUTSIDE', { file }, message, 'Put a copy in its place.');
}

/** A Python environment, under whatever name. It links to its interpreter, and works only where it was made. */
export function isVirtualEnvironment(folder: string): boolean {
  return isFile(join(folder, 'pyvenv.cfg'));
}
