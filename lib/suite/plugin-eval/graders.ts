import { posix, resolve } from 'node:path';
import type { CallPattern, Grader, GraderBase, Source } from '../../model/grader.ts';
import { type Place, refuse } from '../../model/problem.ts';
import { parseJson, parseYaml } from '../../system/documents.ts';
import { isDirectory, isFile } from '../../system/paths.ts';
import { readText } from '../../system/text.ts';
import type { Entry } from './grader-files.ts';
import { staysInside } from './layout.ts';

const LAST_MESSAGE: Source = { source: 'last_message' };

/** A file or folder that a case names, which must lie in the case's folder. A link may lead out of it. */
export function pathInCase(dir: string, path: string, place: Place, kind: 'file' | 'folder' = 'file'): string {
  const shown = JSON.stringify(path.slice(0, 80));
  if (!staysInside(path))
    refuse('PATH_OUTSIDE', place, `${shown} is not inside the case's folder.`, 'Give a relative path without `..`.');
  const full = resolve(dir, path);
  if (!(kind === 'file' ? isFile : isDirectory)(full))
    refuse('FILE_MISSING', place, `There is no ${kind} ${shown} in the case's folder.`, 'Add it, or correct the path.');
  return full;
}

function callPattern({ tool, input_match }: { tool: string; input_match?: string }): CallPattern {
  return { tool, inputMatch: input_match ?? null };
}

function callText({ tool, inputMatch }: CallPattern): string {
  return inputMatch === null ? tool : `${tool} with /${inputMatch}/`;
}

function sourceName(source: Source): string {
  return source.source === 'file' ? posix.normalize(source.path) : source.source;
}

function timesText(min: number, max: number | undefined): string {
  if (max === 0) return 'is never called';
  if (max === undefined) return min === 1 ? 'is called' : `is called at least ${min} times`;
  return min === max ? `is called exactly ${min === 1 ? 'once' : `${min} times`}` : `is called ${min} to ${max} times`;
}

function readSchema(file: string): unknown {
  return (/\.ya?ml$/i.test(file) ? parseYaml : parseJson)(readText(file), file).value;
}

export function toGrader({ written, placeOf }: Entry, dir: string): Grader {
  const { name, weight, hard = written.type === 'language' } = written;
  const base = (text: string): GraderBase => ({ name, text, weight, hard, withOnly: false });
  switch (written.type) {
    case 'regex': {
      const { pattern, flags, target } = written;
      const match =
        written.match === 'contains' || written.match === 'not_contains'
          ? written.match
          : Number(written.match.slice(6));
      const how =
        typeof match === 'number' ? `has exactly ${match} of` : match === 'contains' ? 'matches' : 'does not match';
      const text = `${sourceName(target)} ${how} /${pattern}/${flags}`;
      return { ...base(text), type: 'regex', target, pattern, flags, match };
    }
    case 'tool_used': {
      const { min, max, outcome = null } = written;
      const call = callPattern(written);
      const text = `${callText(call)} ${timesText(min, max)}${outcome ? `, with the outcome ${outcome}` : ''}`;
      return { ...base(text), type: 'tool_used', ...call, min, max: max ?? null, outcome };
    }
    case 'tool_order': {
      const [before, after] = [callPattern(written.before), callPattern(written.after)];
      return { ...base(`${callText(before)} is called before ${callText(after)}`), type: 'tool_order', before, after };
    }
    case 'file_exists': {
      const { path, exists } = written;
      return { ...base(`${exists ? 'A' : 'No'} new file matches ${path}`), type: 'file_exists', path, exists };
    }
    case 'llm':
      return { ...base(written.criteria), type: 'judge', evidence: written.focus, partialCredit: 0, reference: null };
    case 'baseline': {
      const reference = readText(pathInCase(dir, written.baseline_file, placeOf('baseline_file')));
      const text = `The work is no worse than the reference, judged by this: ${written.criteria}`;
      return { ...base(text), type: 'judge', evidence: { source: 'trace' }, partialCredit: 0, reference };
    }
    case 'command': {
      const { run, timeout_seconds: timeoutSeconds } = written;
      return { ...base(`\`${run}\` succeeds`), type: 'command', run, timeoutSeconds };
    }
    case 'json_schema': {
      const { schema: given, target = LAST_MESSAGE } = written;
      const schema = typeof given === 'string' ? readSchema(pathInCase(dir, given, placeOf('schema'))) : given;
      const text = `${sourceName(target)} fits ${typeof given === 'string' ? given : 'the schema'}`;
      return { ...base(text), type: 'json_schema', target, schema, ...(!written.target && { wholeAnswer: true }) };
    }
    case 'language': {
      const { expect, target = LAST_MESSAGE } = written;
      const text = `The prose of ${sourceName(target)} is in "${expect}"`;
      return { ...base(text), type: 'language', target, expect, ...(!written.target && { wholeAnswer: true }) };
    }
  }
}
