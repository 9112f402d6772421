import type { Plugin } from '../../model/plugin.ts';
import { hasManifest } from '../../target/plugin.ts';
import type { FaultAt, RuleViolation } from './table.ts';

export type ServerOwner = Pick<Plugin, 'name' | 'servers' | 'root'>;

/** Finds, in a matcher or a list of tools, a server of the plugin's own that is named as a user's server would be. */
export function missingPrefix(plugin: ServerOwner, text: string, at: FaultAt, key: string): RuleViolation[] {
  // Without a manifest, .mcp.json is as likely a project's, whose servers have no prefix.
  if (!text.includes('mcp__') || !hasManifest(plugin.root)) return [];
  const safe = (name: string): string => name.replace(/[^\w-]/g, '_');
  const names = text.match(/mcp__[\w-]+/g) ?? [];
  return plugin.servers
    .filter(({ kind }) => kind === 'mcp')
    .flatMap(({ name }) => {
      const [short, full] = [`mcp__${safe(name)}`, `mcp__plugin_${safe(plugin.name)}_${safe(name)}`];
      const isNamedShort = names.some((each) => each === short || each.startsWith(`${short}__`));
      if (!isNamedShort || text.includes('plugin_')) return [];
      const message = `The tools of the plugin's server "${name}" begin with ${full}, so ${short} matches none of them.`;
      // A skill's list only spares the user a prompt.
      const impact = key === 'allowed-tools' ? 'portability' : 'broken';
      return at('SERVER_PREFIX_MISSING', key, message, `Write ${full} in its place.`, impact);
    });
}
