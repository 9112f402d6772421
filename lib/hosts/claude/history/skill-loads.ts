// A load leaves up to two records, its call or command and the skill's text. They may be in different files.
import { basename } from 'node:path';
import type { PastTurn, SkillLoad } from '../../../model/past-conversation.ts';
import { leadingCommand } from '../../../model/plugin.ts';
import { isRecord } from '../../../system/documents.ts';
import type { Block, HistoryRecord } from './records.ts';

const FOLDER = /^Base directory for this skill: (.+)/m;
const PRELOADED = /^<command-message>.*\s*<command-name>\/?(.*?)<\/command-name>\s*<skill-format>true/;

/** A Skill call that succeeded. One that forks goes by its subagent's id, as its text does. */
export function addSkillCall(
  turn: PastTurn,
  { id = '', input }: Block,
  { toolUseResult: result }: HistoryRecord,
): void {
  const name = String(input?.skill).replace(/^\//, '');
  const load = { id: String((isRecord(result) && result.agentId) || id), name, how: 'chosen' as const };
  const known = turn.skills.find((each) => each.id === load.id);
  if (known) Object.assign(known, load);
  else turn.skills.push({ ...load, dir: null });
}

/** A message that Claude Code wrote, which may be a skill's text. */
export function addSkillText(turn: PastTurn, record: HistoryRecord, text: string): void {
  const dir = FOLDER.exec(text)?.[1] ?? null;
  const preloaded = PRELOADED.exec(text)?.[1];
  if (preloaded) return void turn.skills.push({ id: record.uuid, name: preloaded, how: 'preloaded', dir });
  const fork = record.parentUuid === null ? record.agentId : undefined;
  const id = fork ?? record.sourceToolUseID;
  const known = turn.skills.findLast((each) => (id ? each.id === id : each.dir === null));
  if (known) known.dir ??= dir;
  else if (fork) turn.skills.push(...forked(turn, fork, dir));
}

/** A typed skill with `context: fork` stays plain text in the conversation. A chosen one that was stopped has no result. */
function forked(turn: PastTurn, id: string, dir: string | null): SkillLoad[] {
  const command = turn.skills.some(({ how }) => how === 'typed') ? null : leadingCommand(turn.text);
  if (command) return [{ id, name: command.name, how: 'typed', dir }];
  return dir ? [{ id, name: basename(dir), how: 'chosen', dir }] : [];
}
