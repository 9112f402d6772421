// A judge that errs at random, put through the product's own rule for asking again, beside three votes on everything.
import { type Ballot, settle, withMoreVotes } from '../../lib/grade/judge.ts';
import type { Verdict } from '../../lib/model/grader.ts';
import { verdictFor } from '../../lib/score/case-verdict.ts';
import { compareCases, nextTrials } from '../../lib/score/comparison.ts';
import { type StagedDecision, stagedGroups } from '../../lib/score/staging.ts';
import { lookSizes } from '../../lib/stats/looks.ts';
import { MOST_TRIALS } from '../../lib/stats/staging.ts';
import { average } from '../../lib/stats/summary.ts';
import { armOf, caseOf, trialOf } from './cases.ts';
import { type Random, seeded } from './worlds.ts';

const ERRS = 0.1;
const [TRIALS, CASES] = [3, 10];
const said = (passes: boolean): Verdict => ({ result: passes ? 'pass' : 'fail', explanation: '' });

/** One criterion of one trial: the truth, the votes that the judge would give, and how many were asked for. */
interface Check {
  truth: Verdict;
  votes: Verdict[];
  asked: number;
}

/** The verdicts on one criterion, by arm and trial. */
type Rule = (arms: Check[][]) => Verdict[][] | Promise<Verdict[][]>;
const ballotOf = (check: Check): Ballot => ({
  first: check.votes[0] ?? check.truth,
  async again(vote) {
    check.asked = Math.max(check.asked, vote);
    return check.votes[vote - 1] ?? check.truth;
  },
});
const RULES = {
  truth: (arms) => arms.map((checks) => checks.map(({ truth }) => truth)),
  one: (arms) => arms.map((checks) => checks.map((check) => ballotOf(check).first)),
  three: (arms) => arms.map((checks) => checks.map(({ votes }) => settle(votes))),
  ours: (arms) => withMoreVotes(arms.map((checks) => checks.map(ballotOf))),
} satisfies Record<string, Rule>;

/** `rates` has, for each arm, the chance that a trial meets a criterion. */
interface World {
  rates: number[];
  criteria: number;
}

/** A case whose trials can be added to. It gives their scores by arm, and keeps its checks by criterion, arm and trial. */
function drawCase({ rates, criteria }: World, random: Random) {
  const checks = Array.from({ length: criteria }, () => rates.map((): Check[] => []));
  const draw = (rate = 0): Check => {
    const passes = random() < rate;
    return { truth: said(passes), votes: [1, 2, 3].map(() => said(passes !== random() < ERRS)), asked: 1 };
  };
  const scores = async (length: number, rule: Rule): Promise<number[][]> => {
    for (const arms of checks)
      for (const [arm, own] of arms.entries()) while (own.length < length) own.push(draw(rates[arm]));
    const verdicts = await Promise.all(checks.map(rule));
    const scoreOf = (arm: number, at: number) =>
      average(verdicts.map((each) => Number(each[arm]?.[at]?.result === 'pass')));
    return rates.map((_, arm) => Array.from({ length }, (_trial, at) => scoreOf(arm, at)));
  };
  return { checks, scores };
}

/** How often a case gets the verdict that a faultless judge would give the same trials, and our further votes a check. */
export async function rightVerdicts(worldOf: (random: Random) => World, threshold: number, runs: number, seed: number) {
  const random = seeded(seed);
  const shares = { one: 0, three: 0, ours: 0, further: 0 };
  for (let run = 0; run < runs; run++) {
    const { checks, scores } = drawCase(worldOf(random), random);
    const verdictBy = async (rule: Rule) =>
      verdictFor(average((await scores(TRIALS, rule))[0] ?? []), { threshold, allOrNothing: false });
    const right = await verdictBy(RULES.truth);
    for (const name of ['one', 'three', 'ours'] as const)
      if ((await verdictBy(RULES[name])) === right) shares[name] += 1 / runs;
    shares.further += average(checks.flat(2).map(({ asked }) => asked - 1)) / runs;
  }
  return shares;
}

const STAGED: StagedDecision = {
  ...{ min_delta: null, max_runs: null, looks: lookSizes(1, MOST_TRIALS.case).length, thresholds: false },
  staging: { edited: [{ target: 'demo', name: 'greet', has_case: true }], shards: 1 },
};

/** How often two equal arms are called different: with a fixed number of trials, or with trials added in rounds. */
export async function falseVerdicts(
  rate: number,
  criteria: number,
  trials: number | 'staged',
  runs: number,
  seed: number,
): Promise<number> {
  const random = seeded(seed);
  let called = 0;
  for (let run = 0; run < runs; run++) {
    const cases = Array.from({ length: CASES }, (_, index) => {
      const { scores } = drawCase({ rates: [rate, rate], criteria }, random);
      const result = caseOf(`case-${index}`, { with: armOf([]) });
      const bringTo = async (size: number): Promise<void> => {
        const [now = [], old = []] = await scores(size, RULES.ours);
        const arm = (name: string, own: number[]) => armOf(own.map((score, at) => trialOf(name + at, score)));
        result.arms = { with: arm('now', now), old: arm('old', old) };
      };
      return { result, bringTo };
    });
    const results = cases.map(({ result }) => result);
    for (const { bringTo } of cases) await bringTo(trials === 'staged' ? 1 : trials);
    if (trials !== 'staged') {
      called += Number(['better', 'worse'].includes(compareCases(results)?.verdict ?? ''));
      continue;
    }
    for (let next = nextTrials(results, STAGED); next.size > 0; next = nextTrials(results, STAGED))
      for (const { result, bringTo } of cases) if (next.has(result.id)) await bringTo(next.get(result.id) ?? 0);
    called += Number(stagedGroups(results, STAGED).some(({ sign }) => sign !== 0));
  }
  return called / runs;
}

/** Prints the section, and says whether its targets were met. `realRates` may be empty. */
export async function printJudgeSection(realRates: number[], runs: number, seed: number): Promise<boolean> {
  const real = (random: Random): number => realRates[Math.floor(random() * realRates.length)] ?? 1;
  const equal = (rate: number): number[] => [rate, rate];
  const worlds: [title: string, ratesOf: (random: Random) => number[], hasTarget: boolean][] = [
    ['Real rates', (random) => equal(real(random)), true],
    ['Rates spread from 0 to 1', (random) => equal(random()), true],
    ['0.9 in both arms', () => equal(0.9), true],
    ['0.9, and 0.2 in the baseline', () => [0.9, 0.2], true],
    // Here a real failure is often misread as a pass beside other passes, and no disagreement gives it away.
    ['0.7 in both arms', () => equal(0.7), false],
    ['0.7 in one arm alone', () => [0.7], false],
  ];
  const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
  const lines = ['', 'A judge that errs on one vote in ten. Cases with the right verdict, in three trials:', ''];
  lines.push(
    '| Truth | Criteria | Threshold | One vote | Three votes | The default | Further votes a check |',
    `${'| --- '.repeat(7)}|`,
  );
  let isMet = true;
  const mark = (holds: boolean): string => {
    isMet &&= holds;
    return holds ? '' : ' MISSED';
  };
  for (const [title, ratesOf, hasTarget] of worlds.slice(realRates.length > 0 ? 0 : 1)) {
    for (const [criteria, threshold] of [
      [1, 1],
      [5, 1],
      [5, 0.8],
    ] as const) {
      const worldOf = (random: Random): World => ({ rates: ratesOf(random), criteria });
      const { one, three, ours, further } = await rightVerdicts(worldOf, threshold, runs, seed);
      const shown = percent(ours) + mark(!hasTarget || ours >= three - 0.02);
      lines.push(
        `| ${[title, criteria, threshold, percent(one), percent(three), shown, further.toFixed(2)].join(' | ')} |`,
      );
    }
  }
  lines.push('', 'False verdicts between equal arms of ten cases, by default:', '');
  lines.push('| Truth | Criteria | 3 trials | 8 trials | Staged |', `${'| --- '.repeat(5)}|`);
  for (const [rate, criteria] of [
    [0.5, 1],
    [0.5, 5],
    [0.9, 5],
  ] as const) {
    const cells: string[] = [];
    for (const trials of [3, 8, 'staged'] as const) {
      const share = await falseVerdicts(rate, criteria, trials, runs / 4, seed);
      cells.push(percent(share) + mark(share < 0.05));
    }
    lines.push(`| All at ${rate} | ${criteria} | ${cells.join(' | ')} |`);
  }
  console.log(lines.join('\n'));
  return isMet;
}
