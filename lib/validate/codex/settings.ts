import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../../model/problem.ts';
import { isFile } from '../../system/paths.ts';
import { fault, type RuleViolation } from '../rules/table.ts';
import { parseLikeCodex } from './yaml.ts';

export const SETTINGS_FILE = 'agents/openai.yaml';

const text = z.union([z.string(), z.number(), z.boolean()], 'expected text').nullish();
const texts = (...keys: string[]) => z.object(Object.fromEntries(keys.map((key) => [key, text])));
const settingsSchema = z.object({
  interface: texts(
    'display_name',
    'short_description',
    'icon_small',
    'icon_large',
    'brand_color',
    'default_prompt',
  ).nullish(),
  dependencies: z
    .object({ tools: z.array(texts('type', 'value', 'description', 'transport', 'command', 'url')).nullish() })
    .nullish(),
  policy: z
    .object({
      allow_implicit_invocation: z.boolean('expected true or false').nullish(),
      products: z.array(z.enum(['chatgpt', 'codex', 'atlas', 'CHATGPT', 'CODEX', 'ATLAS'])).nullish(),
    })
    .nullish(),
});

interface Settings {
  /** The model is not told of the skill. */
  unlisted: boolean;
  faults: RuleViolation[];
}

/** Reads Codex's own settings for a skill. */
export function readSettings(dir: string): Settings {
  const file = join(dir, SETTINGS_FILE);
  const ignored = (line: number, cause: string, fix = 'Correct that line.'): Settings => {
    const message = `${cause}. Codex ignores the whole file, and loads the skill without it.`;
    return { unlisted: false, faults: [fault('SETTINGS_IGNORED', { file, line }, message, fix)] };
  };
  if (!isFile(file)) return { unlisted: false, faults: [] };
  try {
    const source = readFileSync(file, 'utf8').replaceAll('\r\n', '\n');
    const parsed = parseLikeCodex(source);
    if ('fault' in parsed && source.startsWith('\uFEFF'))
      return ignored(1, 'The file begins with a byte-order mark', 'Save it as UTF-8 without one.');
    if ('fault' in parsed) return ignored(parsed.fault.line, `The YAML does not parse: ${parsed.fault.message}`);
    const lineOf = (path: PropertyKey[]): number =>
      parsed.lineOf((parsed.document.getIn(path, true) as { range?: number[] } | undefined)?.range?.[0] ?? 0);
    const { data, error } = settingsSchema.safeParse(parsed.document.toJS() ?? {});
    const [issue] = error?.issues ?? [];
    if (issue) return ignored(lineOf(issue.path), `\`${issue.path.join('.') || SETTINGS_FILE}\`: ${issue.message}`);
    const { allow_implicit_invocation: isListed, products } = data?.policy ?? {};
    if (!products?.length || products.some((each) => /codex/i.test(each)))
      return { unlisted: isListed === false, faults: [] };
    const place = { file, line: lineOf(['policy', 'products']) };
    const message = '`policy.products` leaves Codex out, so it does not load the skill.';
    return { unlisted: true, faults: [fault('SKILL_NOT_LOADED', place, message, 'Add `codex`, or remove the list.')] };
  } catch (error) {
    return ignored(1, `It cannot be read: ${messageOf(error)}`);
  }
}
