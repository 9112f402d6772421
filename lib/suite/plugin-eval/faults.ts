import { gathering, type Place, type Problem, problem } from '../../model/problem.ts';
import { type Document, parseYaml } from '../../system/documents.ts';
import { splitFrontmatter } from '../../system/frontmatter.ts';
import { readText } from '../../system/text.ts';
import { UnusedKeys } from '../unused-keys.ts';

/** Gathers all that is wrong with one case, so that its author can fix it in one go. */
export class Faults {
  /** These stop the case from loading. */
  readonly problems: Problem[] = [];
  readonly unusedKeys = new UnusedKeys();
  readonly warnings = this.unusedKeys.warnings;

  stop(code: string, place: Place, message: string, fix: string): void {
    this.problems.push(problem(code, place, message, fix));
  }

  warn(code: string, place: Place, message: string, fix: string): void {
    this.warnings.push(problem(code, place, message, fix));
  }

  /** Undefined where the work was refused. */
  attempt<T>(work: () => T): T | undefined {
    return gathering(this.problems, work);
  }
}

export interface Page {
  header: Document;
  hasHeader: boolean;
  /** Trimmed. */
  body: string;
  bodyPlace: Place;
}

/** A Markdown file with optional YAML frontmatter: a prompt, a grader or a mock. */
export function readPage(file: string): Page {
  const { header, headerLine, body, bodyLine } = splitFrontmatter(readText(file), file);
  const document = parseYaml(header ?? '', file, headerLine);
  const blankLines = body.slice(0, body.length - body.trimStart().length).split('\n').length - 1;
  return {
    header: { ...document, value: document.value ?? {} },
    hasHeader: header !== null,
    body: body.trim(),
    bodyPlace: { file, line: bodyLine + blankLines },
  };
}
