import { basename, posix } from 'node:path';
import * as z from 'zod';
import { type Expectation, type MockTool, PATH_PLACEHOLDER, PLACEHOLDER } from '../../model/mock.ts';
import { messageOf, type Place, refuse } from '../../model/problem.ts';
import { checked, placeIn } from '../../system/documents.ts';
import { readText } from '../../system/text.ts';
import { type Page, readPage } from './faults.ts';

const TYPES = ['string', 'number', 'boolean', 'array', 'object'];
const NAME = /^[\w-]+$/;

const literal = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const expected = z.union(
  [literal, z.array(literal).min(1)],
  'expected a type, a value, a list of values or /a pattern/',
);
const toolSchema = z.strictObject({
  type: z.enum(['fixed', 'agent']).default('fixed'),
  expect: z.record(z.string(), expected).default({}),
  error: z.boolean().optional(),
  abort_when: z.union([z.string(), z.array(z.string())], 'expected text').optional(),
});
const serverSchema = toolSchema.extend({
  type: z.literal('agent').default('agent'),
  tools: z.array(z.string().regex(NAME, "expected a tool's name")).min(1),
});

export type MockBehaviour = Omit<MockTool, 'description' | 'inputSchema'>;

/** Reads `<tool>.md`, or `_server.md` with its several tools. `folder` holds the server's files by relative path. */
export function readMockFile(file: string, folder: Map<string, string>): MockBehaviour[] {
  const stem = basename(file).slice(0, -3);
  const naming = 'Name the file with letters, digits, _ and - only.';
  if (!NAME.test(stem)) refuse('MOCK_INVALID', { file }, `${stem} is not a tool's name.`, naming);
  const page = readPage(file);
  const { header, body } = page;
  const keys = Object.keys(serverSchema.shape);
  const written =
    stem === '_server'
      ? checked(serverSchema, header, [], keys)
      : { ...checked(toolSchema, header, [], keys), tools: [stem] };
  const wrong = (key: string, message: string, fix: string): never =>
    refuse('MOCK_INVALID', placeIn(header, key), message, fix);
  const isAgent = written.type === 'agent';
  if (isAgent && written.error) wrong('error', '`error` is for fixed mocks.', 'Say in the body when the call fails.');
  if (!isAgent && written.abort_when)
    wrong('abort_when', '`abort_when` is for agent mocks.', 'Add `type: agent`, or use `expect`.');
  if (isAgent && !body) wrong('type', 'The agent mock has no body.', 'Describe the server below the frontmatter.');
  if (written.tools.length > 1 && Object.keys(written.expect).length > 0)
    wrong('expect', '`expect` cannot cover several tools.', 'Give the tool a file of its own.');

  const expect = Object.entries(written.expect).map(([path, value]) => [
    path,
    expectation(value, placeIn(header, 'expect', path)),
  ]);
  const abortWhen = [written.abort_when ?? []].flat().join('\n') || null;
  const files = insertedFiles(page, folder);
  return written.tools.map((name) => ({
    name,
    expect: Object.fromEntries(expect),
    body,
    files,
    responder: isAgent ? { kind: 'agent', abortWhen, replays: [] } : { kind: 'fixed', error: written.error ?? false },
  }));
}

function expectation(value: z.infer<typeof expected>, place: Place): Expectation {
  if (typeof value === 'string' && TYPES.includes(value)) return { kind: 'type', type: value };
  const [, pattern, flags = ''] = (typeof value === 'string' && /^\/(.+)\/([is]*)$/s.exec(value)) || [];
  if (!pattern) return { kind: 'one-of', values: [value].flat().map(String) };
  try {
    new RegExp(pattern, flags).test('');
  } catch (error) {
    const fix = 'Correct it. To expect this very text, put it in a list.';
    refuse('REGEX_INVALID', place, `${messageOf(error).slice(0, 300)}.`, fix);
  }
  return { kind: 'pattern', pattern, flags };
}

/** Only the files that the body can reach, so that editing another costs no trial. */
function insertedFiles({ body, bodyPlace }: Page, folder: Map<string, string>): Record<string, string> {
  const found = [...body.matchAll(PLACEHOLDER)].flatMap(({ 2: template, index }) => {
    if (!template) return [];
    const literals = posix
      .normalize(template)
      .split(PATH_PLACEHOLDER)
      .filter((_, position) => position % 2 === 0);
    const fitting = [...folder].filter(([path]) => fits(path, literals));
    if (fitting.length > 0) return fitting;
    const line = (bodyPlace.line ?? 1) + body.slice(0, index).split('\n').length - 1;
    const message = `No file in the mock's folder fits ${template}.`;
    return refuse('FILE_MISSING', { ...bodyPlace, line }, message, 'Add it, or correct the path.');
  });
  return Object.fromEntries(found.map(([path, file]) => [path, readText(file)]));
}

/** `literals` are the parts of a path between its placeholders. */
function fits(path: string, [first = '', ...rest]: string[]): boolean {
  return rest.length === 0 ? path === first : path.startsWith(first) && path.endsWith(rest.at(-1) ?? '');
}
