import type { Case } from '../model/case.ts';
import { refuse } from '../model/problem.ts';
import { groupBy } from '../stats/summary.ts';
import { hashOf } from '../system/hash.ts';
import { plural } from '../system/text.ts';

export type Split = NonNullable<Case['split']>;

/** A probe as it bears on the skill being tuned, which must fire on a `positive` and on no other. */
export interface TuneProbe {
  id: string;
  prompt: string;
  role: 'positive' | 'negative' | 'sibling';
  /** Twins share one, and so a split. */
  unit: string;
  split: Split;
}

export type Unsplit = Omit<TuneProbe, 'split'> & { split: Split | null };

const SPLITS: Split[] = ['train', 'validation', 'held-out'];
/** Half are held out, since only they can confirm a gain. */
const DEAL: Split[] = [
  'train',
  'validation',
  'held-out',
  'held-out',
  'train',
  'held-out',
  'validation',
  'held-out',
  'train',
  'held-out',
];
const FEWEST_POSITIVES = 4;
/** With fewer, even a clean sweep would come by chance more than once in forty. */
const FEWEST_TO_CONFIRM = 6;
/** Ten of them are held out, which leaves room for some that pass already. */
export const ENOUGH_PROBES = 20;

/** Keeps each split that the author gave, and deals out the rest by a hash, for each role apart. */
export function splitProbes(probes: Unsplit[], skill: string): TuneProbe[] {
  const units = groupBy(probes, ({ unit }) => unit)
    .map((twins) => ({
      twins,
      order: hashOf(twins[0].unit),
      // A request that the search has seen in any language cannot be held out.
      split: SPLITS.find((split) => twins.some((twin) => twin.split === split)),
    }))
    .sort((a, b) => (a.order < b.order ? -1 : 1));
  const dealt = groupBy(units, ({ twins }) => twins[0].role).flatMap((ofRole) => {
    const loose = ofRole.filter(({ split }) => !split);
    for (const [index, unit] of loose.entries()) unit.split = DEAL[index % DEAL.length];
    // skill-creator's sets come as training and validation only.
    if (!ofRole.some(({ split }) => split === 'held-out')) {
      const validation = ofRole.filter(({ split }) => split === 'validation');
      for (const unit of validation.slice(Math.ceil(validation.length / 2))) unit.split = 'held-out';
    }
    return ofRole.flatMap(({ twins, split = 'train' }) => twins.map((twin) => ({ ...twin, split })));
  });
  checkEnough(dealt, skill);
  return dealt;
}

export function countUnits(probes: TuneProbe[]): number {
  return new Set(probes.map(({ unit }) => unit)).size;
}

/** What keeps the held-out probes among these from confirming a gain. */
export function heldOutLimits(probes: TuneProbe[]): string[] {
  const heldOut = probes.filter(({ split }) => split === 'held-out');
  const positives = countUnits(heldOut.filter(({ role }) => role === 'positive'));
  return [
    positives < FEWEST_TO_CONFIRM &&
      `Only ${plural(positives, 'held-out probe')} should trigger the skill. Confirming a gain takes at least ${FEWEST_TO_CONFIRM} that improve, so add more.`,
    positives === countUnits(heldOut) && 'No held-out probe checks for false matches. Add near misses.',
  ].filter((note) => note !== false);
}

function checkEnough(probes: TuneProbe[], skill: string): void {
  const positives = probes.filter(({ role }) => role === 'positive');
  const count = countUnits(positives);
  if (count < FEWEST_POSITIVES) {
    refuse(
      'TOO_FEW_PROBES',
      null,
      `${skill} has ${plural(count, 'probe')} that should trigger it (twins count once): too few to split into training, validation and held-out.`,
      `Add at least ${FEWEST_POSITIVES - count} more to evals/routing.json or evals/trigger-evals.json. About ${ENOUGH_PROBES}, with as many near misses, can confirm a gain.`,
    );
  }
  const empty = SPLITS.find((split) => !positives.some((probe) => probe.split === split));
  if (empty) {
    const fix = `Give some "split": "${empty}", or remove the splits to have them dealt out.`;
    refuse('TOO_FEW_PROBES', null, `No probe that should trigger ${skill} is in the ${empty} split.`, fix);
  }
  if (!probes.some(({ role, split }) => role !== 'positive' && split !== 'held-out')) {
    refuse(
      'TOO_FEW_PROBES',
      null,
      `No training or validation probe says when ${skill} must stay quiet, so a description that claims everything would win.`,
      'Add near misses, with "should_trigger": false or "skill": null.',
    );
  }
}
