import { join, resolve } from 'node:path';
import { isDirectory } from '../../lib/system/paths.ts';
import { ROOT } from '../harness.ts';

/** The corpus is other people's work, and no part of this repository. Without it, this ends the process with a message. */
export function corpusFolder(): string {
  const corpus = resolve(process.env.SKILL_LAB_CORPUS ?? join(ROOT, '..', 'shared', 'corpus'));
  if (isDirectory(corpus)) return corpus;
  console.error(`There is no corpus at ${corpus}. Name its folder in SKILL_LAB_CORPUS.`);
  process.exit(3);
}
