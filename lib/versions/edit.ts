// What can be told of an edit from the two versions' files alone.

import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Case, promptOf } from '../model/case.ts';
import type { Agent, Plugin, Skill } from '../model/plugin.ts';
import type { Snapshot } from '../model/trial.ts';
import { isWithin, statOf } from '../system/paths.ts';

/** Two versions of a target. Paths are from its root. */
export interface Edit {
  now: Plugin;
  old: Plugin;
  before: Snapshot;
  after: Snapshot;
  /** The files that differ. */
  paths: string[];
}

const NOTES = /^(readme|changelog)([._-][\w-]+)?(\.(md|txt|rst))?$/i;
const PROSE = /\.(mdx?|txt|rst)$/i;
const HOLDS_VERSION = /^(package(-lock)?\.json|marketplace\.json|pyproject\.toml)$/;
const VERSION_FIELD = /\bversion"?\s*[:=]\s*"[^"]*"/g;
const LONGEST_SEARCHED_BYTES = 1024 * 1024;

function textOf(file: string): string {
  const stats = statOf(file);
  return stats?.isFile() && stats.size <= LONGEST_SEARCHED_BYTES ? readFileSync(file, 'utf8') : '';
}

function mentions(text: string, name: string): boolean {
  const isOfWord = (character = ''): boolean => /[\w-]/.test(character);
  const parts = text.split(name);
  return parts.slice(1).some((after, index) => !isOfWord(parts[index]?.at(-1)) && !isOfWord(after[0]));
}

export function holds({ root }: Plugin, part: Skill | Agent, path: string): boolean {
  return isWithin(('dir' in part && part.dir) || part.file, join(root, path));
}

export function skillAt(plugin: Plugin, path: string): Skill | undefined {
  return plugin.skills.find((skill) => holds(plugin, skill, path));
}

/** Whether the change to a file is more than one to a README, a changelog or a version. */
export function acts({ now, old, before, after }: Edit, path: string): boolean {
  const [was, is, name] = [before[path], after[path], basename(path)];
  if (was?.head || is?.head) return was?.head !== is?.head || was?.body !== is?.body;
  if (HOLDS_VERSION.test(name) && was && is) {
    const [then, today] = [old, now].map(({ root }) => textOf(join(root, path)).replace(VERSION_FIELD, ''));
    return !today || then !== today;
  }
  if (!NOTES.test(name) && name !== 'VERSION') return true;
  // A skill may use such a file as a reference or a template.
  const skill = skillAt(now, path);
  return skill !== undefined && (dirname(join(now.root, path)) !== skill.dir || mentions(textOf(skill.file), name));
}

export function changedCode(edit: Edit): string[] {
  return edit.paths.filter((path) => !PROSE.test(path) && acts(edit, path));
}

/** Which cases these files of an edit can reach, going by the folders in which they lie. */
export function reachByFolder(edit: Edit, paths: string[]): (testCase: Case) => boolean {
  const { now, before, after } = edit;
  const edited = new Set<Skill | Agent>();
  for (const path of paths.filter((each) => acts(edit, each))) {
    const skill = skillAt(now, path);
    const runsAlways = [...now.hooks, ...now.servers].some(({ command }) => command.includes(`${dirname(path)}/`));
    if (!skill || runsAlways || before[path]?.head !== after[path]?.head) return () => true;
    edited.add(skill);
  }
  if (edited.size === 0) return () => false;

  const parts = [...now.skills, ...now.agents];
  const texts = parts.map((part) => {
    const own = Object.keys(after).filter((path) => holds(now, part, path));
    return { part, text: own.map((path) => textOf(join(now.root, path))).join('\n') };
  });
  const isNamedIn = (text: string, part: Skill | Agent): boolean =>
    [part.name, 'alias' in part && part.alias].some((name) => name && mentions(text, name));
  // A set's iterator also visits what is added meanwhile, so a chain of skills is followed to its end.
  for (const reached of edited) for (const { part, text } of texts) if (isNamedIn(text, reached)) edited.add(part);

  return (testCase) => {
    const { subject, selection, action } = testCase;
    const expected = selection.flatMap(({ expect, skills }) => (expect === 'fire' ? skills : []));
    // A case that is about no skill in particular may use any.
    if (subject.kind === 'hook' || (subject.kind === 'plugin' && expected.length === 0)) return true;
    const turns = action.kind === 'hook-call' ? [] : action.turns;
    const said = [subject.name, ...expected, promptOf(testCase), ...turns].join('\n');
    return [...edited].some((part) => isNamedIn(said, part));
  };
}
