import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { exitCodeOf } from '../../lib/cli/exit-code.ts';
import { failure } from '../../lib/model/trial.ts';
import { answerOf } from '../../lib/report/answer.ts';
import { renderJunit } from '../../lib/report/junit.ts';
import { renderMarkdown } from '../../lib/report/markdown.ts';
import { sensitivitySentence } from '../../lib/report/plan.ts';
import { mergeShards } from '../../lib/runs/merge.ts';
import { compareRuns } from '../../lib/score/compare-runs.ts';
import { Store } from '../../lib/store/store.ts';
import { seeded } from '../../scripts/simulate/worlds.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { demoPlugin, skillFile, under, write } from '../support/project.ts';

const suite = (skill, count) => ({
  [`skills/${skill}/SKILL.md`]: skillFile(skill),
  [`skills/${skill}/evals/evals.json`]: {
    skill_name: skill,
    evals: Array.from({ length: count }, (_, n) => ({ id: n, prompt: `${skill} ${n}`, assertions: ['It says Ahoy'] })),
  },
});
const edit = (skill, fields = { body: 'Mumble.' }) => ({ [`now/skills/${skill}/SKILL.md`]: skillFile(skill, fields) });

/** Two versions of a plugin. `passes(prompt, isNew, n)` says whether the nth trial that is paid for in that arm passes. */
function versions(files, passes, edits = edit('greet')) {
  const plugin = demoPlugin(files);
  const lab = fakeLab({ ...under('now', plugin), ...under('old', plugin) });
  const made = new Map();
  lab.edit = () => write(lab.cwd, edits);
  lab.trial = async ({ arm }) => {
    const isNew = lab.isEdited && arm.name === 'with';
    const key = `${arm.prompt} ${isNew}`;
    const n = made.get(key) ?? 0;
    made.set(key, n + 1);
    const passed = await passes(arm.prompt, isNew, n);
    return passed?.failure ? passed : { skill: arm.prompt.split(' ')[0], say: passed ? 'Ahoy there.' : 'Hm.' };
  };
  lab.judge = (judged) => ({
    json: {
      criteria: judged.criteria.map(({ id }) =>
        judged.evidence.includes('Ahoy there')
          ? { id, explanation: 'It does.', basis: 'quote', quotes: ['Ahoy there.'], result: 'PASS' }
          : { id, explanation: 'It does not.', basis: 'absence', quotes: [], result: 'FAIL' },
      ),
      notes: '',
    },
  });
  const paths = [join(lab.cwd, 'now')];
  lab.plain = (given) => lab.evaluate({ paths, ablation: 'none', ...given });
  lab.apply = () => {
    lab.isEdited = true;
    lab.edit();
    return lab;
  };
  lab.against = (given, ...rest) => lab.apply().evaluate({ paths, against: join(lab.cwd, 'old'), ...given }, ...rest);
  return lab;
}

const counts = ({ cases }) => cases.map(({ arms }) => `${arms.with.trials.length}/${arms.old.trials.length}`).join(' ');
const scores = ({ cases }) =>
  cases.map(({ arms }) => [arms.with, arms.old].map(({ trials }) => trials.map(({ score }) => score)));
const names = (card, ids) => ids.map((id) => card.cases.find((each) => each.id === id).arms.with.prompt);
const heading = (card) => renderMarkdown(card).split('\n')[0];
const breaks = (broken) => (prompt, isNew) => !(isNew && prompt === broken);

test('one case of five that collapses gets more trials, and fails the run; the stored baseline is topped up', async () => {
  const lab = versions({ ...suite('greet', 5), ...suite('wave', 2) }, breaks('greet 3'));
  const before = await lab.plain({ runs: 3 });
  const { card, code, paid } = await lab.against();
  assert.deepEqual([code, names(card, card.comparison.worse), card.comparison.gate], [2, ['greet 3'], 'failed']);
  assert.equal(counts(card), '1/3 1/3 1/3 5/5 1/3 3/3 3/3');
  assert.equal(paid[0], 5 + 4 + 2);
  const { opening, skills, next } = answerOf(card);
  assert.deepEqual(opening, [
    'Worse: the edit broke 1 case. No loss found in 4 other cases. The edit does not reach 2 other cases.',
  ]);
  assert.deepEqual(
    skills.map(({ result }) => result),
    ['Worse', 'Unchanged'],
  );
  assert.match(next.text, /See why greet 3 broke/);
  assert.match(heading(card), /worse$/);
  assert.equal(renderJunit(card).match(/<failure message="Worse: 0% now, 100% before\."/g).length, 1);
  assert.match(sensitivitySentence(lab.plans.at(-1)), /likely 8 \(\$0\.\d\d\) or fewer, and at most 154 \(\$\d/);

  const again = await lab.against();
  assert.deepEqual([again.paid, again.card.comparison], [[0, 0], card.comparison]);
  // The earlier run has three trials of the case, and this one has five.
  const { comparison } = compareRuns(before.card, card, null);
  assert.deepEqual([comparison.gate, comparison.losses.map(({ state }) => state)], ['undecided', ['suspected']]);
  lab.isEdited = false;
  const deep = await lab.plain({ paths: [join(lab.cwd, 'old')], runs: 5 });
  assert.deepEqual(compareRuns(deep.card, card, null).comparison.worse, card.comparison.worse);
});

test('a harmless edit costs one trial an arm, and says how much could have been missed', async () => {
  const lab = versions({ ...suite('greet', 10), ...suite('wave', 2) }, () => true);
  const { card, code, paid } = await lab.against();
  assert.deepEqual([code, paid[0], card.comparison.verdict], [0, 10 * 2 + 2, 'inconclusive']);
  assert.match(
    answerOf(card).headline.text,
    /^No loss found in 10 cases, but a mean loss of up to \d\d points could have been missed\.$/,
  );
  assert.equal(counts((await lab.against({ runs: 2 })).card), Array(12).fill('2/2').join(' '));

  const gated = await lab.against({ minDelta: -0.1 });
  assert.deepEqual([gated.code, gated.card.comparison.min_delta], [0, 'met']);
  assert.match(counts(gated.card), /^(4\/4 ){10}2\/2 2\/2$/);
});

test('a count in the project file does not turn staging off, and a threshold keeps the full count', async () => {
  const lab = versions(suite('greet', 2), () => true);
  const projectFile = { path: 'skill-lab.yaml', used: ['runs'], overridden: [] };
  assert.equal(counts((await lab.against({ runs: 4, projectFile })).card), '1/1 1/1');
  assert.equal(counts((await lab.against({ runs: 4, projectFile, threshold: 0.8 })).card), '4/4 4/4');
});

test('a case with a hard check keeps its full count', async () => {
  const file = (hard) => ({
    schema_version: '1.1',
    name: `hard-${hard}`,
    runs: 3,
    execution: { prompt: `greet ${hard}` },
    graders: [{ name: 'a', type: 'regex', pattern: 'Ahoy' }],
    skill_lab: { graders: [{ name: 'g', type: 'regex', pattern: 'there', hard }] },
  });
  const lab = versions({ 'evals/a/case.yaml': file(true), 'evals/b/case.yaml': file(false) }, () => true);
  assert.equal(counts((await lab.against()).card), '3/3 1/1');
});

test('a skill with one case fails when destroyed, and is only suspected at --max-runs or the cost limit', async () => {
  const lab = versions(suite('greet', 1), breaks('greet 0'));
  const short = await lab.against({ maxRuns: 3 });
  assert.deepEqual([short.code, counts(short.card), short.card.comparison.worse], [1, '3/3', []]);
  assert.match(heading(short.card), /loss suspected$/);
  assert.match(answerOf(short.card).headline.text, /^A loss is suspected in 1 case/);
  assert.doesNotMatch(answerOf(short.card).next.command, /--max-runs/);

  const poor = await lab.against({ maxCostUsd: 0.025 });
  assert.deepEqual([poor.code, poor.card.stop_reason], [3, 'budget_exhausted']);
  assert.match(heading(poor.card), /loss suspected$/);

  const { code, card } = await lab.against();
  assert.deepEqual([code, card.comparison.verdict, counts(card), lab.trials.length], [2, 'worse', '5/5', 10]);
  assert.ok(card.comparison.interval[1] < 0);
});

test('a case that goes from 75% to 0% is worse, though it passes in neither version', async () => {
  const lab = versions(suite('greet', 3), (prompt, isNew, n) => prompt !== 'greet 1' || (!isNew && n % 4 !== 1));
  const { code, card } = await lab.against();
  assert.deepEqual([code, names(card, card.comparison.worse), card.comparison.broke], [2, ['greet 1'], []]);
});

test('a probe that a shorter description loses is worse', async () => {
  const probes = ['greet a', 'greet b'].map((query) => ({ query, should_trigger: true }));
  const lab = versions(
    { ...suite('greet', 1), 'skills/greet/evals/triggers.json': probes },
    () => true,
    edit('greet', { description: 'Hi.' }),
  );
  const usual = lab.trial;
  lab.trial = (request) =>
    request.arm.name === 'with' && request.arm.prompt === 'greet b' ? 'No skill.' : usual(request);
  const { code, card } = await lab.against();
  assert.deepEqual([code, names(card, card.comparison.worse)], [2, ['greet b']]);
  assert.match(renderJunit(card), /<failure message="Worse/);
});

test('an edited skill with no case is named first, and fails --min-delta', async () => {
  const lab = versions({ ...suite('greet', 2), 'skills/wave/SKILL.md': skillFile('wave') }, () => true, edit('wave'));
  const { code, card } = await lab.against();
  assert.deepEqual([code, card.comparison.untested_edits], [0, [{ target: 'demo', name: 'wave' }]]);
  assert.deepEqual(answerOf(card).headline, {
    text: 'Not tested: wave was edited, and no case of this run tests it.',
    tone: 'warn',
  });
  assert.match(heading(card), /an edit is not tested$/);
  assert.equal((await lab.against({ minDelta: -0.1 })).code, 1);
});

test('a lost trial is neither a loss nor a pass', async () => {
  const lost = { failure: failure('crash', 'It died.') };
  const lab = versions(suite('greet', 3), (prompt, isNew) => (isNew && prompt === 'greet 1' ? lost : true));
  const { code, card } = await lab.against();
  assert.deepEqual([code, counts(card), card.comparison.worse], [3, '1/1 1/1 1/1', []]);
  assert.match(answerOf(card).headline.text, /^No verdict: unknown trials could hide a loss in 1 case/);
});

test('under a cost limit the edited skill is settled before any other is paid for', async () => {
  const lab = versions({ ...suite('greet', 20), ...suite('wave', 1) }, breaks('wave 0'), edit('wave'));
  await lab.plain({ skills: ['wave'], runs: 1 });
  const { code, card } = await lab.against({ maxCostUsd: 0.2 });
  assert.deepEqual([code, names(card, card.comparison.worse), card.stop.reason], [2, ['wave 0'], 'budget_exhausted']);
  assert.deepEqual(
    lab.trials.slice(0, 10).map(({ arm }) => arm.prompt),
    Array(10).fill('wave 0'),
  );
});

/** The same scores, whenever and in whatever order they are asked for. */
function noisy(seed) {
  return (prompt, isNew, n) => {
    const random = seeded(seed * 1000 + Number(prompt.split(' ')[1]) * 100 + n * 2 + Number(isNew));
    random();
    return random() < (isNew ? 0.45 : 0.8);
  };
}

test('the order in which trials end changes nothing, and neither does a stop in any round', async () => {
  const [passes, random] = [noisy(2), seeded(2)];
  const steady = await versions(suite('greet', 4), passes).against({ concurrency: 1 });
  const slow = versions(suite('greet', 4), (...asked) => sleep(random() * 30, passes(...asked)));
  const shuffled = await slow.against({ concurrency: 8 });
  assert.deepEqual([scores(shuffled.card), shuffled.paid], [scores(steady.card), steady.paid]);

  const lab = versions(suite('greet', 4), passes);
  const usual = lab.trial;
  let last = null;
  do {
    const stopper = new AbortController();
    let left = 3;
    lab.trial = (request) => usual(request).finally(() => --left === 0 && setImmediate(() => stopper.abort()));
    last = await lab.against({ concurrency: 1 }, last?.run, { signal: stopper.signal });
  } while (!last.card.complete);
  assert.deepEqual([scores(last.card), lab.trials.length], [scores(steady.card), steady.paid[0]]);
});

test('a case that leans does not wait for the slowest trial of its round', async () => {
  let release = null;
  const followed = new Promise((resolve) => (release = resolve));
  const lab = versions(suite('greet', 3), (prompt, isNew, n) => {
    if (prompt === 'greet 0' && n === 1) release(true);
    return prompt === 'greet 2' && isNew
      ? Promise.race([followed, sleep(20_000, false, { ref: false })])
      : breaks('greet 0')(prompt, isNew);
  });
  assert.equal(counts((await lab.against()).card), '5/5 1/1 1/1');
});

test('slow trials change no result', async (t) => {
  const latencyMs = Number(process.env.LATENCY_MS ?? 10);
  const passes = noisy(4);
  let [workMs, began] = [0, 0];
  const lab = versions(suite('greet', 10), (prompt, isNew, n) => {
    // One new trial in ten takes four times as long.
    const ms = latencyMs * (isNew && Number(prompt.split(' ')[1]) === 9 - (n % 10) ? 4 : 1);
    began ||= Date.now();
    workMs += ms;
    return sleep(ms, passes(prompt, isNew, n));
  });
  const { card, paid } = await lab.against({ concurrency: 4 });
  t.diagnostic(`${paid[0]} trials took ${Date.now() - began} ms. Four workers need at least ${workMs / 4} ms.`);
  assert.deepEqual(scores(card), scores((await versions(suite('greet', 10), passes).against()).card));
});

test('shards divide by skill, stage their own, and merge to the same answer', async () => {
  const files = Object.assign({}, ...['greet', 'wave', 'bow', 'nod'].map((skill) => suite(skill, 3)));
  const lab = versions(files, breaks('greet 1'));
  const shards = [];
  for (const index of [1, 2]) shards.push(await lab.against({ shard: { index, count: 2 }, maxRuns: 8 }));
  assert.ok(shards.every(({ card }) => card.cases.length > 0 && card.cases.length % 3 === 0));
  assert.deepEqual(shards.map(({ code }) => code).sort(), [0, 2]);
  const { scorecard } = await mergeShards(
    shards.map(({ run }) => run),
    new Store(join(lab.cwd, '.skill-lab')),
  );
  const whole = await lab.against({ maxRuns: 8 });
  assert.deepEqual(
    [exitCodeOf(scorecard), whole.paid, scorecard.comparison.losses],
    [2, [0, 0], whole.card.comparison.losses],
  );
  assert.deepEqual(scorecard.comparison.untested_edits, []);
});
