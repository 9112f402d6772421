import { dirname } from 'node:path';
import type { Case } from '../model/case.ts';
import type { Level, UnknownKey } from '../model/key-table.ts';
import { type Place, type Problem, problem, unlessRefused } from '../model/problem.ts';
import { ancestors, isWithin, relativePath } from '../system/paths.ts';
import { closest, excerpt } from '../system/text.ts';
import { type Field, snakeCase } from './field.ts';
import { vocabularyOf } from './vocabulary.ts';

const AS_REMARK = 'If it is only a remark, begin its name with `_`.';

/** Whether a key explains a case or a suite to its reader, in any format. */
export function isRemark(key: string, words = vocabularyOf()): boolean {
  return words.case.meaning(key) === 'remark';
}

/**
 * What a reader left out of a case, or of a file. Every format accounts for its keys here: a key is taken, is known to
 * be a remark, or is reported. Messages name no single case, so that `oncePerKind` can join them.
 */
export class UnusedKeys {
  /** The first reason that the case cannot run as its author meant. */
  skip: Problem | null = null;
  readonly warnings: Problem[] = [];
  readonly unknownKeys: UnknownKey[] = [];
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
    return unlessRefused(read, ([first = null]): [] => {
      this.skip ??= first;
      return [];
    });
  }

  warn(code: string, place: Place, message: string, fix: string): void {
    this.warnings.push(problem(code, place, message, fix));
  }

  /** Reports a key that has no effect, unless it is a remark. */
  ignore(key: string, place: Place): void {
    if (isRemark(key)) return;
    const message = `\`${excerpt(key, 60)}\` is not read, and has no effect.`;
    const meant = this.#meant(key);
    this.warn(meant ? 'KEY_UNKNOWN' : 'KEY_IGNORED', place, message, meant ? `Did you mean \`${meant}\`?` : AS_REMARK);
  }

  ignoreAll(fields: Field[]): void {
    for (const field of fields) if (!isRemark(field.key, field.words)) this.ignore(field.key, field.place);
  }

  /** Accounts for the keys of a case that nobody took, and says whether one is unknown. */
  account(fields: Field[], level: Level = ''): boolean {
    const unknown = fields.filter(
      ({ key, words }) => !isRemark(key, words) && !(level && words.assertion.meaning(key) === 'remark'),
    );
    for (const field of unknown) {
      const meant = this.#meant(field.key);
      // As a remark, a key that turns its assertion round would be lost by whoever pastes the offer.
      this.unknown(level + field.key, field, level ? 'details' : meant && field.words.case.meaning(meant));
    }
    return unknown.length > 0;
  }

  unknown(name: string, { value }: Field, offer = 'remark'): void {
    if (!this.unknownKeys.some((each) => each.name === name))
      this.unknownKeys.push({ name, offer, sample: excerpt(JSON.stringify(value), 60) });
  }

  /** The fields of a case that tell of all this. */
  get outcome(): Pick<Case, 'skip' | 'warnings' | 'unknownKeys'> {
    const { skip, warnings, unknownKeys } = this;
    return { skip, warnings, ...(unknownKeys.length > 0 ? { unknownKeys } : {}) };
  }

  #meant(key: string): string | undefined {
    const meant = closest(key, this.#known);
    return meant === snakeCase(key) ? undefined : meant;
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
