import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { findSkill, type Plugin, type Skill } from '../model/plugin.ts';
import { refuse } from '../model/problem.ts';
import { type StarterCase, type StarterPrompts, starterCases } from '../suite/starter.ts';
import { isRecord } from '../system/documents.ts';
import { isDirectory, isWithin, realPath, statOf } from '../system/paths.ts';
import { closest, excerpt } from '../system/text.ts';
import { Targets } from '../target/locate.ts';

export interface Initialised {
  skill: string;
  /** The folder to evaluate: the plugin's, or a loose skill's own. */
  root: string;
  cases: {
    kind: StarterCase['kind'];
    dir: string;
    /** False where the folder was already there, and has been left alone. */
    written: boolean;
  }[];
}

/** Writes a starter suite for a skill, given by its path or by its name in the current folder. It replaces nothing. */
export function initSuite(given: string, prompts: StarterPrompts = {}): Initialised {
  const { plugin, skill } = locateSkill(given);
  // `claude plugin eval` looks in one folder of a plugin. A project's `.claude` is no plugin, so there the skill holds it.
  const root = plugin.kind === 'project' ? (skill.dir ?? plugin.root) : plugin.root;
  const cases = starterCases(plugin, skill, prompts).map(({ kind, name, files }) => {
    const dir = join(root, evalsFolder(plugin), name);
    const written = !lstatSync(dir, { throwIfNoEntry: false });
    for (const [path, content] of Object.entries(written ? files : {})) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content, { flag: 'wx' });
    }
    return { kind, dir, written };
  });
  return { skill: skill.name, root, cases };
}

function evalsFolder({ manifest }: Plugin): string {
  const named = isRecord(manifest.experimental) ? manifest.experimental.evals : undefined;
  return typeof named === 'string' && named && !isAbsolute(named) && !named.includes('..') ? named : 'evals';
}

function locateSkill(given: string): { plugin: Plugin; skill: Skill } {
  const exists = statOf(given) !== undefined;
  const path = realPath(exists ? given : '.');
  const plugin = new Targets().enclosing(isDirectory(path) ? path : dirname(path));
  const skills = plugin?.skills ?? [];
  const atPath = (): Skill | undefined =>
    skills.find(({ dir, file }) => isWithin(dir ?? file, path)) ??
    (skills.length === 1 && path === plugin?.root ? skills[0] : undefined);
  const skill = (exists ? atPath() : undefined) ?? (plugin && findSkill(plugin, given));
  if (plugin && skill) return { plugin, skill };
  const names = skills.map(({ name }) => name);
  const meant = closest(basename(given), names);
  const choices = meant ? `Did you mean ${meant}?` : `Name one of: ${excerpt(names.join(', '), 300)}.`;
  return refuse(
    'SKILL_UNKNOWN',
    null,
    exists ? `${given} is not one skill's folder.` : `There is no skill or folder "${excerpt(given, 80)}" here.`,
    names.length > 0 ? choices : 'Give the folder that holds its SKILL.md.',
  );
}
