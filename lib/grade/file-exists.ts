import { type FileExistsGrader, type Verdict, verdictOf } from '../model/grader.ts';
import { withinRegexLimit } from '../system/regex.ts';
import type { Evidence } from './evidence.ts';
import { createdPaths } from './exhibits.ts';

const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };

/** The format's globs know only `*`, `?` and `**`. A library would also read braces and brackets, and so match more. */
function globPattern(glob: string): RegExp {
  return new RegExp(
    `^${glob.replace(/\*\*\/?|[*?]|[.+^${}()|[\]\\]/g, (token) => WILDCARDS[token] ?? `\\${token}`)}$`,
    's',
  );
}

export function gradeFileExists({ path, exists }: FileExistsGrader, evidence: Evidence): Verdict {
  const pattern = globPattern(path);
  const found = withinRegexLimit(() => createdPaths(evidence).find((each) => pattern.test(each)));
  return verdictOf((found !== undefined) === exists, found ? `${found} was created.` : `No new file matches ${path}.`);
}
