import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type HookGrader, type Verdict, verdictOf } from '../model/grader.ts';
import type { FileCheck, HookCheck, HookOutput, JsonExpectation } from '../model/hook.ts';
import { type KeyPath, valueAt } from '../system/documents.ts';
import { isFile, isWithin, relativePath } from '../system/paths.ts';
import { withinRegexLimit } from '../system/regex.ts';
import { excerpt } from '../system/text.ts';
import { hookRuling } from '../target/hook-decision.ts';
import type { Evidence } from './evidence.ts';
import { fileText } from './source-text.ts';
import { gradeWired } from './wired-check.ts';

export async function gradeHookCheck(grader: HookGrader, evidence: Evidence): Promise<Verdict> {
  const { hook, wiring } = evidence.trial;
  const ofFile =
    grader.check === 'file-exists' || grader.check === 'file-contains' ? await gradeFile(grader, evidence) : null;
  if (wiring) return gradeWired(grader, ofFile, wiring, evidence);
  const verdict = ofFile ?? (hook && gradeOutput(grader, hook));
  if (!verdict) return { result: 'error', explanation: 'The trial has no hook output.' };
  // A shell exits with 126 or 127 when it cannot run a command, and only stderr says which.
  if (verdict.result !== 'fail' || (hook?.exit !== 126 && hook?.exit !== 127)) return verdict;
  const cause = `The hook could not run a command: ${excerpt(hook.stderr, 300) || `exit ${hook.exit}`}`;
  return { ...verdict, explanation: `${verdict.explanation} ${cause}` };
}

function gradeOutput(check: HookCheck, output: HookOutput): Verdict | null {
  if (check.check === 'exit') return verdictOf(output.exit === check.code, `It exited with ${output.exit}.`);
  if (check.check === 'json') return gradeJson(check.path, check, output.stdout);
  if (check.check === 'decision') {
    const { decision, reason } = hookRuling(check.event, output);
    return verdictOf(decision === check.decision, `The decision is "${decision}": ${reason}`);
  }
  if (!('stream' in check)) return null;
  const text = output[check.stream];
  const holds = ((): boolean => {
    if (check.check === 'empty') return text.trim() === '';
    if (check.check === 'contains') return text.includes(check.substring);
    return withinRegexLimit(() => new RegExp(check.pattern, check.flags).test(text));
  })();
  return verdictOf(holds === check.expected, `${check.stream} was: ${excerpt(text) || '(empty)'}`);
}

function gradeJson(path: KeyPath, expectation: JsonExpectation, stdout: string): Verdict {
  const child = (parent: unknown, key: PropertyKey): unknown =>
    parent instanceof Object && Object.hasOwn(parent, key) ? valueAt(parent, [key]) : undefined;
  let value: unknown;
  try {
    value = path.reduce(child, JSON.parse(stdout));
  } catch {
    return verdictOf(false, `stdout is not one JSON value: ${excerpt(stdout) || '(empty)'}`);
  }
  const found =
    value === undefined
      ? `There is nothing at that path in ${excerpt(stdout)}`
      : `It is ${excerpt(JSON.stringify(value))}.`;
  if ('exists' in expectation) return verdictOf((value !== undefined) === expectation.exists, found);
  if ('equals' in expectation) return verdictOf(isDeepStrictEqual(value, expectation.equals), found);
  return verdictOf((typeof value === 'string' || Array.isArray(value)) && value.includes(expectation.contains), found);
}

async function gradeFile(check: FileCheck, evidence: Evidence): Promise<Verdict> {
  const { workspace } = evidence.trial;
  const path = check.path.replaceAll('{workspace}', () => workspace);
  const read = readerOf(resolve(workspace, path), evidence);
  if (check.check === 'file-exists')
    return verdictOf((read !== null) === check.expected, read === null ? 'It does not exist.' : 'It exists.');
  if (read === null) return verdictOf(false, 'The file does not exist.');
  const text = await read();
  return verdictOf(text.includes(check.substring) === check.expected, `It holds: ${excerpt(text) || '(nothing)'}`);
}

/** Null if nothing is there. A folder reads as empty, and a path outside the workspace is read as it is at grading. */
function readerOf(path: string, evidence: Evidence): (() => string | Promise<string>) | null {
  const { workspace, files } = evidence.trial;
  if (!isWithin(workspace, path))
    return existsSync(path) ? () => (isFile(path) ? readFileSync(path, 'utf8') : '') : null;
  const relative = relativePath(workspace, path);
  const file = evidence.file(relative);
  if (file) return () => fileText(file, evidence);
  const isFolder = files.some((each) => each.change !== 'deleted' && `${each.path}/`.startsWith(`${relative}/`));
  return relative === '.' || isFolder ? () => '' : null;
}
