import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { messageOf } from '../../model/problem.ts';
import { excerpt } from '../../system/text.ts';
import { missingDescription } from '../rules/description.ts';
import { yamlFix } from '../rules/frontmatter.ts';
import { type DefinitionFile, lineAt, placeOfKey } from '../rules/source.ts';
import { type Code, fault, type RuleViolation } from '../rules/table.ts';
import { readHeader, splitFrontmatter } from './header.ts';

const NAME_LIMIT = 64;
const MOST_HEADER_CHARACTERS = 64_000;
const DROPPED = 'Codex drops the skill.';

/** A skill that Codex loads. */
export interface CodexSkill {
  name: string;
  description: string;
  source: DefinitionFile;
}

/** What Codex makes of a SKILL.md: a skill, or the one fault for which it drops it. */
export function loadLikeCodex(file: string, owner: DefinitionFile['owner']): CodexSkill | RuleViolation {
  const drop = (code: Code, cause: string, fix: string, line: number | null = 1): RuleViolation =>
    fault(code, { file, line }, `${cause}. ${DROPPED}`, fix, 'broken');
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    return drop('FILE_UNREADABLE', `The file cannot be read: ${messageOf(error)}`, 'Check its permissions.');
  }
  if (lstatSync(file).isSymbolicLink())
    return drop('SKILL_NOT_LOADED', 'SKILL.md is a symbolic link', "Link the skill's whole folder, or copy the file.");
  const text = bytes.toString().replaceAll('\r\n', '\n');
  if (!isUtf8(bytes))
    return drop('FILE_ENCODING', 'The file is not UTF-8', 'Save it as UTF-8.', lineAt(text, text.indexOf('\uFFFD')));
  if (text.startsWith('\uFEFF'))
    return drop('FILE_ENCODING', 'The file begins with a byte-order mark', 'Save it as UTF-8 without one.');

  const parts = splitFrontmatter(text);
  if (parts === 'unclosed')
    return drop('FRONTMATTER_UNCLOSED', 'The frontmatter is not closed', 'End it with a line that holds only `---`.');
  if (parts === 'missing') return drop('FRONTMATTER_MISSING', ...whyMissing(text));
  if (parts.header.length > MOST_HEADER_CHARACTERS) {
    const message = `The frontmatter has over ${MOST_HEADER_CHARACTERS} characters, which is too long to check.`;
    return fault('FRONTMATTER_INVALID', { file }, message, 'Move the detail into the body.', 'portability');
  }
  const read = readHeader(parts.header);
  if ('fault' in read) {
    const { message, line, fix = fixFor(parts.header.split('\n')[line - 1] ?? '') } = read.fault;
    return drop('FRONTMATTER_INVALID', `The frontmatter does not parse: ${message}`, fix, line + 1);
  }

  const sound = { fault: null, fatal: null, isUtf8: true, unreadable: null };
  const source: DefinitionFile = { ...sound, ...parts, ...read, text, file, role: 'skill', owner };
  const name = oneLine(read.fields.name) || oneLine(basename(dirname(file)));
  const description = oneLine(read.fields.description);
  if (!description) return missingDescription(source, DROPPED, 'broken');
  const { length } = [...name];
  if (length <= NAME_LIMIT) return { name, description, source };
  const cause = `The name has ${length} characters, and the limit is ${NAME_LIMIT}`;
  return drop('NAME_INVALID', cause, 'Give it a shorter `name`.', placeOfKey(source, 'name').line);
}

function oneLine(value: unknown): string {
  const words = typeof value === 'string' ? value.match(/\P{White_Space}+/gu) : null;
  return words?.join(' ') ?? '';
}

function whyMissing(text: string): [cause: string, fix: string] {
  if (text.startsWith('---\r')) return ['The lines end in a bare carriage return', 'Save it with LF line ends.'];
  const first = excerpt(text.split('\n', 1)[0] ?? '', 30);
  const fix = 'Begin the file with `---`, `name: …`, `description: …` and `---`, each on its own line.';
  return [`The first line is ${first ? `\`${first}\`` : 'empty'}, and not \`---\``, fix];
}

function fixFor(line: string): string {
  if (line.startsWith('\t')) return 'Indent with spaces.';
  if (/(?!\t)[\p{Cc}\u2028\u2029]/u.test(line)) return 'Remove the invisible character from this line.';
  if (/\\ud[89ab]/i.test(line)) return 'Write the character itself.';
  return /^\s*- /.test(line) ? 'Put this item in single quotes, and indent it like the others.' : yamlFix(line);
}
