// A fixture's CLAUDE.md, rules, skills, agents and hooks load as any project's do. They must not widen what a trial may do.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { type PlannedArm, pluginsOf } from '../../model/experiment.ts';
import { findSkill } from '../../model/plugin.ts';
import type { Setback } from '../../model/reason.ts';
import { isRecord } from '../../system/documents.ts';
import { walkFiles } from '../../system/files.ts';
import { ancestors, isDirectory, isFile } from '../../system/paths.ts';
import { projectCode } from '../../target/project-code.ts';
import type { Policy } from './guard.ts';

const CONFIGURATION = /(^|\/)(CLAUDE\.md$|AGENTS\.md$|\.claude\/)/i;
const SETTINGS = '.claude/settings.json';
const INSTRUCTIONS = ['CLAUDE.md', 'AGENTS.md', '.claude/CLAUDE.md', '.claude/AGENTS.md', '.claude/rules/**'];
/** Settings that widen nothing, or that our own flags and settings override. Any other might. */
const HARMLESS =
  /^(\$schema|hooks|permissions|model|outputStyle|language|attribution|includeCoAuthoredBy|statusLine|theme|enableAllProjectMcpServers|(en|dis)abledMcpjsonServers)$/;

export interface Project {
  loads: boolean;
  /** Why it does not, though there is something to load. */
  fault?: Setback;
  /** Keep out what the folders above hold, and every `.mcp.json`. */
  settings: Record<string, unknown>;
  /** Its own deny rules. */
  deny: string[];
  loadsNewCode?: Policy['loadsNewCode'];
}

const NONE: Project = { loads: false, settings: {}, deny: [] };

/** Claude Code ignores a project's grants until the user has trusted its folder, which only their own configuration can say. */
export function projectIn(cwd: string, arm: PlannedArm, mayBeTrusted: boolean): Project {
  const files = configurationIn(cwd);
  const own = readSettings(join(cwd, SETTINGS));
  if (!own.hooks && files.every((path) => /^\.claude\/settings(\.local)?\.json$/.test(path))) return NONE;
  const widening = Object.keys(own).filter((key) => !HARMLESS.test(key) || (mayBeTrusted && key === 'permissions'));
  if (widening.length > 0) return { ...NONE, fault: { kind: 'project-widens', file: SETTINGS, keys: widening } };
  const parents = ancestors(cwd).slice(1);
  // No setting keeps out the skills of the folders above. Claude Code looks in each, up to the repository's root.
  const top = [cwd, ...parents].findIndex((folder) => existsSync(join(folder, '.git')));
  const above = (top < 0 ? parents : parents.slice(0, top))
    .flatMap((folder) => ['skills', 'commands', 'agents'].map((kind) => join(folder, '.claude', kind)))
    .find(isDirectory);
  if (above) return { ...NONE, fault: { kind: 'project-nested', path: above } };
  const code = codeIn(cwd, files);
  const servers = [cwd, ...parents].map((folder) => readSettings(join(folder, '.mcp.json')).mcpServers);
  return {
    loads: true,
    settings: {
      claudeMdExcludes: parents.flatMap((folder) => INSTRUCTIONS.map((name) => join(literal(folder), name))),
      disabledMcpjsonServers: servers.filter(isRecord).flatMap(Object.keys),
    },
    deny: isRecord(own.permissions) ? [own.permissions.deny ?? []].flat().map(String) : [],
    loadsNewCode: (tool, input) =>
      readsProject(tool, input, arm) && codeIn(cwd, configurationIn(cwd)).some((each) => !code.includes(each)),
  };
}

/** The guard stops a reload, but Claude Code may read a subfolder's or a worktree's configuration for the first time. */
function readsProject(tool: string, { skill, subagent_type }: Record<string, unknown>, arm: PlannedArm): boolean {
  if (tool === 'Skill') return !pluginsOf(arm).some((plugin) => findSkill(plugin, String(skill)));
  if (tool === 'Agent') return !pluginsOf(arm).some(({ name }) => String(subagent_type).startsWith(`${name}:`));
  return tool === 'EnterWorktree';
}

function configurationIn(cwd: string): string[] {
  const skip = (_: string, name: string): boolean => name === '.git' || name === 'node_modules';
  return walkFiles(cwd, { skip, onUnreadable: () => {} })
    .map(({ relative }) => relative)
    .filter((path) => CONFIGURATION.test(path));
}

function codeIn(cwd: string, files: string[]): string[] {
  return files.flatMap((path) => projectCode(path, () => readFileSync(join(cwd, path), 'utf8')));
}

function readSettings(file: string): Record<string, unknown> {
  const parsed: unknown = isFile(file) ? parse(readFileSync(file, 'utf8')) : null;
  return isRecord(parsed) ? parsed : {};
}

/** A glob for a folder's own name. Claude Code reads a backslash as a separator, so that cannot escape anything. */
function literal(folder: string): string {
  return folder.replace(/[*()[\]{}!|+@]/g, '?');
}
