import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import type { Plugin } from '../model/plugin.ts';
import { type StarterCase, type StarterPrompts, starterCases } from '../suite/starter.ts';
import { isRecord } from '../system/documents.ts';
import { locateSkill } from '../target/locate-skill.ts';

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
