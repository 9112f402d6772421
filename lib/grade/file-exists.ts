import { type FileExistsGrader, type Verdict, verdictOf } from '../model/grader.ts';
import { withinRegexLimit } from '../system/regex.ts';
import { type Evidence, unreadMessage } from './evidence.ts';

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
  const found = withinRegexLimit(() => evidence.createdPaths().find((each) => pattern.test(each)));
  const mayHold = (folder: string): boolean =>
    path.includes('**') || path.replace(/^\*\//, `${folder}/`).startsWith(`${folder}/`);
  const closed = found ? undefined : evidence.unreadFolders().find((each) => mayHold(evidence.fromCwd(each.path)));
  if (closed) return { result: 'error', explanation: unreadMessage(closed) };
  return verdictOf((found !== undefined) === exists, found ? `${found} was created.` : `No new file matches ${path}.`);
}
