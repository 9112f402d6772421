import { caseNames } from '../../model/case-name.ts';
import type { CaseResult } from '../../model/case-result.ts';
import type { CheckRef, Part, PartResult, Trimming, TrimSettings } from '../../model/trimming.ts';
import type { Strategy, Trials } from '../loop.ts';
import { Elimination } from './elimination.ts';
import { proofLooks, prove } from './proof.ts';

export type Decided = Pick<Trimming, 'verdict' | 'reason' | 'parts' | 'proof'>;

/** A part with the checks that cover it. One that has a `reason` is never tried. */
export type LinkedPart = Part & Pick<PartResult, 'checks' | 'reason'>;

interface TrimSetup<Finding> extends Pick<TrimSettings, 'rounds' | 'minDelta'> {
  parts: LinkedPart[];
  /** The current version on every case, and the means to more such trials. */
  current: CaseResult[];
  more: Trials;
  findingOf(decided: Decided): Finding;
}

/** Far more than splitting takes. It ends a search whose last round keeps finding a fall that no part explains. */
export function mostRounds(parts: number, rounds: number): number {
  return Math.min(rounds, 5 + 3 * parts);
}

/** A proposal is the indexes of the parts to be without. */
export function trimStrategy<Finding>({ parts, current, more, minDelta, rounds, findingOf }: TrimSetup<Finding>) {
  const checks = current.flatMap(({ id, graders }) => graders.map(({ name }) => ({ case: id, check: name })));
  const covered = [...parts.entries()]
    .filter(([, { reason }]) => !reason)
    .sort(([, a], [, b]) => b.tokens - a.tokens)
    .map(([index, part]): [number, CheckRef[]] => [
      index,
      checks.filter((each) => part.checks.some((own) => own.case === each.case && own.check === each.check)),
    ]);
  const names = caseNames(current);
  const search = new Elimination(covered, checks, more, mostRounds(covered.length, rounds));
  const finding = (fields: Omit<Decided, 'parts'>): Finding => {
    const going = new Set(search.isDone ? search.next() : []);
    const results = parts.map((part, index): PartResult => {
      const removed = going.has(index) && fields.verdict === 'shorter';
      // If a case is worse, one of those that went is needed after all, and which is not known.
      const isInDoubt = going.has(index) && fields.reason === 'worse';
      const status = isInDoubt ? 'undecided' : 'untested';
      const verdict = !part.reason && !isInDoubt ? search.verdictOn(index) : undefined;
      const own = new Set([...part.checks, verdict?.evidence].flatMap((check) => check?.case ?? []));
      return { ...part, status, evidence: null, ...verdict, cases: [...own].map((id) => names.get(id) ?? id), removed };
    });
    return findingOf({ ...fields, parts: results });
  };
  const ids = current.map(({ id }) => id);
  let latest = more;
  const strategy: Strategy<number[], never, Finding> = {
    isDerived: true,
    rounds: Infinity,
    isDone(attempts) {
      if (attempts.at(-1)?.rejection) search.refuse();
      return search.isDone || search.next().length === 0;
    },
    async assess(candidate, { length }) {
      latest = (some, runs) => candidate.measure(some, `round ${length}`, runs);
      await search.learn(latest, proofLooks(ids.length, minDelta)[0] ?? 1);
      return { rejection: null, results: [] };
    },
    choose: (attempts) => (search.isDone ? attempts.length - 1 : -1),
    // The last round began the proof. Its trials were made after the version was chosen, and could only reject it.
    async confirm() {
      const proven = await prove(ids, minDelta, { shorter: latest, current: more, begun: search.wholes });
      return { ...proven, finding: finding(proven.finding) };
    },
    withoutWinner: () => ({ finding: finding({ verdict: 'none', reason: 'nothing-to-remove', proof: null }) }),
    unfinished: () => finding({ verdict: null, reason: null, proof: null }),
  };
  return { ...strategy, propose: async () => search.next() };
}
