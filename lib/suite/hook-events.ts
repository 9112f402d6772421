import { HOOK_EVENTS } from '../model/hook.ts';
import { type Place, type Problem, problem, refuse } from '../model/problem.ts';
import { tryParseJson, valueAt } from '../system/documents.ts';
import { closest, excerpt } from '../system/text.ts';
import { findSection, unfenced } from './sections.ts';
import type { TestFile } from './test-file.ts';

export function knownEvent(name: string, place: Place): string {
  if (HOOK_EVENTS.includes(name)) return name;
  const meant = HOOK_EVENTS.find((each) => each.toLowerCase() === name.toLowerCase()) ?? closest(name, HOOK_EVENTS);
  const fix = `${meant ? `Did you mean ${meant}? ` : ''}The events are: ${HOOK_EVENTS.join(', ')}.`;
  return refuse('EVENT_UNKNOWN', place, `"${excerpt(name, 60)}" is not a hook event.`, fix);
}

/** The event that a test names: with `event:` in its frontmatter, or as `hook_event_name` in its stdin. */
export function statedEvent(file: string, test: TestFile): string | null {
  const field = test.fields.get('event');
  if (field) return knownEvent(field.value, { file, line: field.line });
  const { value, line } = inputField(test, 'hook_event_name');
  return typeof value === 'string' ? knownEvent(value, { file, line }) : null;
}

/** Names that authors expect in a hook's input, each with the one that Claude Code sends. */
const SENT_AS = new Map([
  ['tool_result', 'tool_response'],
  ['tool_output', 'tool_response'],
  ['user_prompt', 'prompt'],
]);

/** A hook that reads such a field passes its test, and does nothing in a session. */
export function unsentFields(file: string, test: TestFile): Problem[] {
  return [...SENT_AS].flatMap(([key, sent]) => {
    const { value, line } = inputField(test, key);
    if (value === undefined) return [];
    const fix = `Write "${sent}", here and in the hook.`;
    return problem('HOOK_FIELD_NOT_SENT', { file, line }, `Claude Code never sends a hook "${key}".`, fix);
  });
}

/** A test may well feed its hook something that is not JSON. */
function inputField(test: TestFile, key: string): { value: unknown; line?: number } {
  const section = findSection(test, 'stdin');
  const line = section?.lines.find(({ text }) => text.includes(`"${key}"`))?.number;
  return { value: valueAt(tryParseJson(unfenced(section)), [key]), line };
}
