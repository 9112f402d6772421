// How the user's own conversations used some skills. Nothing of them is stored.
import { join, sep } from 'node:path';
import type { History, PastConversation, SkillLoad } from '../../model/past-conversation.ts';
import { type Agent, findSkill, type Plugin, type Skill } from '../../model/plugin.ts';
import { isSystemError, UserError } from '../../model/problem.ts';
import type { Usage } from '../../model/status.ts';
import { commandLine } from '../../report/commands.ts';
import { displayPath, isWithin, realPath } from '../../system/paths.ts';

export function usageOf(
  parts: { plugin: Plugin; part: Skill | Agent }[],
  history: History,
): { usage: Usage; uses: Map<Skill | Agent, number> } {
  const plugins = [...new Set(parts.map(({ plugin }) => plugin))];
  const usage: Usage = { conversations: 0, since: null, unreadable: [], interrupted: [] };
  const uses = new Map(parts.map(({ part }) => [part, 0]));
  // A conversation that was forked repeats the turns of the first.
  const seen = new Set<string>();
  for (const file of history.files) {
    const conversation = tryRead(history, file);
    if (!conversation) usage.unreadable.push(file);
    if (!conversation?.allTurns[0]) continue;
    usage.conversations++;
    const began = new Date(conversation.allTurns[0].at).toISOString();
    if (!usage.since || began < usage.since) usage.since = began;
    const interrupted = new Map<Skill, Usage['interrupted'][number]>();
    for (const turn of conversation.allTurns)
      for (const load of turn.skills) {
        const plugin = plugins.find((each) => isOwnLoad(each, load, conversation));
        const skill = plugin && findSkill(plugin, load.name);
        if (!skill || !uses.has(skill) || seen.has(turn.id + load.id)) continue;
        seen.add(turn.id + load.id);
        uses.set(skill, (uses.get(skill) ?? 0) + 1);
        // A turn that was rewound has no number, and cannot be captured.
        const number = turn.interrupted ? String(conversation.turns.indexOf(turn) + 1) : '0';
        if (number === '0') continue;
        const name = `interrupted-${conversation.id.slice(0, 8)}-${number}`;
        const which = ['--plugin', displayPath(plugin.root), '--skill', skill.name, '--from', number, '--to', number];
        const command = commandLine('capture', conversation.id, ...which, '--name', name);
        const at = new Date(turn.at).toISOString();
        interrupted.set(skill, { skill: skill.name, target: plugin.name, conversation: conversation.id, at, command });
      }
    usage.interrupted.push(...interrupted.values());
  }
  usage.interrupted.sort((a, b) => b.at.localeCompare(a.at));
  return { usage, uses };
}

function tryRead(history: History, file: string): PastConversation | null {
  try {
    return history.read(file, { brief: true });
  } catch (error) {
    if (error instanceof UserError || isSystemError(error)) return null;
    throw error;
  }
}

/** A name with no plugin before it may be another project's skill, so its folder must be this one, or an installed copy. */
function isOwnLoad(plugin: Plugin, { name, dir }: SkillLoad, conversation: PastConversation): boolean {
  const skill = findSkill(plugin, name);
  if (!skill || name.startsWith(`${plugin.name}:`)) return skill !== undefined;
  if (!dir) return realPath(join(conversation.cwd, '.claude')) === plugin.root;
  if (isWithin(conversation.installedPlugins, dir)) return dir.split(sep).includes(plugin.name);
  if (plugin.kind === 'skill' && isWithin(conversation.personalSkills, dir)) return true;
  return realPath(dir) === realPath(skill.dir ?? skill.file) || isWithin(plugin.root, realPath(dir));
}
