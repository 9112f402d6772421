// Checks Skill Lab against other people's real suites, which are not part of this repository.
// Usage: npm run corpus [-- word…]   The corpus is sought in $SKILL_LAB_CORPUS, else in ../shared/corpus.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listFolder, removeTree } from '../../lib/system/files.ts';
import { realPath } from '../../lib/system/paths.ts';
import { ROOT } from '../harness.ts';
import { corpusFolder, isCorpusAbsent } from './location.ts';

/** A check throws if it fails, and otherwise says what it measured. `folder` is its own, and is removed afterwards. */
export type CorpusCheck = (corpus: string, folder: string) => Promise<string>;

if (isCorpusAbsent()) {
  console.log(
    'corpus: skipped every check, since no corpus is beside this clone. Name its folder in SKILL_LAB_CORPUS.',
  );
  process.exit(0);
}
const corpus = corpusFolder();

const words = process.argv.slice(2);
const names = listFolder(join(ROOT, 'scripts', 'corpus'))
  .map(({ name }) => name)
  .filter((name) => name.endsWith('.check.ts') && (words.length === 0 || words.some((word) => name.includes(word))));
let failed = 0;
for (const name of names) {
  const folder = realPath(mkdtempSync(join(tmpdir(), 'lab-corpus-')));
  try {
    const { check }: { check: CorpusCheck } = await import(`./${name}`);
    const began = Date.now();
    const measured = await check(corpus, folder);
    console.log(`ok    ${name} (${Math.round((Date.now() - began) / 1000)} s): ${measured}`);
  } catch (error) {
    failed++;
    console.log(`FAIL  ${name}:`, error);
  } finally {
    removeTree(folder);
  }
}
console.log(`corpus: ${names.length - failed} passed, ${failed} failed`);
process.exit(failed > 0 || names.length === 0 ? 1 : 0);
