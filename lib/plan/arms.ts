import type { Case, Conversation } from '../model/case.ts';
import { findAgent, findSkill, leadingCommand, type Plugin } from '../model/plugin.ts';
import { plainWords, promptWith } from './prompts.ts';

/** How today's case is put to the old version, which like any baseline is never given a command or agent that it lacks. */
export function oldRequest(
  old: Plugin,
  target: Plugin,
  of: Case,
  action: Conversation,
): { prompt: string; agent: string | null } {
  const agent = action.agent && findAgent(old, action.agent) ? `${old.name}:${action.agent}` : null;
  const command = leadingCommand(action.prompt);
  const skill = command && findSkill(target, command.name);
  if (!command || !skill) return { prompt: promptWith(old, of, action), agent };
  const earlier = findSkill(old, skill.name) ?? findSkill(old, command.name);
  return { prompt: earlier ? `/${old.name}:${earlier.name}${command.rest}` : plainWords(target, action.prompt), agent };
}
