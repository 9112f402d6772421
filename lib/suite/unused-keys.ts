import { dirname } from 'node:path';
import { type Place, type Problem, problem, UserError } from '../model/problem.ts';
import { ancestors, isWithin, relativePath } from '../system/paths.ts';
import { closest, excerpt } from '../system/text.ts';
import { type Field, snakeCase } from './field.ts';

/** Keys that explain a case or a suite to its reader, in any format. They change nothing that is measured. */
const REMARKS = [
  /^([_$#]|\/\/|x_)/,
  /(^|_)(descriptions?|desc|notes?|comments?|remarks?|rationale|reason|reasoning|why|purpose|explanation|version)$/,
  /^((eval|test|case|task|suite|scenario|plugin)_)?(id|name|slug|title|summary|scenario|focus|goal|intent|type|kind)$/,
  /^(tags?|labels?|category|categories|group|domain|area|dimension|difficulty|complexity|priority|confidence|status)$/,
  /^(authors?|licen[sc]e|plugin|source|origin|schema|meta|metadata|date|locale|language|(last_)?(created|updated)(_at|_by|_on)?)$/,
  // What the author expects to go wrong, or to differ between the arms.
  /^(traps?|failure_modes?|delta|verdict|with_skill_expected)$|without_skill|^(expected_)?baseline(?!_prompt)/,
  // The marks of an earlier run.
  /^(passed|evidence|observed)$/,
];
const CHECK_WORDS =
  /(^|_)(assert\w*|checks?|checklist|expect(s|ed|ations?)?|must|should|forbid(den)?|disallowed|required|requirements?|criteri(a|on)|rubrics?|graders?|scorers?|judges?|verif\w+|validat\w+|oracle|golden)(_|$)/;
const INPUT_WORDS =
  /(^|_)(files?|fixtures?|scaffolds?|setup|context|workspace|repo|repository|inputs?|attachments?|images?|mocks?|seed|env|environment|history|messages|conversation|preconditions?|given|servers|vars|variables)(_|$)/;

const AS_REMARK = 'If it is only a remark, begin its name with `_`.';

export function isRemark(key: string): boolean {
  const name = snakeCase(key);
  return REMARKS.some((pattern) => pattern.test(name));
}

/**
 * What a reader left out of a case, or of a file. Every format accounts for its keys here: a key is taken, is known to
 * be a remark, or is reported. Messages name no single case, so that `oncePerKind` can join them.
 */
export class UnusedKeys {
  /** The first reason that the case cannot run as its author meant. */
  skip: Problem | null = null;
  readonly warnings: Problem[] = [];
  readonly #known: readonly string[];

  /** `known` lets a misspelt key be answered with the right spelling. */
  constructor(known: readonly string[] = []) {
    this.#known = known;
  }

  /** A score without this check or input would not be the one that the author asked for. */
  cannotTake(code: string, place: Place, message: string, fix: string): void {
    this.skip ??= problem(code, place, message, fix);
  }

  /** Skips the case, and gives an empty list, where `read` refuses. */
  attempt<T>(read: () => T): T | [] {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.skip ??= error.problems[0] ?? null;
      return [];
    }
  }

  /** Reports a key that has no effect, unless it is a remark. */
  ignore(key: string, place: Place): void {
    if (isRemark(key)) return;
    const message = `\`${excerpt(key, 60)}\` is not read, and has no effect.`;
    const spelling = this.#spelling(key);
    this.warnings.push(problem(spelling ? 'KEY_UNKNOWN' : 'KEY_IGNORED', place, message, spelling ?? AS_REMARK));
  }

  ignoreAll(fields: Field[]): void {
    for (const field of fields) if (!isRemark(field.key)) this.ignore(field.key, field.place);
  }

  /**
   * Accounts for the keys of a case that nobody took. One whose name says that it is a check or an input skips the
   * case. In a trigger set, what looks like a check only explains the expected choice.
   */
  account(fields: Field[], isChoiceOnly = false): void {
    for (const field of fields.filter(({ key }) => !isRemark(key))) {
      const words = [field.key, this.#meant(field.key) ?? ''].map(snakeCase).join('_');
      const kind = CHECK_WORDS.test(words) ? 'a check' : INPUT_WORDS.test(words) ? 'an input' : null;
      // `required: true` qualifies something else, and holds nothing itself.
      const isFlag = typeof field.value === 'boolean' && !/^(must|should|expect|assert|forbid)/.test(words);
      if (!kind || isFlag) {
        this.ignore(field.key, field.place);
        continue;
      }
      if (isChoiceOnly && kind === 'a check') {
        const message = `\`${excerpt(field.key, 60)}\` is not checked, since a probe ends at the choice of skill.`;
        const fix = this.#spelling(field.key) ?? 'To have the work graded too, give the case `assertions`.';
        this.warnings.push(problem('KEY_IGNORED', field.place, message, fix));
        continue;
      }
      const message = `\`${excerpt(field.key, 60)}\` looks like ${kind}, and is in no form that can be used.`;
      const usual =
        kind === 'a check' ? 'Write it as sentences under `assertions`.' : 'Give it as `files`, or in the prompt.';
      const fix = this.#spelling(field.key) ?? `${usual} ${AS_REMARK}`;
      if (this.skip) this.ignore(field.key, field.place);
      else this.cannotTake('KEY_UNUSABLE', field.place, message, fix);
    }
  }

  #meant(key: string): string | undefined {
    const meant = closest(key, this.#known);
    return meant === snakeCase(key) ? undefined : meant;
  }

  #spelling(key: string): string | undefined {
    const meant = this.#meant(key);
    return meant && `Did you mean \`${meant}\`?`;
  }
}

/** Joins problems that differ only in their place. The first stands for them all, and says where the others are. */
export function oncePerKind(problems: Problem[]): Problem[] {
  const kinds = new Map<string, { first: Problem; files: Set<string | null>; lines: Set<number | null> }>();
  for (const each of problems) {
    const key = [each.code, each.message, each.fix].join('\0');
    const kind = kinds.get(key) ?? { first: each, files: new Set(), lines: new Set() };
    kind.files.add(each.file);
    kind.lines.add(each.line);
    kinds.set(key, kind);
  }
  return [...kinds.values()].map(({ first, files, lines }) => {
    const otherFiles = belowCommonFolder([...files].map((file) => file ?? '')).slice(1);
    const otherLines = [...lines].slice(1).map(String);
    if (otherFiles.length + otherLines.length === 0) return first;
    const places =
      otherFiles.length > 0 ? some(otherFiles) : `line${otherLines.length > 1 ? 's' : ''} ${some(otherLines)}`;
    return { ...first, message: `${first.message} The same goes for ${places}.` };
  });
}

function belowCommonFolder(files: string[]): string[] {
  const common = ancestors(dirname(files[0] ?? '')).find((folder) => files.every((file) => isWithin(folder, file)));
  return files.map((file) => (common ? relativePath(common, file) : file));
}

/** The first few, and how many more there are. */
function some(words: string[], shown = 4): string {
  const parts = words.length > shown + 1 ? [...words.slice(0, shown), `${words.length - shown} more`] : words;
  return parts.length > 1 ? `${parts.slice(0, -1).join(', ')} and ${parts.at(-1)}` : (parts[0] ?? '');
}
