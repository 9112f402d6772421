// Staged trials: every case gets a few, and more go only where the answer leans. Each case, each skill and the whole
// is a group, which is tested on the rounds that all of its cases have had, since only losers are given more.

import { permutationTest, type Stratum } from './permutation.ts';
import { average, groupBy, reaches, variance } from './summary.ts';

/** The trials in each arm after which a lean is followed no further. */
export const MOST_TRIALS = { group: 6, case: 12 };
/** One-tailed. They are met at any round, and simulation shows that all of them together err under 5% of the time. */
export const LEVELS = { main: 0.006, watched: 0.008 };
/** The main level where the trials were fixed beforehand, and so are tested once. */
const ONE_LOOK_LEVEL = 0.02;
/** A group leans while z is at least this much times the root of its trials. */
const LEAN = 0.7;
const LEAST_CASE_GAP = 0.3;
/** A lean that cannot be followed is a suspicion if it rests on fewer trials than this, or has so small a p. */
const SUSPICION = { trials: 3, p: 0.05 };
/** No proof has a smaller z, so most groups need no exact test. */
const LEAST_PROOF_Z = 2;

type Arms = Pick<Stratum, 'treated' | 'control'>;
export type Sign = 1 | 0 | -1;

/** A case that the edit reaches: its scores in the order of its trials, with the unknown ones at each extreme. */
export interface Sample {
  skill: string;
  worst: Arms;
  /** The very same object where no trial is unknown. */
  best: Arms;
  /** Its last trials are still running, and stand here as unknown. */
  isPending?: boolean;
}

export interface Rules {
  /** Whether the whole is the question that the run asks, and so is tested both ways and at a level of its own. */
  isMain: boolean;
  /** Into how many parts the error rate is divided, of which these samples get one. */
  shares: number;
  isOneLook?: boolean;
}

/** The old mean less the new, and its size against what chance gives. */
interface Test {
  gap: number;
  z: number;
  /** The same, but as small as it can be once the running trials have added to the spread. */
  sureZ: number;
  strata: Stratum[];
}

export interface Group<S extends Sample = Sample> extends Record<'worst' | 'best', Test> {
  members: S[];
  /** Whether it is the main whole. */
  isAsked: boolean;
  /** The trials of each case on which it is tested, in the arm that has fewer. */
  trials: number;
  /** What would be proven if its unknown trials had gone badly, or well. */
  mayBeWorse: boolean;
  mayBeBetter: boolean;
  /** What is proven, however they went. */
  sign: Sign;
  /** It is proven, or shares a case with a group that is proven worse. */
  isDecided: boolean;
}

function testOf(samples: Sample[], extreme: 'worst' | 'best'): Test {
  const arms = samples.map((each) => each[extreme]);
  const now = Math.min(...arms.map(({ treated }) => treated.length));
  const before = Math.min(...arms.map(({ control }) => control.length));
  const strata = arms.map(({ treated, control }) => ({
    treated: treated.slice(0, now),
    control: control.slice(0, before),
    weight: 1,
  }));
  const widest = (now + before) / (now + before - 1) / 4;
  let [gap, spread, most] = [0, 0, 0];
  for (const [index, { treated, control }] of strata.entries()) {
    const own = variance(treated.concat(control));
    gap += average(control) - average(treated);
    spread += own;
    most += samples[index]?.isPending ? widest : own;
  }
  const [z = 0, sureZ = 0] = [spread, most].map((each) =>
    each > 1e-12 ? gap / Math.sqrt(each / now + each / before) : 0,
  );
  return { gap: gap / arms.length, z, sureZ, strata };
}

function proves({ z, strata }: Test, way: Sign, level: number): boolean {
  return -way * z >= LEAST_PROOF_Z && reaches(level, permutationTest(strata)[way < 0 ? 'below' : 'above']);
}

function varies({ best: { treated, control }, isPending }: Sample): boolean {
  return !isPending && variance(treated.concat(control)) > 1e-12;
}

function groupOf<S extends Sample>(members: S[], isAsked: boolean, level: number): Group<S> {
  const best = testOf(members, 'best');
  const isKnown = members.every((each) => each.worst === each.best);
  const worst = isKnown ? best : testOf(members, 'worst');
  const [mayBeWorse, mayBeBetter] = [proves(worst, -1, level), isAsked && proves(best, 1, level)];
  const isWorse = mayBeWorse && (isKnown || proves(best, -1, level));
  const sign = isWorse ? -1 : mayBeBetter && (isKnown || proves(worst, 1, level)) ? 1 : 0;
  const trials = Math.min(...members.map((each) => Math.min(each.best.treated.length, each.best.control.length)));
  return { members, isAsked, trials, best, worst, mayBeWorse, mayBeBetter, sign, isDecided: sign !== 0 };
}

/** Tests the whole, each skill and each case. A set of cases that is two of these counts once. */
export function groupsOf<S extends Sample>(samples: S[], { isMain, shares, isOneLook }: Rules): Group<S>[] {
  const mainLevel = isOneLook ? ONE_LOOK_LEVEL : LEVELS.main;
  const skills = groupBy(samples, ({ skill }) => skill).filter(({ length }) => length > 1 && length < samples.length);
  // A case whose trials are all alike cannot raise a false alarm, so it takes none of the error rate.
  const watchedLevel = LEVELS.watched / Math.max(2, samples.filter(varies).length);
  const groups = [...(samples.length > 1 ? [samples] : []), ...skills, ...samples.map((each) => [each])].map(
    (members) => {
      const isAsked = isMain && members.length === samples.length;
      return groupOf(members, isAsked, (isAsked ? mainLevel : watchedLevel) / shares);
    },
  );
  // A trial that is still running may yet complete a proof.
  const lost = groups.filter(({ members, sign, mayBeWorse }) => sign < 0 || (mayBeWorse && members.some(isRunning)));
  const explained = new Set(lost.flatMap(({ members }) => members));
  for (const group of groups) group.isDecided ||= group.members.some((each) => explained.has(each));
  return groups;
}

function isRunning({ isPending = false }: Sample): boolean {
  return isPending;
}

/** Whether a gap is worth another round. */
function leans({ members, isAsked, trials }: Group, { sureZ, gap }: Pick<Test, 'sureZ' | 'gap'>): boolean {
  if (!reaches(sureZ, LEAN * Math.sqrt(trials))) return false;
  if ((isAsked || members.length > 1) && trials < MOST_TRIALS.group) return true;
  return members.length === 1 && trials < MOST_TRIALS.case && reaches(gap, LEAST_CASE_GAP);
}

/** Only a lean that stands at both extremes is paid for. The cure for the others is to settle the unknown trials. */
function isOpen(group: Group): boolean {
  const { isDecided, isAsked, best, worst } = group;
  return !isDecided && (leans(group, best) || (isAsked && leans(group, { sureZ: -worst.sureZ, gap: 0 })));
}

function isSuspect(group: Group, test: Test): boolean {
  if (!leans(group, test)) return false;
  return group.trials < SUSPICION.trials || reaches(SUSPICION.p, permutationTest(test.strata).below);
}

/** For a group that gets no more trials: whether a loss is suspected, or would be if its unknown trials had gone badly. */
export function doubtOf(group: Group): 'suspected' | 'unknown' | null {
  const { isDecided, best, worst, mayBeWorse } = group;
  if (isDecided) return null;
  if (isSuspect(group, best)) return 'suspected';
  return worst !== best && (mayBeWorse || isSuspect(group, worst)) ? 'unknown' : null;
}

/**
 * The trials that cases should have in each arm after the next round. With some samples pending, it gives those that
 * the round will want however they turn out.
 */
export function nextRound<S extends Sample>(groups: Group<S>[], maxTrials: number): Map<S, number> {
  const open = groups.filter((group) => isOpen(group) && group.trials < maxTrials);
  const alone = new Set(open.flatMap(({ members }) => (members.length === 1 ? members : [])));
  const wanted = new Map<S, number>();
  for (const { members, trials, mayBeBetter } of open) {
    // Where one case may be all of a group's lean, it is cheaper to follow that case first.
    const leaning = members.filter((each) => alone.has(each)).length;
    if (members.some(isRunning) ? leaning < 2 || mayBeBetter : members.length > 1 && leaning === 1) continue;
    for (const each of members) if (!each.isPending) wanted.set(each, Math.max(wanted.get(each) ?? 0, trials + 1));
  }
  return wanted;
}
