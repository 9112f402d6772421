import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type HookGrader, type Verdict, verdictOf } from '../model/grader.ts';
import { isFile, isWithin, relativePath } from '../system/paths.ts';
import { withinRegexLimit } from '../system/regex.ts';
import { excerpt } from '../system/text.ts';
import type { Evidence } from './evidence.ts';

export function gradeHookCheck(grader: HookGrader, evidence: Evidence): Verdict {
  const { trial } = evidence;
  const expand = (path: string): string => resolve(trial.workspace, path.replaceAll('{workspace}', trial.workspace));
  if (grader.check === 'file-exists' || grader.check === 'file-contains') {
    const text = fileText(expand(grader.path), evidence);
    if (grader.check === 'file-exists')
      return verdictOf((text !== null) === grader.expected, text === null ? 'It does not exist.' : 'It exists.');
    if (text === null) return verdictOf(false, 'The file does not exist.');
    return verdictOf(text.includes(grader.text) === grader.expected, `It holds: ${excerpt(text) || '(nothing)'}`);
  }
  if (!trial.hook) return { result: 'error', explanation: 'The trial has no hook output.' };
  if (grader.check === 'exit') return verdictOf(trial.hook.exit === grader.code, `It exited with ${trial.hook.exit}.`);
  const text = trial.hook[grader.stream];
  const found = `${grader.stream} was: ${excerpt(text) || '(empty)'}`;
  switch (grader.check) {
    case 'empty':
      return verdictOf(text.trim() === '', found);
    case 'contains':
      return verdictOf(text.includes(grader.text) === grader.expected, found);
    case 'regex':
      return verdictOf(
        withinRegexLimit(() => new RegExp(grader.pattern, grader.flags).test(text)),
        found,
      );
  }
}

/** Null if nothing is there; empty for a folder. A path outside the workspace is read as it is now. */
function fileText(path: string, evidence: Evidence): string | null {
  const { workspace, files } = evidence.trial;
  if (!isWithin(workspace, path)) return isFile(path) ? readFileSync(path, 'utf8') : existsSync(path) ? '' : null;
  const relative = relativePath(workspace, path);
  const file = evidence.file(relative);
  if (file) return evidence.content(file).toString();
  return relative === '.' || files.some((each) => each.change !== 'deleted' && each.path.startsWith(`${relative}/`))
    ? ''
    : null;
}
