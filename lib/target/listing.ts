import type { Plugin, Skill } from '../model/plugin.ts';
import { definitionOf } from './plugin.ts';

/** The most of one skill's description and `when_to_use` that the model is shown. */
export const ENTRY_LIMIT = 1536;

/** What Claude Code's own skills take of the budget, with every tool on, in the pinned version. */
export const BUNDLED_CHARACTERS = 6316;

/** One skill as the model is told of it. */
export interface ListingEntry {
  skill: Skill;
  /** With its plugin's prefix. */
  name: string;
  /** What follows the name: the description and `when_to_use`, escaped and cut. */
  text: string;
  /** The whole line. */
  line: string;
  /** How many characters are lost to the limit of one entry. */
  cut: number;
}

/** Null for a skill of which the model is never told. A loose or project skill is listed as a trial loads it: in a plugin. */
export function listingEntry(plugin: Pick<Plugin, 'name'>, skill: Skill): ListingEntry | null {
  if (skill.hidden || !(skill.description || skill.whenToUse)) return null;
  const whole = [skill.description ?? firstLine(skill), skill.whenToUse]
    .filter(Boolean)
    .join(' - ')
    .replace(/[\p{Cc}\p{Cf}\u2028\u2029]+/gu, ' ')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
  const isCut = whole.length > ENTRY_LIMIT;
  const text = isCut ? `${whole.slice(0, ENTRY_LIMIT - 1)}…` : whole;
  const name = `${plugin.name}:${skill.name}`;
  const showsAlias = skill.alias && skill.alias !== skill.name && !/[\s/<>]/.test(skill.alias);
  const alias = showsAlias ? ` (${plugin.name}:${skill.alias})` : '';
  return { skill, name, text, line: `- ${name}${alias}: ${text}`, cut: isCut ? whole.length - ENTRY_LIMIT + 1 : 0 };
}

function firstLine(skill: Skill): string {
  const line =
    /\S.*/
      .exec(definitionOf(skill).body)?.[0]
      .replace(/^#+\s+/, '')
      .trim() ?? 'Plugin skill';
  return line.length > 100 ? `${line.slice(0, 97)}...` : line;
}

/** The entries of plugins that are loaded together, in Claude Code's order: commands first. The first of a name wins. */
export function listingOf(...plugins: Plugin[]): ListingEntry[] {
  const all = plugins.flatMap((plugin) => plugin.skills.flatMap((skill) => listingEntry(plugin, skill) ?? []));
  const byName = new Map<string, ListingEntry>();
  for (const entry of [...all.filter(({ skill }) => !skill.dir), ...all.filter(({ skill }) => skill.dir)]) {
    if (!byName.has(entry.name)) byName.set(entry.name, entry);
  }
  return [...byName.values()];
}

/** Characters for the whole listing, which follow from the model's context window. An alias means today's model. */
export function listingBudget(model: string): number {
  const isOlder = /claude-(3|(haiku|sonnet|opus)-4(?!-[7-9]\b))/.test(model);
  if (!isOlder) return 30_000;
  return model.endsWith('[1m]') ? 40_000 : 8000;
}

export interface Fit {
  budget: number;
  /** What the listing would take with every description, Claude Code's own skills included. */
  characters: number;
  /** Listed by name alone. */
  dropped: ListingEntry[];
}

/** Every name is listed. Descriptions are then added in order, each if it still fits. */
export function fitListing(entries: ListingEntry[], budget: number, bundled = BUNDLED_CHARACTERS): Fit {
  const bare = ({ name }: ListingEntry): number => `- ${name}`.length;
  let left = budget - entries.reduce((total, entry) => total + bare(entry) + 1, bundled);
  const dropped = entries.filter((entry) => {
    const cost = entry.line.length - bare(entry);
    if (cost > left) return true;
    left -= cost;
    return false;
  });
  return { budget, characters: entries.reduce((total, { line }) => total + line.length + 1, bundled), dropped };
}
