import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Plugin, Skill } from '../../model/plugin.ts';
import { refuse } from '../../model/problem.ts';
import type { NotApplied } from '../../model/reason.ts';
import { hashOf } from '../../system/hash.ts';
import { isWithin, realPath, relativePath, statOf } from '../../system/paths.ts';
import { unixText } from '../../system/text.ts';
import type { LocatedSkill } from '../../target/locate-skill.ts';
import { LARGE_FILE_BYTES, unstaged } from '../../workspace/stage.ts';

/** A Markdown file of the skill that may be edited. */
export interface Document {
  /** From the skill's folder, with forward slashes. */
  path: string;
  file: string;
  text: string;
}

/**
 * The skill's own Markdown, its main file first. An edit can name only one of these, so it never reaches a suite, a
 * script, another part of the plugin, or whatever a link leads to.
 */
export function documentsOf(plugin: Plugin, skill: Skill, suitePaths: string[]): Document[] {
  const folder = skill.dir ?? dirname(skill.file);
  const otherParts = [
    ...plugin.skills.filter((each) => each !== skill).map(({ dir, file }) => dir ?? file),
    ...plugin.agents.map(({ file }) => file),
  ].filter((part) => !isWithin(part, skill.file));
  const isOwn = (file: string): boolean =>
    skill.dir !== null &&
    isWithin(folder, file) &&
    /\.(md|markdown)$/i.test(basename(file)) &&
    (statOf(file)?.size ?? 0) <= LARGE_FILE_BYTES &&
    !otherParts.some((part) => isWithin(part, file));
  // The snapshot lists what a trial gets, which is no suite and none of our own output.
  const files = Object.keys(unstaged(plugin, suitePaths).snapshot).map((path) => join(plugin.root, path));
  return [skill.file, ...files.filter((file) => file !== skill.file && isOwn(file))].flatMap((file) => {
    const path = relativePath(folder, file);
    const content = readFileSync(file);
    const isLinked = realPath(file) !== join(realPath(folder), path);
    return isLinked || !isUtf8(content) ? [] : [{ path, file, text: content.toString() }];
  });
}

/** The same, for a search that must be able to edit the main file. `code` is that of its refusal. */
export function editableDocuments(code: string, { plugin, skill }: LocatedSkill, suitePaths: string[]): Document[] {
  const documents = documentsOf(plugin, skill, suitePaths);
  if (documents[0]?.file === skill.file) return documents;
  const fix = 'Put the file itself there, saved as UTF-8.';
  return refuse(code, { file: skill.file }, 'This file is a link, or is not UTF-8, so it is not edited.', fix);
}

export function hashesOf(documents: Document[]): Record<string, string> {
  return Object.fromEntries(documents.map(({ path, text }) => [path, hashOf(text)]));
}

/** The documents that had these hashes, unless one of them has changed. */
export function unchangedDocuments(
  { plugin, skill }: LocatedSkill,
  hashes: Record<string, string>,
): Document[] | NotApplied {
  const documents = documentsOf(plugin, skill, []).filter(({ path, text }) => hashes[path] === hashOf(text));
  const path = Object.keys(hashes).find((known) => !documents.some((each) => each.path === known));
  return path ? { kind: 'skill-changed', path, when: 'since' } : documents;
}

export function sizeOf(documents: Document[]): number {
  return [...documents.map(({ text }) => unixText(text)).join('')].length;
}
