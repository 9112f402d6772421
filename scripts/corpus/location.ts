import { join, resolve } from 'node:path';
import { isDirectory } from '../../lib/system/paths.ts';
import { ROOT } from '../harness.ts';

const NAMED = process.env.SKILL_LAB_CORPUS;
export const CORPUS = resolve(NAMED || join(ROOT, '..', 'shared', 'corpus'));

/** The corpus is other people's work, and no part of this repository. Without it, this ends the process with a message. */
export function corpusFolder(): string {
  if (isDirectory(CORPUS)) return CORPUS;
  console.error(`There is no corpus at ${CORPUS}. Name its folder in SKILL_LAB_CORPUS.`);
  process.exit(3);
}

/** A folder that was named and is missing is a mistake, and no reason to skip. */
export function isCorpusAbsent(): boolean {
  return !NAMED && !isDirectory(CORPUS);
}
