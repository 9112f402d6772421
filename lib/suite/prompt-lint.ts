import { basename, dirname, join, posix, resolve } from 'node:path';
import type { Case } from '../model/case.ts';
import { findSkill } from '../model/plugin.ts';
import { type Problem, problem } from '../model/problem.ts';
import { isFile, isWithin } from '../system/paths.ts';
import { isTop, suiteFolderOf } from './passed-over.ts';
import { placeOfWords } from './peek.ts';

/** What a suite's own runner would have replaced. Lower-case braces such as `{id}` are usually part of the task. */
const PLACEHOLDER =
  /(?<![$\w{=/])(\{\{\s*[A-Z][A-Z0-9_]{2,}\s*\}\}|\{[A-Z][A-Z0-9_]{3,}\}|\{\{?\s*(fixtures?|(fixtures?|outputs?|skill|eval|input|work)_(dir|path|file|root))\s*\}\}?|<(FIXTURE|OUTPUT|INPUT|SKILL|WORKSPACE)\w*>|(\$\{)?[A-Z]+_(ROOT|REPO)\b\}?(?!=))/;
const FILE_NAME =
  /(?<![\w./:~@}-])(?:\.\/)?((?:[\p{L}\p{N}_.-]+\/)*[\p{L}\p{N}_-][\p{L}\p{N}_.-]*\.[A-Za-z]\w{0,7})(?![\w/])/gu;
/** Words that ask for a file that should already be there. */
const READS = /\b(read|open|review|analy[sz]e|summari[sz]e|inspect|attached)( the)?( file)?:? [`"']?$/i;
const WRITES = /\b(write|create|save|generate|produce|export|output)\b[^.\n]{0,20}$/i;
/** Only a leading `./` shows that a word with no extension is a path. */
const FOLDER = /\b(?:in|at|under|inside|from|of|review|open|read|analy[sz]e) [`"']?(\.\/[\w-]+)\/?(?![\w/-]|\.\w)/i;
const DATA_OR_CODE =
  /\.(md|txt|csv|tsv|json|ya?ml|xml|log|pdf|docx|xlsx|pptx|png|jpe?g|diff|patch|sql|py|go|rs|tsx?|java)$/i;

/** Finds what a prompt expects and the trial will not have. Each is a warning, since the author may mean it. */
export function lintPrompt(testCase: Case, parts: string[]): Problem[] {
  const { action, file, skip } = testCase;
  if (skip || (action.kind !== 'conversation' && action.kind !== 'probe')) return [];
  const prompt = [action.prompt, ...action.turns].join('\n');
  const prose = prompt.replace(/^\s*(```|~~~)[\s\S]*?^\s*\1/gm, '');
  const placeOf = (words: string) => placeOfWords(words, file, parts);
  const placeholder = PLACEHOLDER.exec(prose)?.[0];
  const lint: Problem[] = [];
  if (placeholder) {
    const message = `The prompt has ${placeholder}, which nothing replaces, so the model sees it as written.`;
    const fix = 'Write the value out. Files are in the working directory.';
    lint.push(problem('PROMPT_PLACEHOLDER', placeOf(placeholder), message, fix));
  }
  const unstaged = unstagedFile(testCase, prose, prose === prompt) ?? unstagedFolder(testCase, prose);
  if (unstaged) {
    const message = `The prompt names ${unstaged.path}, which ${unstaged.exists ? 'exists and is not staged' : 'nothing stages'}, so the trial will not find it.`;
    lint.push(problem('INPUT_NOT_STAGED', placeOf(unstaged.path), message, "Add it to the case's files or fixtures."));
  }
  const script = testCase.workspace.fixtures.find(({ to }) => /^([^/]+\/)?set_?up[\w-]*\.sh$/.test(to))?.to;
  if (script && !testCase.workspace.setup && !prompt.includes(basename(script))) {
    const fix = 'If it makes the starting state, call it _setup.sh and name its folder under `fixture`.';
    lint.push(problem('SETUP_NOT_RUN', { file }, `${basename(script)} is staged as an input, and is not run.`, fix));
  }
  return lint;
}

function unstagedFolder({ workspace, action }: Case, prose: string): { path: string; exists: boolean } | null {
  const match = FOLDER.exec(prose);
  const path = match?.[1];
  if (!match || !path || action.kind === 'probe' || workspace.setup || workspace.readable.length > 0) return null;
  const isStaged = workspace.fixtures.some(({ to }) => to === '.' || isWithin(path, to));
  const sentences = prose.slice(0, match.index).split(/[.!?\n]\s/);
  const sentence = sentences.at(-1) ?? '';
  const isMade = /\b(write|create|save|generate|scaffold|put|build|make|set up|init\w*|new)\b/i.test(sentence);
  return isStaged || isMade ? null : { path, exists: false };
}

function unstagedFile(
  { file, target, subject, workspace, action }: Case,
  prose: string,
  quotesNothing: boolean,
): { path: string; exists: boolean } | null {
  // A script may make any file, and a folder may hold any.
  const matches = [...prose.matchAll(FILE_NAME)];
  if (matches.length === 0 || workspace.setup || workspace.readable.length > 0) return null;
  const folder = dirname(file);
  const suite = suiteFolderOf(file) ?? (isTop(folder) ? join(folder, 'fixtures') : folder);
  const skill = target && subject.kind === 'skill' ? findSkill(target, subject.name)?.dir : null;
  const bases = [folder, join(suite, 'files'), join(suite, 'fixtures'), suite, dirname(suite), target?.root ?? suite];
  const isStaged = (path: string): boolean =>
    workspace.fixtures.some(
      (each) =>
        each.to === path ||
        each.to.endsWith(`/${path}`) ||
        (each.to === '.' && 'from' in each && isFile(join(each.from, path))),
    );
  for (const match of matches) {
    const path = posix.normalize(match[1] ?? '');
    if (isStaged(path) || /^(readme|result|prompt|task|test)\.md$/i.test(basename(path))) continue;
    const before = prose.slice(Math.max(0, match.index - 30), match.index);
    if (WRITES.test(before) && !/\b(from|for|of|on)\b[^.]{0,8}$/.test(before)) continue;
    const exists = bases.some(
      (base) => resolve(base, path) !== file && isWithin(suite, resolve(base, path)) && isFile(resolve(base, path)),
    );
    if (exists) return { path, exists };
    // A probe is decided before any file is opened, and a skill brings its own files.
    if (action.kind === 'probe' || (skill && isFile(join(skill, path)))) continue;
    const isAskedFor =
      quotesNothing && workspace.fixtures.length === 0 && DATA_OR_CODE.test(path) && READS.test(before);
    if (isAskedFor || /^evals\/(fixtures|files)\//.test(path)) return { path, exists };
  }
  return null;
}
