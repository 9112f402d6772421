import { join } from 'node:path';
import type { Plugin } from '../../model/plugin.ts';
import { isFile } from '../../system/paths.ts';
import { plural } from '../../system/text.ts';
import { fitListing, listingBudget, listingOf } from '../../target/listing.ts';
import { ownAgents } from '../../target/locate.ts';
import { hasManifest, MANIFEST } from '../../target/plugin.ts';
import { checkAgent } from './agent.ts';
import { hiddenByManifest } from './hidden-folders.ts';
import { checkHooks } from './hooks.ts';
import { checkInstall, installOf } from './install.ts';
import { isFault, readConfiguration } from './json-file.ts';
import { collisions, unloadedSkills } from './layout.ts';
import { checkManifest } from './manifest.ts';
import { emptyPlugin, misplacedParts } from './misplaced.ts';
import { checkServers } from './servers.ts';
import { checkSkill } from './skill.ts';
import { fault, type RuleViolation, refusing } from './table.ts';

export interface CheckScope {
  /** Whose listing budget applies. */
  model: string;
  /** Whether a file's findings are wanted. */
  holds(file: string): boolean;
  /** Whether a skill's folder is loaded by something other than its plugin's manifest. */
  isCheckedApart(dir: string): boolean;
  /** Only the rules that `skill-lab-validate` has. */
  isCompat?: boolean;
}

/** Whatever makes Claude Code refuse the plugin is reported in any scope, since it takes every skill with it. */
export function checkPlugin(plugin: Plugin, { model, holds, isCheckedApart, isCompat }: CheckScope): RuleViolation[] {
  const install = isCompat ? undefined : installOf(plugin);
  const whole = [
    ...(plugin.kind === 'plugin' ? checkConfiguration(plugin) : []),
    ...(plugin.kind === 'skill'
      ? []
      : [...unloadedSkills(plugin, isCheckedApart), ...misplacedParts(plugin, isCheckedApart)]),
    ...collisions(plugin, plugin.skills),
    ...collisions(plugin, ownAgents(plugin)),
    // A collection with no manifest is installed one skill at a time.
    ...(holds(plugin.root) && (plugin.kind === 'project' || hasManifest(plugin.root))
      ? checkBudget(plugin, model)
      : []),
    ...(install && plugin.kind === 'plugin' ? checkInstall(plugin, install) : []),
  ];
  // Any other finding says better why it is empty.
  if (whole.length === 0) whole.push(...emptyPlugin(plugin));
  return [
    ...whole.filter(({ file, refusesPlugin }) => refusesPlugin || holds(file)),
    ...plugin.skills.filter(({ file }) => holds(file)).flatMap((skill) => checkSkill(plugin, skill, install)),
    ...ownAgents(plugin)
      .filter(({ file }) => holds(file))
      .flatMap((agent) => checkAgent(plugin, agent, install)),
  ];
}

function checkConfiguration(plugin: Plugin): RuleViolation[] {
  const file = join(plugin.root, MANIFEST);
  const manifest = isFile(file) ? readConfiguration(file, 'MANIFEST_INVALID', 'allowed') : null;
  if (manifest && isFault(manifest)) return [refusing(manifest), ...checkHooks(plugin, null)];
  return [
    ...(manifest ? [...checkManifest(manifest, plugin.root), ...hiddenByManifest(plugin, manifest)] : []),
    ...checkHooks(plugin, manifest),
    ...checkServers(plugin.root, manifest),
  ];
}

function checkBudget(plugin: Plugin, model: string): RuleViolation[] {
  const entries = listingOf(plugin);
  const { budget, characters, dropped } = fitListing(entries, listingBudget(model));
  const [first] = dropped;
  if (!first) return [];
  const message =
    `With Claude Code's own skills, the listing of ${plugin.name} takes about ${characters} characters, and ${model} has ${budget}. ` +
    `${dropped.length} of ${plural(entries.length, 'skill')}, beginning with this one, would be listed by name alone.`;
  const fix =
    'Shorten the descriptions, split the plugin, or set `disable-model-invocation: true` on skills that only users start.';
  return [fault('LISTING_OVER_BUDGET', { file: first.skill.file }, message, fix)];
}
