import { UserError } from '../model/problem.ts';
import { type Document, type KeyPath, parseJson, parseYaml } from '../system/documents.ts';
import { readText } from '../system/text.ts';

export const DATA_FILE = /\.(json|jsonl|ya?ml)$/i;

/** JSON, YAML or JSON Lines, by the file's extension. */
export function readData(file: string): Document {
  const text = readText(file);
  if (/\.ya?ml$/i.test(file)) return parseYaml(text, file);
  return /\.jsonl$/i.test(file) ? parseLines(text, file) : parseJson(text, file);
}

function parseLines(text: string, file: string): Document {
  const rows = text.split('\n').flatMap((row, index) => (row.trim() ? [{ row, line: index + 1 }] : []));
  const value = rows.map(({ row, line }) => {
    try {
      return parseJson(row, file).value;
    } catch (error) {
      throw error instanceof UserError ? new UserError(...error.problems.map((each) => ({ ...each, line }))) : error;
    }
  });
  return { file, value, lineOf: ([index]: KeyPath) => rows[Number(index)]?.line ?? 1 };
}
