import { basename } from 'node:path';
import * as z from 'zod';
import type { PastTurn } from '../../../model/past-conversation.ts';
import { contentRead, fileEventOf } from './file-events.ts';
import { type Block, type HistoryRecord, textOf } from './records.ts';

/** The calls so far, by their ids. */
export type Calls = Map<string | undefined, Block>;

const answered = z.object({
  questions: z.array(z.object({ question: z.string(), header: z.string().optional() })),
  answers: z.record(z.string(), z.string()),
});
const instructions = z.object({ type: z.literal('instructions'), files: z.array(z.object({ path: z.string() })) });

/** Adds to a turn what one of its records shows. */
export function addRecord(turn: PastTurn, record: HistoryRecord, calls: Calls): void {
  const blocks = record.message?.content ?? [];
  if (record.type === 'assistant') {
    if (!record.isSidechain) turn.steps++;
    if (!record.isSidechain) turn.model ??= record.requestedModel ?? null;
    for (const block of blocks.filter(({ type }) => type === 'tool_use')) {
      calls.set(block.id, block);
      // A command that is still running has no result yet.
      if (block.name === 'Bash')
        turn.commands.push({ command: String(block.input?.command), cwd: record.cwd, endedAt: record.timestamp });
    }
    return;
  }
  for (const block of blocks.filter(({ type }) => type === 'tool_result')) addResult(turn, block, record, calls);
  const { attachment, timestamp: at } = record;
  if (attachment?.type === 'file' && typeof attachment.filename === 'string')
    turn.files.push({ path: attachment.filename, at, kind: 'read', content: contentRead(attachment.content) });
  const text = blocks.flatMap((block) => block.text ?? []).join('\n');
  const dir = record.isMeta && /^Base directory for this skill: (.+)/.exec(text)?.[1];
  const skill = turn.skills.findLast((each) => each.dir === null);
  if (dir && skill) skill.dir = dir;
  if (!record.isSidechain) turn.gaps.push(...gapsIn(record, text));
}

function addResult(turn: PastTurn, block: Block, record: HistoryRecord, calls: Calls): void {
  const { name, input = {} } = calls.get(block.tool_use_id) ?? {};
  if (!name) return;
  const output = textOf(block.content);
  if (block.is_error && output.startsWith("The user doesn't want")) {
    turn.gaps.push(`You refused a call of ${name}: in the case, nobody does.`);
    return;
  }
  turn.tools.push(name);
  const command = name === 'Bash' && turn.commands.findLast((each) => each.command === input.command);
  if (command) command.endedAt = record.timestamp;
  if (block.is_error) return;
  if (name === 'Skill') turn.skills.push({ name: String(input.skill).replace(/^\//, ''), typed: false, dir: null });
  const { questions = [], answers = {} } = answered.safeParse(record.toolUseResult).data ?? {};
  for (const { question, header } of questions) {
    const answer = answers[question];
    if (answer) turn.answers.push({ question, topic: header ?? null, answer });
  }
  const event = fileEventOf(name, input, output, record);
  if (event) turn.files.push(event);
}

function gapsIn({ attachment, isCompactSummary }: HistoryRecord, text: string): string[] {
  if (isCompactSummary) return ['The conversation was compacted: in the case, the model sees all of it.'];
  if (text.startsWith('[Request interrupted')) return ['You interrupted the model: in the case, it finishes its turn.'];
  if (text.startsWith('<bash-input>')) return ['A command that you ran with `!`, and its output.'];
  if (text.startsWith('<ide_')) return ['What was open or selected in your editor.'];
  const files = instructions.safeParse(attachment).data?.files ?? [];
  return files.map(({ path }) => `The instructions in ${basename(path)}: trials load none.`);
}
