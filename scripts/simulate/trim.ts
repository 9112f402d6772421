// Puts made-up skills, whose needed parts are known, through the product's own search and proof.

import type { CaseResult, TrialResult } from '../../lib/model/case-result.ts';
import { type Candidate, searchLoop } from '../../lib/search/loop.ts';
import { type Decided, type LinkedPart, trimStrategy } from '../../lib/search/trim/strategy.ts';
import { average } from '../../lib/stats/summary.ts';
import { armOf, caseOf, trialOf } from './cases.ts';
import type { Random } from './worlds.ts';

export interface MadeUpPart {
  /** A `twin` is needed once every other twin with its `acts` has gone. */
  truth: 'needed' | 'redundant' | 'harmful' | 'untested' | 'twin';
  /** The cases to which it is linked, and those on which it acts if they are others. */
  cases: number[];
  acts?: number[];
}

export interface MadeUpSkill {
  parts: MadeUpPart[];
  cases: number;
  /** How often a check passes: as a rule, without a needed part, and whenever anything has gone that no check singles out. */
  rate: number;
  broken: number;
  shortened?: number;
  /** Of each case. A part bears on one of them. */
  checks?: number;
  /** The share of the trials that are lost. */
  lost?: number;
}

const RUNS = 3;

/** The true pass rate of one check without these parts. */
export function rateOf(skill: MadeUpSkill, removed: number[], testCase: number, check: number): number {
  const acting = [...skill.parts.entries()].filter(
    ([index, { cases, acts = cases }]) => acts.includes(testCase) && index % (skill.checks ?? 1) === check,
  );
  const goneOf = (truth: MadeUpPart['truth']): boolean[] =>
    acting.filter(([, part]) => part.truth === truth).map(([index]) => removed.includes(index));
  const twins = goneOf('twin');
  const isBroken = goneOf('needed').includes(true) || goneOf('harmful').includes(false);
  if (isBroken || (twins.length > 0 && !twins.includes(false))) return skill.broken;
  return removed.length > 0 ? (skill.shortened ?? skill.rate) : skill.rate;
}

export async function trimOnce(skill: MadeUpSkill, random: Random): Promise<Decided & { trials: number }> {
  let trials = 0;
  const names = Array.from({ length: skill.checks ?? 1 }, (_, check) => String(check));
  const graders = names.map((name) => ({ name, type: 'regex', text: name, weight: 1, hard: false }));
  const made = new Map<string, TrialResult[]>();
  const arm = (version: string, removed: number[], id: string, runs: number) => {
    const own = made.get(`${version} ${id}`) ?? [];
    made.set(`${version} ${id}`, own);
    while (own.length < runs) {
      const verdicts = names.map((grader) => {
        const credit = Number(random() < rateOf(skill, removed, Number(id), Number(grader)));
        return { grader, credit, result: credit ? ('pass' as const) : ('fail' as const), explanation: '' };
      });
      const score = random() < (skill.lost ?? 0) ? null : average(verdicts.map(({ credit }) => credit));
      own.push(trialOf(String(trials++), score, { verdicts: score === null ? [] : verdicts }));
    }
    return armOf([...own]);
  };
  const more = async (ids: string[], runs: number): Promise<CaseResult[]> =>
    ids.map((id) => caseOf(id, { with: arm('current', [], id, runs) }, { graders }));
  const prepare = (removed: number[]): Candidate => ({
    id: String(removed),
    measure: async (ids, purpose = '', runs = RUNS) =>
      ids.map((id) => caseOf(id, { with: arm(purpose, removed, id, runs) }, { graders })),
    compare: () => Promise.reject(new Error('trim has a proof of its own.')),
  });
  const parts = skill.parts.map(({ cases }, index): LinkedPart => {
    const checks = cases.map((id) => ({ case: String(id), check: String(index % names.length) }));
    const reason = checks.length > 0 ? null : 'no-check';
    return { text: '', file: '', line: index, start: 0, end: 0, tokens: random(), checks, reason };
  });
  const ids = Array.from({ length: skill.cases }, (_, id) => String(id));
  const steps = trimStrategy({
    parts,
    current: await more(ids, RUNS),
    more,
    minDelta: -0.15,
    rounds: Infinity,
    findingOf: (each) => each,
  });
  const { finding } = await searchLoop(steps, { propose: steps.propose, prepare });
  return { ...finding, trials };
}
