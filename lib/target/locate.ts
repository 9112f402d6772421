import { existsSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import type { Agent, Plugin, TargetKind } from '../model/plugin.ts';
import { cached } from '../system/cached.ts';
import { homeOf } from '../system/caller.ts';
import { listIfReadable } from '../system/files.ts';
import { ancestors, isDirectory, isFile, isWithin } from '../system/paths.ts';
import { readDefinition } from './header.ts';
import { hasManifest, MANIFEST, readPlugin } from './plugin.ts';

/** Finds targets on disk, and reads each one once. */
export class Targets {
  readonly #read = new Map<string, Plugin>();

  /** The plugin, skill or `.claude` folder that is exactly this folder. */
  at(folder: string): Plugin | null {
    const kind = kindOf(folder);
    return kind && cached(this.#read, folder, () => readPlugin(folder, kind));
  }

  /** The nearest plugin or loose skill that holds a folder. A skill that a plugin loads is not loose. */
  enclosing(folder: string): Plugin | null {
    const folders = withinProject(folder);
    const skill = folders.find((each) => isFile(join(each, 'SKILL.md')) && kindOf(each) === 'skill');
    const manifested = folders.find((each) => isFile(join(each, MANIFEST)));
    const plugin = manifested ? this.at(manifested) : null;
    if (skill && !(plugin && (isWithin(skill, plugin.root) || plugin.skills.some((each) => each.dir === skill)))) {
      return this.at(skill);
    }
    if (plugin) return plugin;
    // Only now fall back on weaker signs: a plugin without a manifest, or a project's own skills and agents.
    const candidates = folders.filter((each) => each !== homeOf()).flatMap((each) => [each, join(each, '.claude')]);
    const root = candidates.find((each) => kindOf(each));
    return root ? this.at(root) : null;
  }

  /** The target of a suite file in `folder`: its mirror under `plugins/`, else the one that encloses it. */
  forSuite(folder: string): Plugin | null {
    const mirror = mirrorOf(folder, 'examples', 'plugins');
    return (mirror && this.at(mirror.path)) ?? this.enclosing(folder);
  }
}

export function kindOf(folder: string): TargetKind | null {
  if (isFile(join(folder, MANIFEST))) return 'plugin';
  if (isFile(join(folder, 'SKILL.md'))) return 'skill';
  const isProject = basename(folder) === '.claude';
  const kind = isProject ? 'project' : 'plugin';
  const entries = (name: string): string[] => listIfReadable(join(folder, name)).map((entry) => entry.name);
  if (entries('skills').some((name) => isFile(join(folder, 'skills', name, 'SKILL.md')))) return kind;
  // Other hosts keep their own agents, commands and hooks in folders such as .github and .opencode.
  if (basename(folder).startsWith('.') && !isProject) return null;
  const holdsMarkdown = (name: string): boolean => entries(name).some((each) => /^(?!readme).*\.md$/i.test(each));
  const hasAgents = isProject ? holdsMarkdown('agents') : holdsClaudeAgents(join(folder, 'agents'));
  return hasAgents || holdsMarkdown('commands') || isFile(join(folder, 'hooks', 'hooks.json')) ? kind : null;
}

/** Without a manifest a plugin may be any repository with a skills/ folder, and its agents/ may be another tool's. */
export function ownAgents({ kind, root, agents }: Plugin): Agent[] {
  const isOwn = kind !== 'plugin' || hasManifest(root) || holdsClaudeAgents(join(root, 'agents'));
  return isOwn ? agents : [];
}

/** Many tools have an `agents/` folder: of plain prompts, of Copilot's `.agent.md` files, of OpenCode's with a `mode`. */
function holdsClaudeAgents(folder: string): boolean {
  return listIfReadable(folder).some(({ name }) => {
    if (!/(?<!\.agent)\.md$/.test(name) || !isFile(join(folder, name))) return false;
    const { text, fields } = readDefinition(join(folder, name));
    return /^description:/m.test(text) && !('mode' in fields && !('name' in fields));
  });
}

/** The folder and those above it, as far as its repository's root. */
export function withinProject(folder: string): string[] {
  const all = ancestors(folder);
  const top = all.findIndex((each) => existsSync(join(each, '.git')));
  return top === -1 ? all : all.slice(0, top + 1);
}

export interface Mirror {
  /** The folder that holds both `examples/` and `plugins/`. */
  base: string;
  /** `<base>/<to>/<category>/<plugin>`. */
  path: string;
  /** The rest of the folder's path, below the plugin's name. */
  below: string[];
}

/** Maps a folder in `<from>/<category>/<plugin>` to the same plugin under `<to>`, if that exists. */
export function mirrorOf(folder: string, from: string, to: string): Mirror | null {
  for (const above of ancestors(folder).filter((each) => basename(each) === from)) {
    const [category, plugin, ...below] = folder.slice(above.length + 1).split(sep);
    if (!category || !plugin) continue;
    const path = join(dirname(above), to, category, plugin);
    if (isDirectory(path)) return { base: dirname(above), path, below };
  }
  return null;
}
