import { dirname, join } from 'node:path';
import type { Case } from '../model/case.ts';
import type { UnknownKey } from '../model/key-table.ts';
import { type Problem, problem } from '../model/problem.ts';
import { displayPath } from '../system/paths.ts';
import { plural } from '../system/text.ts';
import { readProjectFile } from '../target/project-file.ts';
import { PROJECT_FILE, projectRoot } from '../target/project-root.ts';

const yamlKey = (name: string): string => (/^[a-z][\w.-]*$/i.test(name) ? name : JSON.stringify(name));

/** One message for each project: its cases' unknown keys, as lines for its project file. */
export function unknownKeyMessages(cases: Case[]): Problem[] {
  const byProject = new Map<string, Case[]>();
  for (const each of cases.filter(({ unknownKeys }) => unknownKeys?.length)) {
    const root = projectRoot(dirname(each.file));
    byProject
      .set(root, byProject.get(root) ?? [])
      .get(root)
      ?.push(each);
  }
  return [...byProject].map(([root, held]) => {
    const keys = new Map<string, UnknownKey>();
    for (const key of held.flatMap(({ unknownKeys = [] }) => unknownKeys))
      keys.set(key.name, keys.get(key.name) ?? key);
    const files = new Set(held.map(({ file }) => file)).size;
    const where = files > 1 ? `, in ${files} files,` : '';
    const message = `${plural(held.length, 'case')}${where} cannot pass until ${plural(keys.size, 'unknown key')} ${keys.size > 1 ? 'are' : 'is'} mapped, since such a key may be a check.`;
    const isBegun = readProjectFile(root)?.keys !== undefined;
    const fix = [
      `Add these lines ${isBegun ? 'under `keys:` in' : 'to'} ${displayPath(join(root, PROJECT_FILE))}. For a check or an input, replace \`remark\` by its meaning, such as \`assertions\`, \`must_contain\`, \`judged\` or \`context\`. The manual's docs/migrating.md has them all, and /evaluate can propose them.`,
      ...(isBegun ? [] : ['keys:']),
      ...[...keys.values()].map(({ name, offer, sample }) => `  ${yamlKey(name)}: ${offer}  # ${sample}`),
    ];
    return problem('KEYS_UNMAPPED', { file: held[0]?.file ?? root }, message, fix.join('\n'));
  });
}
