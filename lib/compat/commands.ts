import { CODE } from '../cli/conventions.ts';
import { tell } from '../cli/output.ts';

/** What the `bin/skill-lab-*` entries and `lib/common.sh` call. */
const COMMANDS = new Map<string, () => Promise<{ run(args: string[]): Promise<number> }>>([
  ['validate', () => import('./validate.ts')],
  ['eval', () => import('./eval.ts')],
  ['compare', () => import('./compare-checkpoints.ts')],
  ['criteria', () => import('./criteria.ts')],
]);

export async function run([name = '', ...args]: string[]): Promise<number> {
  const load = COMMANDS.get(name);
  if (load) return (await load()).run(args);
  tell('This command serves the bin/skill-lab-* entries. Run one of those.');
  return CODE.usage;
}
