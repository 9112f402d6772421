import { excerpt } from '../../system/text.ts';
import { type DefinitionFile, keyOf, lineAt } from './source.ts';
import { fault, type RuleViolation } from './table.ts';

function consequence({ role, owner }: DefinitionFile): string {
  const inProject = owner.kind === 'project';
  if (role !== 'agent')
    return inProject ? 'Its description and settings are lost.' : 'The model is never told of this skill.';
  return inProject ? 'The agent is skipped.' : 'The agent gets a placeholder description and every tool.';
}

/** The one fault that hides the fields, or some of them. Other rules have nothing sound to go on until it is fixed. */
export function unseenFrontmatter(source: DefinitionFile): RuleViolation | null {
  const { file, text, header, fatal, unreadable } = source;
  if (unreadable)
    return fault('FILE_UNREADABLE', { file }, `The file cannot be read: ${unreadable}.`, 'Check its permissions.');
  if (header === null) return noHeader(source);
  if (!/(^|\n)$/.test(header)) {
    const place = { file, line: lineAt(header, header.length) + 1 };
    const key = header.split('\n').map(keyOf).findLast(Boolean) ?? 'the frontmatter';
    const closesLater = text.includes('\n---', text.indexOf('\n') + header.length);
    // With no proper close further down, these dashes were meant as one, and they work.
    if (closesLater && !/\n\n#+ /.test(header)) {
      const message = `Claude Code ends the frontmatter at the \`---\` inside \`${key}\`, so the rest of it is cut off.`;
      return fault('FRONTMATTER_CUT', place, message, 'Write a single dash or an em dash there.');
    }
  }
  if (!fatal) return null;
  const first = source.fault ?? fatal;
  const lines = header.split('\n');
  // The dashes that ended it belong to the body: a rule, or a table.
  if (/\n\n#+ /.test(lines.slice(0, first.line - 1).join('\n')) && !keyOf(lines[first.line - 1] ?? ''))
    return unclosed(source);
  const line = lines[first.line - 1] ?? '';
  const message = `The frontmatter's YAML does not parse (${first.message}), so every field is dropped. ${consequence(source)}`;
  return fault('FRONTMATTER_INVALID', { file, line: first.line + 1 }, message, yamlFix(line));
}

export function yamlFix(line: string): string {
  if (/^[^:]*:?\u00a0/.test(line))
    return 'This line has no-break spaces, as text copied from a page does. Retype them.';
  if (/^(<{7}|={7}|>{7})/.test(line)) return 'Resolve the merge conflict.';
  if (/^[\w-]+：/.test(line)) return 'Replace the full-width colon with ": ".';
  const key = keyOf(line);
  if (!key)
    return 'Indent this line if it continues a value. Text of several lines is safest under `key: >-`, indented.';
  if (/^[\w-]+:\S/.test(line)) return `Put a space after \`${key}:\`.`;
  return `Put the whole value of \`${key}\` in single quotes, or indented below \`${key}: >-\`.`;
}

function unclosed(source: DefinitionFile): RuleViolation {
  const message = `The frontmatter is not closed before the body, so Claude Code reads none of it. ${consequence(source)}`;
  return fault('FRONTMATTER_UNCLOSED', { file: source.file }, message, 'End it with a line that holds only `---`.');
}

function noHeader(source: DefinitionFile): RuleViolation | null {
  const { file, text, role, owner } = source;
  const lost = consequence(source);
  if (text.slice(0, 8).includes('\0')) {
    const message = `The file is UTF-16, which Claude Code reads as UTF-8, so it sees no frontmatter. ${lost}`;
    return fault('FILE_ENCODING', { file }, message, 'Save it as UTF-8.', 'broken');
  }
  if (/^---[^\S\n]*(\n|$)/.test(text)) return unclosed(source);
  const missing = (cause: string, fix: string): RuleViolation =>
    fault('FRONTMATTER_MISSING', { file }, `${cause}, so Claude Code sees no frontmatter. ${lost}`, fix);
  if (text.startsWith('---\r')) return missing('The lines end in a bare carriage return', 'Save it with LF line ends.');
  if (text.startsWith('---')) {
    return missing(
      `The first line is \`${excerpt(text.split('\n', 1)[0] ?? '', 30)}\``,
      'Open with a bare `---`, and write YAML.',
    );
  }
  const late = /^[ \t]*---[ \t]*\n(?:[\w-]+:.*\n)*?(?:name|description|tools|allowed-tools):/m.exec(
    text.slice(0, 2000),
  );
  if (late && !text.slice(0, late.index).includes('```')) {
    const cause = `Something stands before the \`---\` on line ${lineAt(text, late.index)}`;
    return missing(cause, 'Make `---` the very first thing in the file: no blank line, space or comment before it.');
  }
  if (role === 'command') return null;
  const fix = 'Begin the file with `---`, `name: …`, `description: …` and `---`, each on its own line.';
  if (role === 'skill' && owner.kind === 'project' && text.trim()) {
    const message =
      'There is no frontmatter. As a project skill it is described by its first line; in a plugin it would not be listed.';
    return fault('FRONTMATTER_MISSING', { file }, message, fix, 'portability');
  }
  return missing(text.trim() ? 'The file does not open with `---`' : 'The file is empty', fix);
}

/** What loads, but not as it should. */
export function blemishes(source: DefinitionFile): RuleViolation[] {
  const { file, text, header, body } = source;
  const faults: RuleViolation[] = [];
  if (!source.isUtf8) {
    const place = { file, line: lineAt(text, text.indexOf('\uFFFD')) };
    faults.push(
      fault('FILE_ENCODING', place, 'Some bytes are not UTF-8, and reach the model as �.', 'Save the file as UTF-8.'),
    );
  }
  if (source.fault) {
    const message = `Claude Code repairs this YAML, but a strict parser refuses it: ${source.fault.message}.`;
    const fix = yamlFix(header?.split('\n')[source.fault.line - 1] ?? '');
    faults.push(fault('FRONTMATTER_NOT_YAML', { file, line: source.fault.line + 1 }, message, fix));
  }
  const seen = new Set<string>();
  for (const [index, key] of (header ?? '').split('\n').map(keyOf).entries()) {
    const message = `\`${key}\` is given again, and the last value wins.`;
    if (key && seen.has(key)) faults.push(fault('KEY_DUPLICATE', { file, line: index + 2 }, message, 'Keep one.'));
    if (key) seen.add(key);
  }
  if (!/\S/.test(body)) {
    const place = { file, line: lineAt(text, text.trimEnd().length) };
    faults.push(fault('BODY_EMPTY', place, 'There are no instructions after the frontmatter.', 'Write them.'));
  }
  return faults;
}
