import { isFile } from '../system/paths.ts';

/** Given one file in place of two runs, `skill-lab compare` chooses among checkpoints. */
export async function run(args: string[]): Promise<number> {
  const words = args.filter((arg) => arg !== '--json');
  const isCheckpoints = words.length < 2 && words.every((word) => isFile(word) || /\.json$/i.test(word));
  return (await (isCheckpoints ? import('./compare-checkpoints.ts') : import('../cli/compare.ts'))).run(args);
}
