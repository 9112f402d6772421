import { DECISIONS_BY_EVENT, type HookCheck, type HookStream, type JsonExpectation } from '../model/hook.ts';
import { messageOf, type Place, refuse } from '../model/problem.ts';
import { tryParseJson } from '../system/documents.ts';
import { excerpt } from '../system/text.ts';
import { knownEvent } from './hook-events.ts';
import { fromPython } from './python-regex.ts';

/** What an assertion needs to know of its test. */
export interface CheckContext {
  /** A wired test makes a tool `call`, or sends only a `prompt`. */
  kind: 'direct' | 'call' | 'prompt';
  /** The event that `decision` is about. */
  event: string | null;
  /** Replaces the tokens in a path. */
  expand(path: string): string;
}

interface Form {
  usage: string;
  syntax: RegExp;
  /** The kinds of test that can have it; by default, all. */
  only?: CheckContext['kind'][];
  build(parts: (string | undefined)[], place: Place, context: CheckContext): HookCheck;
}

const stream = (word = ''): HookStream => (word.toLowerCase() === 'stderr' ? 'stderr' : 'stdout');

const FORMS: Form[] = [
  {
    usage: 'exit N',
    syntax: /^exit\s+(\d+)$/i,
    only: ['direct'],
    build: ([code]) => ({ check: 'exit', code: Number(code) }),
  },
  { usage: 'decision: deny|allow|ask|none', syntax: /^decision\s*:\s*(deny|allow|ask|none)$/i, build: decisionCheck },
  {
    usage: 'stdout|stderr [not] empty',
    syntax: /^(stdout|stderr)\s+(not\s+)?empty$/i,
    only: ['direct'],
    build: ([name, not]) => ({ check: 'empty', stream: stream(name), expected: !not }),
  },
  {
    usage: 'stdout|stderr [not] contains: TEXT',
    syntax: /^(stdout|stderr)\s+(not\s+)?contains\s*:\s*(\S.*)$/i,
    only: ['direct'],
    build: ([name, not, text = '']) => ({ check: 'contains', stream: stream(name), substring: text, expected: !not }),
  },
  {
    usage: 'stdout|stderr [not] regex: PATTERN',
    syntax: /^(stdout|stderr)\s+(not\s+)?regex\s*:\s*(\S.*)$/i,
    only: ['direct'],
    build: ([name, not, pattern = ''], place) => ({
      check: 'regex',
      stream: stream(name),
      ...regexOf(pattern, place),
      expected: !not,
    }),
  },
  {
    usage: 'stdout json: PATH == VALUE|contains TEXT|[not] exists',
    syntax: /^stdout\s+json\s*:\s*([^\s=]+)(?:\s*==\s*(\S.*)|\s+contains:?\s+(\S.*)|\s+(not\s+)?exists)$/i,
    only: ['direct'],
    build: ([path = '', ...rest], place) => ({ check: 'json', path: jsonPath(path, place), ...expectation(rest) }),
  },
  { usage: 'tool blocked', syntax: /^tool\s+blocked$/i, only: ['call'], build: () => ({ check: 'tool-blocked' }) },
  { usage: 'tool ran', syntax: /^tool\s+ran$/i, only: ['call'], build: () => ({ check: 'tool-ran' }) },
  {
    usage: 'prompt blocked',
    syntax: /^prompt\s+blocked$/i,
    only: ['call', 'prompt'],
    build: () => ({ check: 'prompt-blocked' }),
  },
  {
    usage: 'hook ran|did not run: EVENT',
    syntax: /^hook\s+(?:ran|(did\s+not\s+run))\s*:\s*(\S.*)$/i,
    only: ['call', 'prompt'],
    build: ([not, name = ''], place) => ({
      check: 'hook-ran',
      event: wiredEvent(knownEvent(name, place), place),
      expected: !not,
    }),
  },
  {
    usage: 'model sees|does not see: TEXT',
    syntax: /^model\s+(?:sees|(does\s+not\s+see))\s*:\s*(\S.*)$/i,
    only: ['call', 'prompt'],
    build: ([not, text = '']) => ({ check: 'model-sees', substring: text, expected: !not }),
  },
  {
    usage: 'file [not] exists: PATH',
    syntax: /^file\s+(not\s+)?exists\s*:\s*(\S.*)$/i,
    build: ([not, path = ''], _, { expand }) => ({ check: 'file-exists', path: expand(path), expected: !not }),
  },
  {
    usage: 'file [not] contains: PATH :: TEXT',
    syntax: /^file\s+(not\s+)?contains\s*:\s*(\S.*?)::\s*(\S.*)$/i,
    build: ([not, path = '', text = ''], _, { expand }) => ({
      check: 'file-contains',
      path: expand(path.trim()),
      substring: text,
      expected: !not,
    }),
  },
];

const NEEDS = { direct: '`hook:` and `## Stdin`', call: 'a `## Tool call`', prompt: 'a `## Prompt`' };

/** Reads one line of a hook test's `## Assertions`. */
export function parseCheck(text: string, place: Place, context: CheckContext): HookCheck {
  const [quoted, fix] = [`"${excerpt(text, 60)}"`, validAssertions(context.kind)];
  const form = FORMS.find(({ syntax }) => syntax.test(text));
  if (!form) refuse('ASSERTION_UNKNOWN', place, `${quoted} is not an assertion.`, fix);
  if (form.only && !form.only.includes(context.kind)) {
    const needs = form.only.map((kind) => NEEDS[kind]).join(' or ');
    refuse('ASSERTION_MISPLACED', place, `${quoted} needs a test with ${needs}.`, fix);
  }
  return form.build(form.syntax.exec(text)?.slice(1) ?? [], place, context);
}

export function validAssertions(kind: CheckContext['kind']): string {
  const forms = FORMS.filter(({ only }) => only?.includes(kind) ?? true);
  return `Use one of: ${forms.map(({ usage }) => usage).join('; ')}.`;
}

function decisionCheck([word = '']: (string | undefined)[], place: Place, { event, kind }: CheckContext): HookCheck {
  if (!event) {
    const fix = 'Name it with `event:` in the frontmatter, or with hook_event_name under `## Stdin`.';
    refuse('EVENT_MISSING', place, 'A decision depends on the event, and the test names none.', fix);
  }
  const possible = DECISIONS_BY_EVENT[kind === 'direct' ? event : wiredEvent(event, place)];
  if (!possible) {
    const fix = `Assert its exit code and output. Decisions are known for: ${Object.keys(DECISIONS_BY_EVENT).join(', ')}.`;
    refuse('DECISION_UNKNOWN', place, `What Claude Code decides on ${event} is not known.`, fix);
  }
  const decision = possible.find((each) => each === word.toLowerCase());
  const fix = `Use one of: ${possible.join(', ')}.`;
  if (!decision) refuse('DECISION_UNKNOWN', place, `A ${event} hook cannot decide "${word}".`, fix);
  return { check: 'decision', event, decision };
}

/** Claude Code does not report SessionEnd hooks, and we answer its permission requests ourselves. */
function wiredEvent(event: string, place: Place): string {
  if (event !== 'SessionEnd' && event !== 'PermissionRequest') return event;
  const fix = 'Test it directly, with `hook:` and `## Stdin`.';
  return refuse('EVENT_UNSEEN', place, `A wired test cannot see a ${event} hook.`, fix);
}

function regexOf(pattern: string, place: Place): { pattern: string; flags: string } {
  try {
    return fromPython(pattern);
  } catch (error) {
    const message = `The pattern is not valid: ${messageOf(error).replace(/^.*: /s, '')}.`;
    return refuse('REGEX_INVALID', place, message, 'Correct it; the syntax is that of Python.');
  }
}

function jsonPath(text: string, place: Place): (string | number)[] {
  const path = text
    .replace(/^\$(?=[.[]|$)/, '')
    .replace(/^(?=[^.[])/, '.')
    .replace(/^\.(?=\[|$)/, '');
  const steps = [...path.matchAll(/\.([^.[\]]+)|\[(\d+)\]/gy)];
  if (steps.map(([step]) => step).join('') !== path)
    refuse('PATH_INVALID', place, `"${excerpt(text, 60)}" is not a JSON path.`, 'Write it as `name.list[0].name`.');
  return steps.map(([, key, index]) => key ?? Number(index));
}

/** A value is JSON, or else a string without its quotes. */
function expectation([value, text, not]: (string | undefined)[]): JsonExpectation {
  const parsed = (source: string): unknown => (source === 'null' ? null : (tryParseJson(source) ?? source));
  if (value !== undefined) return { equals: parsed(value) };
  return text === undefined ? { exists: !not } : { contains: text.startsWith('"') ? String(parsed(text)) : text };
}
