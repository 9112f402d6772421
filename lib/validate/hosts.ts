import { basename, dirname } from 'node:path';
import type { HostId } from '../model/host.ts';
import type { Plugin, Skill } from '../model/plugin.ts';
import { countHooks, hasManifest, readAgent } from '../target/plugin.ts';
import { checkForCodex, codexFoldersIn, groupedSkills, notASkill } from './codex/plugin.ts';
import { checkAgent } from './rules/agent.ts';
import { checkSettingsHooks } from './rules/hooks.ts';
import { checkPlugin } from './rules/plugin.ts';
import type { RuleViolation } from './rules/table.ts';

/** How a host finds and loads what `validate` checks. */
interface HostChecks {
  /** Its own folders of skills below some paths, which the survey would pass over. */
  foldersIn(paths: string[]): string[];
  /** Skills of a plugin that it loads beyond the plugin's own list. */
  moreSkills(plugin: Plugin, isCheckedApart: (dir: string) => boolean): Skill[];
  isPlugin(root: string): boolean;
  /** False where it is given the skills themselves. */
  readsMarketplaces: boolean;
  checkPlugin: typeof checkPlugin;
  checkSettings(file: string): RuleViolation[];
  checkLooseAgent(file: string): RuleViolation[];
}

export const CHECKS: Record<HostId, HostChecks> = {
  claude: {
    foldersIn: () => [],
    moreSkills: () => [],
    isPlugin: () => true,
    readsMarketplaces: true,
    checkPlugin,
    checkSettings: checkSettingsHooks,
    checkLooseAgent(file) {
      const root = dirname(file);
      return checkAgent(
        { kind: 'skill', root, name: basename(root), skills: [], agents: [], servers: [] },
        readAgent(file, basename(file, '.md')),
      );
    },
  },
  codex: {
    foldersIn: codexFoldersIn,
    moreSkills: groupedSkills,
    isPlugin: hasManifest,
    readsMarketplaces: false,
    checkPlugin: checkForCodex,
    checkSettings: (file) => (countHooks(file) > 0 ? [notASkill(file, 'the hooks in this file')] : []),
    checkLooseAgent: (file) => [notASkill(file, 'an agent')],
  },
};
