import { resolve } from 'node:path';
import { awaitedQuestion } from '../llm/plain-questions.ts';
import type { Message, Step, ToolCall, Transcript } from '../model/transcript.ts';
import type { Trial } from '../model/trial.ts';
import { isWithin } from '../system/paths.ts';
import type { EvidenceItem } from './evidence-item.ts';

/** An answer is the user's, not the trial's work, so it cannot be quoted. */
export function answeredQuestions({ answers }: Trial): EvidenceItem[] {
  return answers.map(({ question, answer }) => ({
    label: 'Question put to the user',
    aside: `, who answered ${JSON.stringify(answer)}`,
    text: question,
  }));
}

/** One asked in plain text stands in its reply already. Only a rule of thumb picks it out, so the judge is not told. */
export function openQuestion({ question, replies }: Trial): EvidenceItem[] {
  const inText = question !== null && awaitedQuestion(replies.at(-1) ?? '', [])?.includes(question);
  return question && !inText ? [{ label: 'Question put to the user, who did not answer', text: question }] : [];
}

/** What the model said and did, in order. The content of the workspace's files is shown with the files, not here. */
export function workItems(steps: Transcript, { workspace }: Trial): EvidenceItem[] {
  const relative = (text: string): string => text.replaceAll(`${workspace}/`, '');
  const actionItems = (call: ToolCall): EvidenceItem[] => {
    const access =
      call.path === undefined ? null : { path: resolve(workspace, call.path), writes: call.role === 'write' };
    const input = access?.writes ? { file_path: access.path } : call.input;
    const action = {
      label: `Action: ${call.name}${where(call)}, outcome: ${call.outcome}`,
      text: relative(JSON.stringify(input)),
    };
    if (!access || call.outcome !== 'ok') return [action, ...printed(relative(call.output))];
    if (access.writes || isWithin(workspace, access.path) || !call.output) return [action];
    return [action, { label: `Input that it read: ${access.path}`, text: call.output, role: 'input' }];
  };
  const opening = steps.findIndex(({ kind }) => kind === 'user');
  return steps.flatMap((step, index): EvidenceItem[] => {
    if (step.kind === 'tool') return actionItems(step);
    if (step.kind === 'assistant') return [said(step, step.agent ? 'Said by a subagent' : 'Reply')];
    // The task gives the user's words, which differ between the arms where they name a skill.
    return step.kind === 'user' && index > opening ? [{ label: '', aside: 'The user wrote again', text: '' }] : [];
  });
}

/** Every message and call, with all of each call's input and result. */
export function traceItems(steps: Transcript): EvidenceItem[] {
  return steps.flatMap((step): EvidenceItem[] => {
    if (step.kind === 'assistant') return [said(step, `Assistant${where(step)}`)];
    if (step.kind !== 'tool') return [];
    const label = `Tool call ${step.name}${where(step)}, outcome: ${step.outcome}`;
    return [{ label, text: `${step.name} ${JSON.stringify(step.input)}` }, ...printed(step.output)];
  });
}

function said({ text, summary }: Message, label: string): EvidenceItem {
  return { label: summary ? 'Note to the user, in summary' : label, text };
}

function where({ agent }: Exclude<Step, { kind: 'hook' }>): string {
  return agent ? ' (in a subagent)' : '';
}

function printed(text: string): EvidenceItem[] {
  return text.trim() ? [{ label: '', aside: 'The tool returned', text, role: 'printed' }] : [];
}
