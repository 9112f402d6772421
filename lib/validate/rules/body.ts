import { type DefinitionFile, lineAt, placeInBody, withoutCode } from './source.ts';
import { fault, type RuleViolation } from './table.ts';

const MARK = /TODO|FIXME|TBD/;
/** A note to the author: the mark is all that a line, a field or a comment says, or opens it with a colon. */
const UNFINISHED = /(?:^(?:[\w-]+: *["']?)?\[?|<!-- *)(TODO|FIXME|TBD)(?:: |["'\]. ]*(?:-->)?$)/m;

const AWK_FIELD = /\bg?awk\b[^'\n|]*'[^']*?(?<!\\)(\$\d)(?!\w)/;
const IN_FUNCTION = /^[ \t]*(function +)?[\w-]+ *\(\) *\{(?:(?!(^|; )[ \t]*\}|```)[\s\S])*?(?<!\\)(\$\d)(?!\w)/m;

/** `anywhere` is the rule of `skill-lab-validate`, which takes every mark and every `<SLOT>` for one. */
export function placeholders({ file, text }: DefinitionFile, anywhere = false): RuleViolation[] {
  const match = anywhere
    ? /(TODO|FIXME|TBD|<[A-Z_]+>)/.exec(text)
    : MARK.test(text) && UNFINISHED.exec(withoutCode(text));
  if (!match) return [];
  const place = { file, line: lineAt(text, match.index) };
  const message = `\`${match[1]}\` looks like a placeholder.`;
  return [fault('FORBIDDEN_PLACEHOLDER', place, message, 'Fill it in, unless it is meant.')];
}

/** Claude Code puts a word of the call in place of `$0` to `$9`, even in code. These are the uses that cannot mean that. */
export function replacedArguments(source: DefinitionFile): RuleViolation[] {
  const { body } = source;
  if (!/\$\d/.test(body)) return [];
  const match = AWK_FIELD.exec(body) ?? IN_FUNCTION.exec(body);
  const word = match?.at(-1);
  if (!match || !word) return [];
  const place = placeInBody(source, match.index + match[0].lastIndexOf(word));
  const message = `When this is called with arguments, Claude Code puts one of them in place of \`${word}\`.`;
  return [fault('ARGUMENT_REPLACES_TEXT', place, message, `Write \`\\${word}\`.`)];
}
