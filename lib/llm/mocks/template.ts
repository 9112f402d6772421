import { posix } from 'node:path';
import { type Expectation, type MockAnswer, type MockTool, PATH_PLACEHOLDER, PLACEHOLDER } from '../../model/mock.ts';
import { withinRegexLimit } from '../../system/regex.ts';
import { excerpt } from '../../system/text.ts';

function fieldAt(input: unknown, path: string): unknown {
  const step = (value: unknown, key: string): unknown =>
    typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
  return path.split('.').reduce(step, input);
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

/** Fills in a mock's body, in one pass: what is inserted is not expanded again. A file that is lacking gives a tool error. */
export function render({ body, files }: Pick<MockTool, 'body' | 'files'>, input: unknown): MockAnswer {
  const faults: string[] = [];
  const fileText = (template: string): string => {
    const path = template.replace(PATH_PLACEHOLDER, (_, field: string) => {
      const name = asText(fieldAt(input, field));
      if (/^\.{0,2}$|[\\/]/.test(name))
        faults.push(`${field} is ${JSON.stringify(name)}, which is not a plain file name`);
      return name;
    });
    const key = posix.normalize(path);
    if (Object.hasOwn(files, key)) return files[key] ?? '';
    faults.push(`${path}: no such fixture`);
    return '';
  };
  const output = body.replace(PLACEHOLDER, (_, field?: string, file?: string) =>
    field ? asText(fieldAt(input, field)) : fileText(file ?? ''),
  );
  return faults[0] ? { output: faults[0], verdict: 'tool_error' } : { output, verdict: 'ok' };
}

/** Literals and patterns go by a value's text, so 1 and "1" are alike. */
function meets(value: unknown, expected: Expectation): boolean {
  if (expected.kind === 'type')
    return value !== null && (Array.isArray(value) ? 'array' : typeof value) === expected.type;
  if (value === undefined) return false;
  if (expected.kind === 'one-of') return expected.values.includes(asText(value));
  return withinRegexLimit(() => new RegExp(expected.pattern, expected.flags).test(asText(value)));
}

function described(expected: Expectation): string {
  if (expected.kind === 'type') return `of type ${expected.type}`;
  return expected.kind === 'one-of' ? expected.values.join(' or ') : `like /${expected.pattern}/${expected.flags}`;
}

/** How a call's input breaks the mock's `expect`, if it does. */
export function violation({ expect }: Pick<MockTool, 'expect'>, input: unknown): string | undefined {
  const [path, expected] = Object.entries(expect).find(([key, each]) => !meets(fieldAt(input, key), each)) ?? [];
  if (!path || !expected) return undefined;
  return `${path} is ${excerpt(JSON.stringify(fieldAt(input, path)) ?? 'missing')}, and should be ${described(expected)}.`;
}
