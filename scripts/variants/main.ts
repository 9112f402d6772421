// Checks the label of each variant in tests/variants against the pinned Claude Code, and counts what `validate` finds.
// Usage: npm run variants [-- word…]   A word chooses the variants whose set or id holds it, and shows what was seen.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { removeTree } from '../../lib/system/files.ts';
import { realPath } from '../../lib/system/paths.ts';
import { excerpt } from '../../lib/system/text.ts';
import { validate } from '../../lib/validate/validate.ts';
import { observe } from './observe.ts';
import { readVariants, SETS, type Variant, writeVariant } from './variants.ts';

interface Outcome {
  works: boolean;
  isMislabelled: boolean;
  isCalledBroken: boolean;
  isNamed: boolean;
}

const words = process.argv.slice(2);

async function check(variant: Variant): Promise<Outcome> {
  const folder = realPath(mkdtempSync(join(tmpdir(), 'lab-variant-')));
  try {
    const { findings } = await validate([writeVariant(variant, join(folder, 'kit'))]);
    const { works, said } = await observe(variant, folder);
    const isMislabelled = works !== (variant.verdict === 'works');
    if (isMislabelled || words.length > 0) {
      const found = findings.map(({ code, impact }) => `${code} (${impact})`).join(', ') || 'no finding';
      console.log(`${isMislabelled ? 'WRONG LABEL ' : ''}${variant.id} ${works ? 'works' : 'is broken'}: ${found}`);
      console.log(`    ${excerpt(said, 400)}`);
    }
    const causes = [...variant.errors, ...variant.warnings];
    const isCalledBroken = findings.some(({ impact }) => impact === 'broken');
    return { works, isMislabelled, isCalledBroken, isNamed: findings.some(({ code }) => causes.includes(code)) };
  } finally {
    removeTree(folder);
  }
}

const limit = pLimit(2);
const all: Outcome[] = [];
for (const set of SETS) {
  const chosen = readVariants(set).filter(
    ({ id }) => words.length === 0 || words.some((word) => `${set}/${id}`.includes(word)),
  );
  if (chosen.length === 0) continue;
  const outcomes = await limit.map(chosen, check);
  all.push(...outcomes);
  const [working, broken] = [outcomes.filter(({ works }) => works), outcomes.filter(({ works }) => !works)];
  const count = (list: Outcome[], key: keyof Outcome): number => list.filter((each) => each[key]).length;
  console.log(
    `${set}: ${count(broken, 'isNamed')} of ${broken.length} broken variants get a finding for their cause, ` +
      `${count(broken, 'isCalledBroken')} of them an error; ${count(working, 'isCalledBroken')} of ${working.length} that work are called broken; ` +
      `${count(outcomes, 'isMislabelled')} labels are wrong`,
  );
}
const isWrong = ({ works, isMislabelled, isCalledBroken }: Outcome): boolean =>
  isMislabelled || (works && isCalledBroken);
process.exit(all.length === 0 || all.some(isWrong) ? 1 : 0);
