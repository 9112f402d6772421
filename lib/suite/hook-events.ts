import { HOOK_EVENTS } from '../model/hook.ts';
import { type Place, refuse } from '../model/problem.ts';
import { isRecord } from '../system/documents.ts';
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
  const section = findSection(test, 'stdin');
  const name = eventIn(unfenced(section));
  const line = section?.lines.find(({ text }) => text.includes('hook_event_name'))?.number;
  return name === null ? null : knownEvent(name, { file, line });
}

/** A test may well feed its hook something that is not JSON. */
function eventIn(stdin: string): string | null {
  try {
    const input: unknown = JSON.parse(stdin);
    return isRecord(input) && typeof input.hook_event_name === 'string' ? input.hook_event_name : null;
  } catch {
    return null;
  }
}
