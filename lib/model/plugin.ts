/** A plugin, a loose skill's folder, or a project's `.claude` folder. The last two are wrapped as a plugin for a trial. */
export type TargetKind = 'plugin' | 'skill' | 'project';

export interface Skill {
  /** The name that Claude Code registers, after the `plugin:` prefix: the folder's name. */
  name: string;
  /** The frontmatter's `name`, which also invokes it. */
  alias: string | null;
  file: string;
  /** Its own folder; null for a single file under `commands/`. */
  dir: string | null;
  description: string | null;
  /** `when_to_use`, which follows the description in the listing. */
  whenToUse: string | null;
  /** `disable-model-invocation`: only its slash command loads it. */
  hidden: boolean;
  userInvocable: boolean;
  allowedTools: string[];
  /** It can pull in other files with no trace in the transcript: by inline shell, an `@` reference or its own hooks. */
  readsUnseen: boolean;
  /** Shell commands that run as the skill loads, and its hooks. */
  ownCode: string[];
}

export interface Agent {
  name: string;
  file: string;
  description: string | null;
  /** Null means every tool. */
  tools: string[] | null;
  model: string | null;
  preloadedSkills: string[];
}

export interface Hook {
  event: string;
  matcher: string | null;
  type: string;
  /** The shell command, or a description of a handler of another type. */
  command: string;
  file: string;
}

export interface Server {
  kind: 'mcp' | 'lsp' | 'monitor';
  name: string;
  command: string;
}

/** A target as Claude Code would load it. Paths are absolute. */
export interface Plugin {
  kind: TargetKind;
  name: string;
  version: string | null;
  root: string;
  manifest: Record<string, unknown>;
  skills: Skill[];
  agents: Agent[];
  hooks: Hook[];
  servers: Server[];
  /** As written: `name` or `name@marketplace`. */
  dependencies: string[];
  /** Further folders to which its links may lead. An old version links to today's ignored files. */
  mayLinkTo?: string[];
  /** A skill in `root` that is not loaded, and whose files no trial gets. */
  lacks?: Skill;
}

/** Finds the skill that a Skill call or slash command names, whether or not it has the plugin's prefix. */
export function findSkill(plugin: Plugin, invoked: string): Skill | undefined {
  const name = withoutPrefix(plugin, invoked.replace(/^\//, ''));
  return plugin.skills.find((skill) => skill.name === name) ?? plugin.skills.find((skill) => skill.alias === name);
}

export function findAgent(plugin: Plugin, invoked: string): Agent | undefined {
  return plugin.agents.find((agent) => agent.name === withoutPrefix(plugin, invoked));
}

function withoutPrefix(plugin: Plugin, name: string): string {
  return name.startsWith(`${plugin.name}:`) ? name.slice(plugin.name.length + 1) : name;
}

/** The slash command that opens a prompt. A path such as `/etc/hosts` is not one. */
export function leadingCommand(prompt: string): { name: string; rest: string } | null {
  const match = /^\/([\p{L}\p{N}_][\p{L}\p{N}_:.-]*)(?=\s|$)/u.exec(prompt);
  return match?.[1] ? { name: match[1], rest: prompt.slice(match[0].length) } : null;
}
