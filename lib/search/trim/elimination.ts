// Finds the parts that can go. Each round takes out a group, on top of all that have gone already, so of two parts
// that say the same thing the second is found needed. A check that holds clears its whole group, and one that does not
// splits it. Only a part that is taken out alone is blamed.

import type { CheckRef, PartResult } from '../../model/trimming.ts';
import type { Trials } from '../loop.ts';
import { observe, type Seen, type Sighting } from './observe.ts';

/** Simulation chose it: halving takes more rounds, and each is a chance for a needed part to be cleared by luck. */
const WAYS_TO_SPLIT = 4;
/** One-tailed. To keep a part by mistake costs little. The last round shares its level among all the checks. */
const LEVELS = { part: 0.05, whole: 0.2 };
const FAR_LOWER = 0.4;

type Verdict = Pick<PartResult, 'status'> & Partial<Pick<PartResult, 'reason' | 'evidence'>>;

interface Entry {
  index: number;
  /** The checks that cover it, and those that have yet to be seen without it. */
  checks: CheckRef[];
  open: CheckRef[];
  /** The most parts of a group that may share one of those checks. At 0 it is under suspicion, and is tried alone. */
  room: number;
  /** What speaks for its staying, and for its going. The first prevails. */
  stays?: Verdict;
  goes?: Verdict;
  /** A check that rose without it. Once it has gone, that check is compared with these trials. */
  cure?: [CheckRef, Trials];
}

export class Elimination {
  readonly #entries: Entry[];
  readonly #current: Trials;
  readonly #checks: CheckRef[];
  #roundsLeft: number;
  isDone = false;
  /** The versions that were run on every case for as long as a proof takes. */
  wholes = 0;

  /** `covered` has each part's index and its share of `checks`. Of two that say the same, the first goes. */
  constructor(covered: [number, CheckRef[]][], checks: CheckRef[], current: Trials, rounds: number) {
    this.#entries = covered.map(([index, own]) => ({ index, checks: own, open: own, room: Infinity }));
    this.#checks = checks;
    this.#current = current;
    this.#roundsLeft = rounds;
  }

  /** The parts to be without in the next round. Once it is done, those that can go. */
  next(): number[] {
    return [...this.#gone(), ...this.#group()].map(({ index }) => index);
  }

  verdictOn(index: number): Verdict {
    const { stays, goes, open = [] } = this.#entries.find((each) => each.index === index) ?? {};
    return (
      stays ?? (open.length > 0 ? { status: 'undecided' } : (goes ?? { status: 'untested', reason: 'checks-fail' }))
    );
  }

  /** Runs the round that `next` gave, on that version of the skill. The last round makes `lastRuns` trials of each case. */
  async learn(trials: Trials, lastRuns: number): Promise<void> {
    const [group, cures] = [this.#group(), new Map(this.#gone().flatMap(({ cure }) => (cure ? [cure] : [])))];
    const isSuspect = group[0]?.room === 0;
    const watch = (checks: CheckRef[], runs: number, level?: number): Promise<Seen> =>
      observe(checks, { now: trials, before: (check) => cures.get(check) ?? this.#current, runs, level, isSuspect });
    const [first] = group;
    const open = [...new Set(group.flatMap((each) => each.open))];
    if (!first) {
      const level = Math.min(LEVELS.part, LEVELS.whole / this.#checks.length);
      // Most falls show in the first trial, before any proof could have passed.
      const early = fallenIn(await watch(this.#checks, 1, level));
      if (!early) this.wholes++;
      this.#finish(early ?? fallenIn(await watch(this.#checks, lastRuns, level)));
    } else if (group.length > 1) split(group, await watch(open, 1));
    else if (!isSuspect) this.#judge(first, await watch(open, 1, LEVELS.part), trials);
    else {
      // It is most likely needed, and one case is enough to show that.
      const ofOneCase = open.filter((each) => each.case === open[0]?.case);
      this.#judge(first, await watch(ofOneCase, 2, LEVELS.part), trials);
    }
    this.#roundsLeft--;
  }

  /** The round that `next` gave cannot be run, since the skill would not be valid. */
  refuse(): void {
    const group = this.#group();
    for (const entry of group.length > 0 ? group : this.#gone()) {
      if (group.length === 1) entry.stays = { status: 'untested', reason: 'invalid' };
      entry.room = Math.min(entry.room, group.length) >> 1;
      if (group.length === 0) entry.open = entry.checks;
    }
  }

  #gone(): Entry[] {
    return this.#entries.filter(({ stays, goes, open }) => !stays && goes && open.length === 0);
  }

  #group(): Entry[] {
    const open = this.#entries.filter((each) => this.#roundsLeft > 0 && !each.stays && each.open.length > 0);
    const space = new Map<CheckRef, number>();
    const group: Entry[] = [];
    for (const entry of open.sort((a, b) => a.room - b.room || 0)) {
      if (entry.room === 0) return [entry];
      if (entry.open.some((check) => space.get(check) === 0)) continue;
      for (const check of entry.open) space.set(check, (space.get(check) ?? entry.room) - 1);
      group.push(entry);
    }
    return group;
  }

  #judge(entry: Entry, seen: Seen, trials: Trials): void {
    entry.open = entry.open.filter((check) => !seen.has(check));
    for (const [check, { outcome, evidence }] of seen) {
      if (outcome === 'fell') entry.stays = { status: 'needed', evidence };
      if (outcome === 'unsure') entry.stays ??= { status: 'undecided' };
      if (outcome === 'held') entry.goes ??= { status: 'redundant' };
      if (outcome === 'rose') Object.assign(entry, { goes: { status: 'harmful', evidence }, cure: [check, trials] });
    }
    const [cured] = entry.cure ?? [];
    if (!cured || !this.#gone().includes(entry)) return;
    // With it gone, a check that failed whatever was taken out can judge its other parts.
    for (const other of this.#entries) if (other !== entry && other.checks.includes(cured)) reopen(other, cured);
  }

  /** A link may be missing, or a trial lucky. So at the end every check sees the result, and one that falls covers all that has gone. */
  #finish(fallen?: CheckRef): void {
    this.isDone = !fallen;
    if (!fallen) return;
    // What was blamed in this case may have been innocent, and what was invalid may be so only without the rest.
    const blamed = this.#entries.filter(({ stays }) => stays?.reason || stays?.evidence?.case === fallen.case);
    for (const entry of blamed) Object.assign(entry, { stays: undefined, open: entry.checks });
    for (const entry of [...this.#gone(), ...blamed]) reopen(entry, fallen);
  }
}

/** A check that fell, or that is far lower though chance could still explain it. */
function fallenIn(seen: Seen): CheckRef | undefined {
  const rate = ({ passed, trials }: Sighting['evidence']['with']): number => passed / trials;
  const isLower = ({ outcome, evidence }: Sighting): boolean =>
    outcome === 'fell' || (outcome === 'unsure' && rate(evidence.with) - rate(evidence.without) > FAR_LOWER);
  return [...seen].find(([, each]) => isLower(each))?.[0];
}

function split(group: Entry[], seen: Seen): void {
  const missed = [...seen].flatMap(([check, { outcome }]) => (outcome === 'held' ? [] : [check]));
  const others = new Map(missed.map((check) => [check, group.filter(({ open }) => open.includes(check)).length - 1]));
  for (const entry of group) {
    if (entry.open.some((check) => !others.has(check))) entry.goes ??= { status: 'redundant' };
    entry.open = entry.open.filter((check) => others.has(check));
    entry.room = Math.min(...entry.open.map((check) => Math.ceil((others.get(check) ?? 0) / WAYS_TO_SPLIT)));
  }
}

function reopen(entry: Entry, check: CheckRef): void {
  Object.assign(entry, { open: [...new Set([...entry.open, check])], room: Infinity });
}
