import { basename, join } from 'node:path';
import type { Impact } from '../../model/finding.ts';
import { isFile } from '../../system/paths.ts';
import { closest } from '../../system/text.ts';
import { MARKETPLACE } from '../../target/dependencies.ts';
import { textField } from '../../target/header.ts';
import { withinProject } from '../../target/locate.ts';
import { hasManifest, holdsSkill } from '../../target/plugin.ts';
import { ownPlugins } from './marketplace.ts';
import { type DefinitionFile, faultsAt, placeOfKey } from './source.ts';
import { fault, type RuleViolation } from './table.ts';

const BUILT_IN_AGENTS = ['general-purpose', 'Explore', 'Plan', 'claude'];

/** Checks one name in an agent's `skills`. One that the plugin lacks may be the user's, or another plugin's. */
export function checkPreload(source: DefinitionFile, given: string): RuleViolation[] {
  const { owner } = source;
  const name = given.startsWith(`${owner.name}:`) ? given.slice(owner.name.length + 1) : given;
  const skill = owner.skills.find((each) => [each.name, each.alias].includes(name));
  const lost = (cause: string, fix: string, impact: Impact): RuleViolation[] => [
    faultsAt(source)('SKILL_NOT_PRELOADED', 'skills', `${cause}, so the agent starts without it.`, fix, impact),
  ];
  if (skill?.hidden) {
    const fix = 'Remove that setting, or have the agent read the file.';
    return lost(`The skill "${name}" has \`disable-model-invocation: true\``, fix, 'broken');
  }
  if (skill || name.includes(':') || isNeighbours(owner.root, given)) return [];
  const names = owner.skills.map((each) => each.name);
  const meant = closest(basename(name.replace(/\/SKILL\.md$/, '')), names);
  const impact = name.includes('/') || name !== given ? 'broken' : 'portability';
  if (meant) return lost(`There is no skill named "${given}"`, `Write \`${meant}\`.`, impact);
  if (owner.kind !== 'plugin') return [];
  const fix = "Correct the name. If the skill is another plugin's, write `plugin:skill`.";
  return lost(`The plugin has no skill named "${given}"`, fix, 'portability');
}

/** The skill of another plugin in the same marketplace is preloaded where that one is installed. */
function isNeighbours(root: string, skill: string): boolean {
  const base = withinProject(root).find((folder) => isFile(join(folder, MARKETPLACE)));
  return base !== undefined && ownPlugins(base).some((plugin) => holdsSkill(join(plugin, 'skills', skill)));
}

/** Checks a skill's `agent`. Claude Code falls back on a general agent in silence. */
export function checkForkAgent(source: DefinitionFile): RuleViolation[] {
  const { fields, owner } = source;
  const given = textField(fields.agent);
  if (!given) return [];
  const place = placeOfKey(source, 'agent');
  const prefix = owner.kind === 'plugin' ? `${owner.name}:` : '';
  const own = owner.agents.map(({ name }) => prefix + name);
  const isKnown = [...BUILT_IN_AGENTS, ...own].includes(given);
  const isUnprefixed = !isKnown && own.includes(prefix + given);
  if (textField(fields.context)?.toLowerCase() !== 'fork') {
    // Other tools have an `agent` key too.
    if (!isKnown && !isUnprefixed) return [];
    const message = '`agent` applies only with `context: fork`, so the skill runs in the main conversation.';
    return [fault('KEY_IGNORED', place, message, 'Add `context: fork`, or remove `agent`.', 'style')];
  }
  const meant = isUnprefixed ? prefix + given : closest(given, [...BUILT_IN_AGENTS, ...own]);
  if (isKnown || !meant) return [];
  const message = `There is no agent named "${given}", so the skill runs in a general agent with every tool.`;
  const isSure = isUnprefixed && hasManifest(owner.root);
  return [fault('AGENT_UNKNOWN', place, message, `Write \`${meant}\`.`, isSure ? 'broken' : 'portability')];
}
