import * as z from 'zod';
import type { Listing, PastTurn } from '../../../model/past-conversation.ts';
import { addAttachedFiles, fileEventOf } from './file-events.ts';
import { type Block, type HistoryRecord, outputOf } from './records.ts';
import { addSkillCall, addSkillText } from './skill-loads.ts';

/** The calls that have no result yet, by their ids. */
export type Calls = Map<string | undefined, Block>;

const answered = z.object({
  questions: z.array(z.object({ question: z.string(), header: z.string().optional() })),
  answers: z.record(z.string(), z.string()),
});
const INTERRUPTED = '[Request interrupted';
const LISTS_FILES = ['Bash', 'Grep', 'Glob'];

/** Adds to a turn what one of its records shows. */
export function addRecord(turn: PastTurn, record: HistoryRecord, calls: Calls, brief: boolean): void {
  const blocks = record.message?.content ?? [];
  if (record.type === 'assistant') {
    if (!record.isSidechain) turn.steps++;
    if (!record.isSidechain) turn.model ??= record.requestedModel ?? null;
    for (const block of blocks.filter(({ type }) => type === 'tool_use')) {
      if (!brief || block.name === 'Skill') calls.set(block.id, block);
      // A command that is still running has no result yet.
      if (block.name === 'Bash')
        turn.commands.push({ command: String(block.input?.command), cwd: record.cwd, endedAt: record.timestamp });
    }
    return;
  }
  for (const block of blocks.filter(({ type }) => type === 'tool_result')) addResult(turn, block, record, calls);
  if (record.attachment) addAttachedFiles(turn, record);
  const text = blocks.flatMap((block) => block.text ?? []).join('\n');
  if (record.isMeta) addSkillText(turn, record, text);
  if (record.isSidechain) return;
  turn.interrupted ||= text.startsWith(INTERRUPTED);
  turn.gaps.push(...gapsIn(record, text));
}

function addResult(turn: PastTurn, { tool_use_id: id, is_error }: Block, record: HistoryRecord, calls: Calls): void {
  const call = calls.get(id);
  calls.delete(id);
  if (!call?.name) return;
  const { name, input = {} } = call;
  const output = outputOf(record, id);
  if (is_error && output.startsWith("The user doesn't want")) {
    turn.gaps.push(`You refused a call of ${name}: in the case, nobody does.`);
    return;
  }
  turn.tools.push(name);
  const command = name === 'Bash' && turn.commands.findLast((each) => each.command === input.command);
  if (command) command.endedAt = record.timestamp;
  if (LISTS_FILES.includes(name)) turn.listings.push(listingOf(command ? command.command : '', id, record));
  if (is_error) return;
  if (name === 'Skill') addSkillCall(turn, call, record);
  if (name === 'AskUserQuestion') {
    const { questions = [], answers = {} } = answered.safeParse(record.toolUseResult).data ?? {};
    for (const { question, header } of questions) {
      const answer = answers[question];
      if (answer) turn.answers.push({ question, topic: header ?? null, answer });
    }
  }
  const event = fileEventOf(call, output, record);
  if (event) turn.files.push(event);
}

function listingOf(command: string, call: string | undefined, { cwd, again }: HistoryRecord): Listing {
  return { command, cwd, text: () => outputOf(again(), call) };
}

function gapsIn({ isCompactSummary }: HistoryRecord, text: string): string[] {
  if (isCompactSummary) return ['The conversation was compacted: in the case, the model sees all of it.'];
  if (text.startsWith(INTERRUPTED)) return ['You interrupted the model: in the case, it finishes its turn.'];
  if (text.startsWith('<bash-input>')) return ['A command that you ran with `!`, and its output.'];
  return text.startsWith('<ide_') ? ['What was open or selected in your editor.'] : [];
}
