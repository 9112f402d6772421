import type { Impact } from '../../model/finding.ts';
import { closest, excerpt } from '../../system/text.ts';
import { textField } from '../../target/header.ts';
import { type DefinitionFile, keyOf, placeOfKey } from './source.ts';
import { fault, type RuleViolation } from './table.ts';

export function missingDescription(source: DefinitionFile, consequence: string, impact: Impact): RuleViolation {
  const { description } = source.fields;
  const misspelt = Object.keys(source.fields).find((key) => key !== 'description' && closest(key, ['description']));
  const report = (key: string, cause: string, fix: string): RuleViolation =>
    fault('DESCRIPTION_MISSING', placeOfKey(source, key), `${cause} ${consequence}`, fix, impact);
  if (description && typeof description === 'object') {
    const shape = Array.isArray(description) ? 'a list' : 'a map';
    return report('description', `The description is ${shape}, and must be text.`, 'Write it as one quoted string.');
  }
  if (misspelt)
    return report(misspelt, `There is no description: \`${misspelt}\` is not read.`, 'Write `description`.');
  const cause = description === undefined ? 'There is no description.' : 'The description is empty.';
  return report('description', cause, 'Say in `description:` what it does and when to use it.');
}

/** Text of an unquoted value that YAML takes for a comment, a tag or an anchor. */
export function yamlCuts(source: DefinitionFile, key: string): RuleViolation[] {
  const value = textField(source.fields[key]);
  const lines = (source.header ?? '').split('\n');
  const start = lines.findLastIndex((line) => keyOf(line) === key);
  const opening = lines[start]?.replace(/^[^:]*:\s*/, '') ?? '';
  if (!value || start === -1 || /^["'|>]/.test(opening)) return [];
  const fix = `Put the whole value of \`${key}\` in quotes.`;
  const marker = /^[!&][^!\s]\S*(?= +[^\s"'|>])/.exec(opening)?.[0];
  if (marker && !value.startsWith(marker)) {
    return [
      fault('DESCRIPTION_CUT', placeOfKey(source, key), `YAML drops \`${marker}\` from the start of \`${key}\`.`, fix),
    ];
  }
  for (let index = start; index === start || /^\s/.test(lines[index] ?? ''); index++) {
    const [, before = '', comment] = /^(.*?\S)\s+(#.*)$/.exec(index === start ? opening : (lines[index] ?? '')) ?? [];
    if (!comment || value.includes(comment.trim()) || !value.endsWith(before.trim())) continue;
    // `#12` is surely text. `# note` may be a comment that was meant, and after a full stop it almost always is.
    const mayBeMeant = /^#+(\s+\D|$)/.test(comment);
    if (mayBeMeant && /[.!?]$/.test(before)) return [];
    const message = `YAML takes " #" for a comment, so \`${key}\` is cut before "${excerpt(comment, 40)}".`;
    return [
      fault('DESCRIPTION_CUT', { file: source.file, line: index + 2 }, message, fix, mayBeMeant ? 'style' : 'broken'),
    ];
  }
  return [];
}
