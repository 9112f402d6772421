import { UserError } from '../model/problem.ts';
import { type Document, type KeyPath, parseJson, parseYaml } from '../system/documents.ts';
import { readText } from '../system/text.ts';

export const DATA_FILE = /\.(json|jsonl|ya?ml)$/i;

type Data = Document & Partial<Pick<ReturnType<typeof parseJson>, 'duplicates'>>;

/** A file is opened to tell what it is, to read it, and to hide it from trials. It is parsed again only if it changed. */
const parsed = new Map<string, { text: string; data: Data }>();

/** JSON, YAML or JSON Lines, by the file's extension. */
export function readData(file: string): Data {
  const text = readText(file);
  const known = parsed.get(file);
  if (known?.text === text) return known.data;
  const parse = /\.ya?ml$/i.test(file) ? parseYaml : /\.jsonl$/i.test(file) ? parseLines : parseJson;
  const data = parse(text, file);
  parsed.set(file, { text, data });
  return data;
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
