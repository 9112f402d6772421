import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failure } from '../../lib/model/trial.ts';
import { falseVerdicts, rightVerdicts } from '../../scripts/simulate/judge.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { verdicts } from '../support/model.ts';
import { demoPlugin, rubric } from '../support/project.ts';

/** `votes[n]` are the judge's votes in turn on the second criterion of trial n, as letters. It has no more to give. */
function judged(...votes) {
  const left = votes.map((each) => [...each]);
  const lab = fakeLab(demoPlugin({ 'evals/a/test.md': rubric('Greet Ann', ['PASS: Greets', 'PASS: Is warm']) }), {
    trial: () => `Ahoy there, number ${lab.trials.length - 1}.`,
    judge(seen) {
      lab.asked.push(seen.criteria.map(({ id }) => id).join());
      const vote = left[/number (\d)/.exec(seen.evidence)[1]].shift();
      if (vote === '!') return { failure: failure('api', 'An outage.') };
      return verdicts(seen, (text) => (text === 'Greets' ? 'PASS' : { p: 'PASS', f: 'FAIL' }[vote]));
    },
    asked: [],
  });
  const run = async (options) => {
    const { card, paid } = await lab.evaluate({ runs: votes.length, concurrency: 1, ...options });
    const { trials } = card.cases[0].arms.with;
    const said = trials.map(
      ({ verdicts: [, each] }) =>
        `${each?.result[0]}:${each?.votes?.length > 1 ? each.votes.map(([at]) => at).join('') : ''}`,
    );
    return { card, trials, said: said.join(' '), calls: paid[1] };
  };
  return { lab, run };
}

test('trials that agree get one vote each', async () => {
  const { said, calls } = await judged('f', 'f', 'f').run();
  assert.deepEqual([said, calls], ['f: f: f:', 3]);
});

test('a lone slip of the judge is put right by asking that criterion by itself, and a second run is free and the same', async () => {
  const { lab, run } = judged('p', 'fpp', 'p');
  const first = await run();
  assert.deepEqual([first.said, first.card.cases[0].verdict], ['p: p:fpp p:', 'PASS']);
  assert.deepEqual(lab.asked.slice(3), ['c2', 'c2']);
  assert.deepEqual(
    first.trials.map(({ judge_cost_usd }) => judge_cost_usd),
    [0.001, 0.003, 0.001],
  );
  const second = await run();
  assert.deepEqual([second.said, second.calls], [first.said, 0]);
});

test('where the lone verdict stands, the majority is checked too', async () => {
  const { said } = await judged('pp', 'ff', 'pff').run();
  assert.equal(said, 'p:pp f:ff f:pff');
});

test('a split that stands has the other arm checked too, but arms that only differ from each other do not', async () => {
  const both = { runs: 3, ablation: 'with-without' };
  // The arms take turns, so every second trial is the baseline's.
  assert.equal((await judged('p', 'f', 'p', 'f', 'p', 'f').run(both)).calls, 6);
  const { said } = await judged('pp', 'ff', 'pff', 'pp', 'pp', 'ff').run(both);
  assert.equal(said, 'p:pp f:pff p:pp');
});

test('trials added in rounds get the verdicts that they would get at once, and no vote is paid for twice', async () => {
  const votes = ['pp', 'fpp', 'pp', 'ff'];
  const [atOnce, inRounds] = [judged(...votes), judged(...votes)];
  for (const runs of [1, 2, 3]) await inRounds.run({ runs });
  assert.equal((await inRounds.run()).said, (await atOnce.run()).said);
  assert.deepEqual([inRounds.lab.asked.length, atOnce.lab.asked.length], [9, 9]);
});

test('a further vote that fails leaves the trial unknown, and the next run asks for only that one', async () => {
  const { run } = judged('p', 'fp!p', 'p');
  const first = await run();
  assert.deepEqual([first.said, first.card.cases[0].verdict], ['p: e: p:', null]);
  const second = await run();
  assert.deepEqual([second.said, second.calls], ['p: p:fpp p:', 1]);
});

test('a limit that leaves no room for a further vote gives no verdict, and names one that would', async () => {
  const { run } = judged('p', 'f!pp', 'p');
  await run();
  const { card, calls } = await run({ maxCostUsd: 0.000001 });
  assert.deepEqual([card.stop_reason, card.cases[0].verdict, calls], ['budget_exhausted', null, 0]);
  assert.ok(card.stop.needed_usd > 0);
});

test('with --votes 3 every verdict has had its majority, and nothing is asked again', async () => {
  const { said, calls } = await judged('pp', 'ff', 'pp').run({ votes: 3 });
  assert.deepEqual([said, calls], ['p:pp f:ff p:pp', 6]);
});

test('with a judge that errs, the rule is as good as three votes, and does not set equal arms apart', async () => {
  const { one, three, ours } = await rightVerdicts(() => ({ rates: [0.9, 0.9], criteria: 5 }), 0.8, 1500, 1);
  assert.ok(ours >= three - 0.02 && one < three - 0.1, `${one}, ${three}, ${ours}`);
  assert.ok((await falseVerdicts(0.5, 5, 3, 100, 1)) < 0.08);
});
