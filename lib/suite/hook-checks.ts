import type { HookCheck, HookStream } from '../model/hook.ts';
import { messageOf, type Place, refuse } from '../model/problem.ts';
import { excerpt } from '../system/text.ts';
import { fromPython } from './python-regex.ts';

interface Form {
  usage: string;
  syntax: RegExp;
  /** `expand` replaces the tokens in a path. */
  build(parts: string[], expand: (path: string) => string): HookCheck;
}

const stream = (word = ''): HookStream => (word.toLowerCase() === 'stderr' ? 'stderr' : 'stdout');

const FORMS: Form[] = [
  { usage: 'exit N', syntax: /^exit\s+(\d+)$/i, build: ([code]) => ({ check: 'exit', code: Number(code) }) },
  {
    usage: 'stdout|stderr empty',
    syntax: /^(stdout|stderr)\s+empty$/i,
    build: ([name]) => ({ check: 'empty', stream: stream(name) }),
  },
  {
    usage: 'stdout|stderr [not] contains: TEXT',
    syntax: /^(stdout|stderr)\s+(not\s+)?contains\s*:\s*(\S.*)$/i,
    build: ([name, not, text = '']) => ({ check: 'contains', stream: stream(name), text, expected: !not }),
  },
  {
    usage: 'stdout|stderr regex: PATTERN',
    syntax: /^(stdout|stderr)\s+regex\s*:\s*(\S.*)$/i,
    build: ([name, pattern = '']) => ({ check: 'regex', stream: stream(name), ...fromPython(pattern) }),
  },
  {
    usage: 'file [not] exists: PATH',
    syntax: /^file\s+(not\s+)?exists\s*:\s*(\S.*)$/i,
    build: ([not, path = ''], expand) => ({ check: 'file-exists', path: expand(path), expected: !not }),
  },
  {
    usage: 'file [not] contains: PATH :: TEXT',
    syntax: /^file\s+(not\s+)?contains\s*:\s*(\S.*?)::\s*(\S.*)$/i,
    build: ([not, path = '', text = ''], expand) => ({
      check: 'file-contains',
      path: expand(path.trim()),
      text,
      expected: !not,
    }),
  },
];

/** Reads one line of a hook test's `## Assertions`. */
export function parseCheck(text: string, place: Place, expand: (path: string) => string): HookCheck {
  for (const form of FORMS) {
    const match = form.syntax.exec(text);
    if (!match) continue;
    try {
      return form.build(match.slice(1), expand);
    } catch (error) {
      const cause = messageOf(error).replace(/^.*: /s, '');
      refuse(
        'REGEX_INVALID',
        place,
        `The pattern is not valid: ${cause}.`,
        'Correct it; the syntax is that of Python.',
      );
    }
  }
  return refuse('ASSERTION_UNKNOWN', place, `"${excerpt(text, 60)}" is not an assertion.`, validAssertions());
}

export function validAssertions(): string {
  return `Use one of: ${FORMS.map((form) => form.usage).join('; ')}.`;
}
