import * as z from 'zod';
import { type Conversation, conversation, DEFAULT_TOOLS } from '../model/case.ts';
import type { WiredCall } from '../model/hook.ts';
import { refuse } from '../model/problem.ts';
import { checked, type KeyPath, parseJson } from '../system/documents.ts';
import { findSection, type Section, textOf, unfenced } from './sections.ts';
import type { TestFile } from './test-file.ts';

/** The rest of a hook's input, pasted along, does no harm. */
const callSchema = z.object({ tool_name: z.string().min(1), tool_input: z.record(z.string(), z.unknown()) });

/** These stay within the workspace and the sandbox. Any other is offered, and refused once the hooks have seen it. */
const CONFINED_TOOLS = [...DEFAULT_TOOLS, 'NotebookEdit'];
/** Ends a test whose Stop hook never lets go. */
const MAX_TURNS = 4;

/** Whether the test goes through Claude Code, as opposed to calling its hook directly. */
export function isWired(file: string, test: TestFile): boolean {
  const [call, stdin] = [findSection(test, 'tool call'), findSection(test, 'stdin')];
  if (call && stdin) {
    const fix = 'Keep `## Tool call` to go through Claude Code, or `## Stdin` to call the hook directly.';
    refuse('HOOK_TEST_MIXED', { file, line: call.heading.number }, 'The test has both a tool call and stdin.', fix);
  }
  return !stdin && (call ?? findSection(test, 'prompt')) !== undefined;
}

export function readWiring(file: string, test: TestFile, expand: (text: string) => string): Conversation {
  const [callSection, promptSection] = [findSection(test, 'tool call'), findSection(test, 'prompt')];
  const call = callSection && readCall(file, callSection, expand);
  const prompt = expand(
    promptSection?.lines.find(({ text }) => text.trim())?.fenced ? unfenced(promptSection) : textOf(promptSection),
  );
  if (!call && !prompt) {
    const place = { file, line: promptSection?.heading.number };
    refuse('PROMPT_MISSING', place, 'The test has no prompt.', 'Write the message to send under `## Prompt`.');
  }
  const tools = call ? [call.tool] : [];
  return conversation({
    kind: 'wired-hook',
    prompt: prompt || 'Go ahead.',
    call,
    maxTurns: MAX_TURNS,
    tools: {
      set: 'listed',
      granted: tools.filter((tool) => CONFINED_TOOLS.includes(tool)),
      wanted: tools,
      removed: [],
    },
  });
}

function readCall(file: string, section: Section, expand: (text: string) => string): WiredCall {
  const fence = section.lines.find(({ fenced }) => fenced)?.number;
  const linesBefore =
    fence ?? (section.lines.find(({ text }) => text.trim())?.number ?? section.heading.number + 1) - 1;
  // Blank lines in front make an error's line that of the file.
  const document = parseJson('\n'.repeat(linesBefore) + (unfenced(section) || '{}'), file);
  const lineOf = (path: KeyPath): number => Math.max(document.lineOf(path), linesBefore + 1);
  const { tool_name: tool, tool_input: input } = checked(callSchema, { ...document, lineOf });
  const expanded = JSON.parse(JSON.stringify(input), (_, value) => (typeof value === 'string' ? expand(value) : value));
  return { tool: tool === 'Task' ? 'Agent' : tool, input: expanded };
}
