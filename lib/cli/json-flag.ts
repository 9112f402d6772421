import { refuse } from '../model/problem.ts';
import { writeJson } from '../system/files.ts';
import { print, printJson } from './output.ts';

/** The value of `--json [file]`. */
export type JsonFlag = string | true | undefined;

/** In `--json evals/` the word is one of the command's arguments, and is added to them: a file for the JSON ends in .json. */
export function takeJsonPath(json: JsonFlag, args: string[]): JsonFlag {
  if (typeof json !== 'string') return json;
  if (!json.endsWith('.json')) {
    args.push(json);
    return true;
  }
  if (/(^|[\\/])(evals|routing|[\w-]*-evals?)\.json$/.test(json))
    refuse('USAGE', { file: json }, '--json would write the scorecard over this suite.', 'Put the path before --json.');
  return json;
}

/** Prints a result as JSON or as text, and writes the file that `--json` names. */
export function deliver(json: JsonFlag, value: unknown, text: () => string): void {
  if (typeof json === 'string') writeJson(json, value);
  if (json === true) printJson(value);
  else print(text());
}
