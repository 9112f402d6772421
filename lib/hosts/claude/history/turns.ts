import type { PastConversation, PastTurn } from '../../../model/past-conversation.ts';
import { addRecord, type Calls } from './events.ts';
import { type Block, contentSchema, type HistoryRecord, type Link } from './records.ts';

/** What Claude Code writes in the user's name: its own commands, their output, and notices. */
const NOT_TYPED =
  /^\s*(<(command-name|local-command-\w+|bash-\w+|task-notification|teammate-message|system-reminder|ide_\w+)[ >]|\[Request interrupted)/;
const SKILL_COMMAND =
  /^<command-message>.*?<\/command-message>\s*<command-name>\/?(.*?)<\/command-name>(?:\s*<command-args>(.*)<\/command-args>)?/s;

/**
 * The turns that lead to the end of a history. A rewind leaves the abandoned turns in the file, on a branch of their own.
 * `subagents` holds the records of each subagent. No record is kept.
 */
export function turnsOf(
  links: Iterable<Link>,
  subagents: Iterable<Link>[],
  brief: boolean,
): Pick<PastConversation, 'cwd' | 'turns' | 'allTurns'> {
  // The results of parallel calls are off the main chain, so a record belongs to the nearest message above it.
  const owners = new Map<string, PastTurn | undefined>();
  const earlier = new Map<PastTurn, PastTurn | undefined>();
  const calls: Calls = new Map();
  let latest: PastTurn | undefined;
  let cwd: string | undefined;
  for (const { id, parent, record } of links) {
    if (owners.has(id)) continue;
    cwd ??= record?.cwd;
    const isLost = parent !== null && !owners.has(parent);
    const above = parent === null ? undefined : isLost ? latest : owners.get(parent);
    const started = record && !record.isSidechain && turnStartedBy(record);
    if (started) earlier.set(started, above);
    const turn = started || above;
    owners.set(id, turn);
    latest = turn ?? latest;
    if (isLost) latest?.gaps.push('The history lacks some of its records, so a turn or a file may be missing.');
    if (turn && record) addRecord(turn, record, calls, brief);
  }

  const allTurns = [...earlier.keys()];
  for (const own of subagents) {
    let turn: PastTurn | undefined;
    const seen = new Set<string>();
    for (const { id, record } of own) {
      if (!record || seen.has(id)) continue;
      seen.add(id);
      turn ??= allTurns.findLast(({ at }) => at <= record.timestamp);
      if (turn) addRecord(turn, record, calls, brief);
    }
  }

  const turns: PastTurn[] = [];
  for (let turn = latest; turn; turn = earlier.get(turn)) turns.push(turn);
  return { cwd: cwd ?? '', turns: turns.reverse(), allTurns };
}

function typedBlocks({ type, isMeta, isCompactSummary, message, attachment }: HistoryRecord): Block[] {
  // A message typed while the model was at work.
  if (attachment?.type === 'queued_command' && attachment.commandMode === 'prompt' && !attachment.isMeta)
    return contentSchema.safeParse(attachment.prompt).data ?? [];
  const blocks = type === 'user' && !isMeta && !isCompactSummary ? (message?.content ?? []) : [];
  return blocks.some((block) => block.type === 'tool_result') ? [] : blocks;
}

function turnStartedBy(record: HistoryRecord): PastTurn | null {
  const blocks = typedBlocks(record);
  if (blocks.length === 0) return null;
  const typed = blocks.flatMap(({ text }) => (text === undefined || NOT_TYPED.test(text) ? [] : text)).join('\n');
  const hasAttachment = blocks.some(({ type }) => type !== 'text');
  if (typed.trim() === '' && !hasAttachment) return null;
  const [, command, args = ''] = SKILL_COMMAND.exec(typed) ?? [];
  return {
    id: record.uuid,
    text: command ? `/${command} ${args}`.trim() : typed.trim() || '[Image]',
    at: record.timestamp,
    scripted: record.origin?.kind !== 'human' && /^sdk/.test(record.entrypoint ?? ''),
    interrupted: false,
    model: null,
    steps: 0,
    answers: [],
    skills: command ? [{ id: record.uuid, name: command, how: 'typed', dir: null }] : [],
    tools: [],
    commands: [],
    listings: [],
    files: [],
    instructions: [],
    gaps: [
      ...(hasAttachment ? ["A pasted image or document: a case's messages are text."] : []),
      ...(record.attachment ? ['A message typed while the model was at work: the case sends it afterwards.'] : []),
    ],
  };
}
