import type { PastTurn } from '../../../model/past-conversation.ts';
import { addRecord, type Calls } from './events.ts';
import { type Block, contentSchema, type History, type HistoryRecord } from './records.ts';

/** What Claude Code writes in the user's name: its own commands, their output, and notices. */
const NOT_TYPED =
  /^\s*(<(command-name|local-command-\w+|bash-\w+|task-notification|teammate-message|system-reminder|ide_\w+)[ >]|\[Request interrupted)/;
const SKILL_COMMAND =
  /^<command-message>.*?<\/command-message>\s*<command-name>\/?(.*?)<\/command-name>(?:\s*<command-args>(.*)<\/command-args>)?/s;

/**
 * The turns that lead to the end of a history. A rewind leaves the abandoned turns in the file, on a branch of their own.
 * `subagents` holds the records of each subagent.
 */
export function turnsOf({ records, parents }: History, subagents: HistoryRecord[][]): PastTurn[] {
  const started = new Map(records.map((record) => [record.uuid, !record.isSidechain && turnStartedBy(record)]));
  // The results of parallel calls are off the main chain, so a record belongs to the nearest message above it.
  const owners = new Map<string, PastTurn | undefined>();
  const earlier = new Map<PastTurn, PastTurn | undefined>();
  let latest: PastTurn | undefined;
  for (const [id, parent] of parents) {
    const isLost = parent !== null && !owners.has(parent);
    const above = parent === null ? undefined : isLost ? latest : owners.get(parent);
    const turn = started.get(id);
    if (turn) earlier.set(turn, above);
    owners.set(id, turn || above);
    latest = turn || above || latest;
    if (isLost) latest?.gaps.push('The history lacks some of its records, so a turn or a file may be missing.');
  }

  const calls: Calls = new Map();
  for (const record of records) {
    const turn = owners.get(record.uuid);
    if (turn) addRecord(turn, record, calls);
  }
  for (const own of subagents) {
    const turn = [...earlier.keys()].findLast(({ at }) => at <= (own[0]?.timestamp ?? 0));
    if (turn) for (const record of own) addRecord(turn, record, calls);
  }

  const turns: PastTurn[] = [];
  for (let turn = latest; turn; turn = earlier.get(turn)) turns.unshift(turn);
  return turns;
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
  const typed = blocks.flatMap(({ text }) => (text === undefined || NOT_TYPED.test(text) ? [] : text)).join('\n');
  const hasAttachment = blocks.some(({ type }) => type !== 'text');
  if (typed.trim() === '' && !hasAttachment) return null;
  const [, command, args = ''] = SKILL_COMMAND.exec(typed) ?? [];
  return {
    text: command ? `/${command} ${args}`.trim() : typed.trim() || '[Image]',
    at: record.timestamp,
    model: null,
    steps: 0,
    answers: [],
    skills: command ? [{ name: command, typed: true, dir: null }] : [],
    tools: [],
    commands: [],
    files: [],
    gaps: [
      ...(hasAttachment ? ["A pasted image or document: a case's messages are text."] : []),
      ...(record.attachment ? ['A message typed while the model was at work: the case sends it afterwards.'] : []),
    ],
  };
}
