import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { unfinishedReply } from '../../lib/llm/ask.ts';
import { renderImprovement } from '../../lib/report/improvement.ts';
import { IMPROVE } from '../../lib/search/improve/improve.ts';
import { runSearch } from '../../lib/search/run.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { demoPlugin, read, write } from '../support/project.ts';

const SKILL = 'skills/greet/SKILL.md';
const RULE = 'Close with "Fair winds".';
const adding = (text) => ({
  edits: [{ file: 'SKILL.md', old: '"Ahoy".', new: `"Ahoy". ${text}` }],
  explanation: 'Why.',
});

function caseOf(name, pattern) {
  return {
    [`evals/${name}/prompt.md`]: `---\nruns: 1\n---\nGreet ${name} for me please\n`,
    [`evals/${name}/graders/says.md`]: `---\ntype: regex\npattern: ${pattern}\n---\n`,
  };
}

/** The trials do as the skill's text says, and the proposer gives the proposals in turn. */
function improver(failing, proposals, files = {}) {
  const cases = failing.map((name) => caseOf(name, 'Fair winds'));
  const lab = fakeLab(demoPlugin(Object.assign({}, ...cases, files)), {
    trial({ target }) {
      const text = read(target.root, SKILL);
      return { skill: 'greet', say: `${/Be curt/.test(text) ? 'Hi' : 'Ahoy'}. ${/Fair winds/.test(text) ? RULE : ''}` };
    },
    judge: () => ({ json: proposals.shift() }),
  });
  lab.improve = async ({ rounds = 1, labels, options, ...request } = {}) => {
    const settings = { file: join(lab.cwd, SKILL), rounds, proposerModel: 'sonnet', labels };
    const result = await runSearch(
      IMPROVE,
      { settings, options: lab.options(options), ...request },
      lab.context(),
      (forecast, warnings) => {
        lab.forecast = forecast;
        lab.warnings = warnings;
      },
    );
    const text = renderImprovement(result, { width: 500, colour: false });
    return { ...result, text, run: lab.context().store.findRun(result.run_id) };
  };
  return lab;
}

test('rejected candidates are remembered, and the proposer learns nothing of a held-out case', async () => {
  const proposals = [
    { edits: 'none' },
    { edits: 'none' },
    adding('See [the list](list.md).'),
    adding(`${RULE} Be curt.`),
    adding(`${RULE} Be curt.`),
    adding(RULE),
  ];
  const notes = ['Ann', 'Bo'].map((name) => ({ case: name, note: `${name} expects a send-off.` }));
  const lab = improver(['Ann', 'Bo'], proposals, { ...caseOf('Cy', 'Ahoy'), 'notes.json': notes });
  const found = await lab.improve({ rounds: 9, labels: join(lab.cwd, 'notes.json') });
  assert.deepEqual(
    found.attempts.map(({ rejection }) => rejection?.reason),
    ['malformed', 'invalid', 'breaks-case', 'repeated', undefined],
  );
  assert.deepEqual([found.verdict, found.confirmation.cases[0].runs], ['better', 5]);
  assert.equal(found.size.after - found.size.before, RULE.length + 1);
  assert.match(found.text, /makes a case worse.* The case is Cy\./);
  assert.match(found.text, /did not see 1 of your 2 notes/);

  const [seen, unseen] = [found.cases.train, found.cases.held_out].map(([id]) => found.names[id]);
  const asked = JSON.stringify(lab.questions);
  assert.ok(
    [`Greet ${seen} for`, `${seen} expects a send-off`, 'Greet Cy', 'LINK_MISSING'].every((each) =>
      asked.includes(each),
    ),
  );
  assert.doesNotMatch(asked, new RegExp(`\\b${unseen}\\b`));

  const original = read(lab.cwd, SKILL);
  write(lab.cwd, { [SKILL]: `${original}Mine.\n` });
  const refused = await lab.improve({ resume: found.run, apply: true });
  assert.match(refused.text, /Nothing was applied, because SKILL.md has changed since the search/);
  assert.equal(read(lab.cwd, SKILL), `${original}Mine.\n`);
  write(lab.cwd, { [SKILL]: original, ...caseOf('Di', 'Ahoy') });
  assert.equal((await lab.improve({ resume: found.run, apply: true })).applied, true, 'a new case is no obstacle');
});

test('each search confirms on trials of its own, and one failing case is never called better', async () => {
  const lab = improver(['Ann'], [adding(RULE), adding(RULE)]);
  const first = await lab.improve();
  assert.deepEqual([first.verdict, lab.trials.length], ['inconclusive', 2 + 2 * 5]);
  assert.match(first.text, /The fix is shown only on the case that it was made for/);
  const second = await lab.improve({ apply: true });
  assert.deepEqual([second.applied, lab.trials.length], [true, 2 + 4 * 5]);
  const { paid } = await lab.evaluate({ ablation: 'none' });
  assert.equal(paid[0], 1, 'the trial that chose the winner does not serve an evaluation');
  assert.equal((await lab.improve()).reason, 'no-failing-case');
});

test('a hard check that held rejects an edit, in a training or a held-out case that was failing already', async () => {
  const wasHeldOut = [];
  for (const name of ['Ann', 'Bo']) {
    // Both cases score alike, so the split is the same whichever of them has the hard check.
    const files = Object.fromEntries(
      ['Ann', 'Bo'].map((each) => {
        const graders = [{ name: 'safe', type: 'regex', pattern: 'Ahoy', hard: each === name, weight: 0.1 }];
        return [`evals/${each}/case.yaml`, { schema_version: '1.1', name: each, skill_lab: { graders } }];
      }),
    );
    const lab = improver(['Ann', 'Bo'], [adding(`${RULE} Be curt.`)], files);
    const original = read(lab.cwd, SKILL);
    const found = await lab.improve({ apply: true });
    assert.deepEqual([found.verdict, found.diff, read(lab.cwd, SKILL)], ['none', null, original], name);
    assert.match(found.text, new RegExp(`Candidate 1 .* is rejected. It fails a hard check .* The case is ${name}`));
    wasHeldOut.push(found.names[found.cases.held_out[0]] === name);
  }
  assert.deepEqual(wasHeldOut.sort(), [false, true]);
});

test('the forecast goes by the stored results, and no trial of a search serves an evaluation', async () => {
  const lab = improver(['Ann', 'Bo'], [adding(RULE)], caseOf('Cy', 'Ahoy'));
  await lab.evaluate({ ablation: 'none' });
  const found = await lab.improve({ apply: true });
  // The forecast allows for a second look at the passing case.
  assert.deepEqual([found.applied, lab.trials.length - 3, lab.forecast.likely_trials], [true, 1 + 2 + 10, 1 + 3 + 10]);
  assert.equal((await lab.evaluate({ ablation: 'none' })).paid[0], 3);
  await lab.improve();
  assert.equal(lab.forecast.likely_trials, 0, 'nothing fails, so nothing is to be tried');
});

test('a gain that one slip leaves open gets twelve trials, and none is paid for twice, even with --fresh', async () => {
  const lab = improver(['Ann'], [adding(RULE)]);
  let edited = 0;
  lab.trial = ({ target }) => {
    const works = read(target.root, SKILL).includes(RULE) && ++edited !== 4;
    return { skill: 'greet', say: works ? RULE : 'Ahoy.' };
  };
  const { edits, confirmation } = await lab.improve({ options: { reuse: 'fresh' } });
  assert.deepEqual([edits.length, confirmation.cases[0].runs, lab.trials.length], [1, 12, 2 + 2 * 12]);
});

test('an edit whose gain chance could explain is not written', async () => {
  const lab = improver(['Ann'], [adding(RULE)]);
  let edited = 0;
  lab.trial = ({ target }) => {
    const isLucky = read(target.root, SKILL).includes(RULE) && ++edited <= 2;
    return { skill: 'greet', say: isLucky ? RULE : 'Ahoy.' };
  };
  const found = await lab.improve({ apply: true });
  assert.deepEqual([found.verdict, found.edits, found.applied], ['inconclusive', null, false]);
  assert.match(found.text, /chance could explain it/);
  assert.equal((await lab.improve({ resume: found.run, apply: true })).applied, false);
  assert.ok(!read(lab.cwd, SKILL).includes(RULE));
});

test('a file that changes during the search is not written over, and a skill that did not load goes to tune', async () => {
  const lab = improver(['Ann'], []);
  const mine = `${read(lab.cwd, SKILL)}Mine.\n`;
  lab.judge = () => write(lab.cwd, { [SKILL]: mine }) && { json: adding(RULE) };
  const found = await lab.improve({ apply: true });
  assert.deepEqual([found.verdict, found.applied, read(lab.cwd, SKILL)], ['inconclusive', false, mine]);
  assert.match(found.text, /Nothing was applied, because skills\/greet\/SKILL.md changed during the search/);

  lab.trial = () => 'Hello.';
  const unloaded = await lab.improve();
  assert.deepEqual([unloaded.verdict, unloaded.reason, lab.questions.length], ['none', 'not-loaded', 1]);
  assert.match(unloaded.text, /skill-lab tune skills\/greet/);
});

test('a case that the host cannot run is left out, with the reason', async () => {
  const lab = improver(['Ada', 'Bo'], [adding(RULE)]);
  const context = lab.context();
  const lacks = (planned) => (planned.case.name === 'Bo' ? 'It needs a hook.' : null);
  lab.context = () => ({ ...context, hostFor: () => ({ ...context.hostFor(), lacks }) });
  await lab.improve();
  assert.deepEqual(
    lab.warnings.map(({ message }) => message),
    ['Bo is left out. It needs a hook.'],
  );
  assert.deepEqual([...new Set(lab.trials.map(({ planned }) => planned.case.name))], ['Ada']);
});

test("the skill and its candidates are checked by the rules of the trials' host", async () => {
  const proposal = adding(`${RULE} Name $ARGUMENTS.`);
  const lab = improver(['Ann'], [proposal, proposal]);
  const onCodex = { options: { host: 'codex' } };
  assert.equal((await lab.improve()).attempts[0].rejection, null);
  assert.match((await lab.improve(onCodex)).attempts[0].rejection.message, /TEXT_NOT_REPLACED/);
  write(lab.cwd, { [SKILL]: `\uFEFF${read(lab.cwd, SKILL)}` });
  await assert.rejects(lab.improve(onCodex), /Codex drops the skill/);
});

test('a proposer that refuses is to be changed with its own flag', async () => {
  const lab = improver(['Ann'], [adding(RULE)]);
  await lab.improve();
  const { message } = unfinishedReply(lab.questions[0], { reason: 'refusal', requestId: null });
  assert.match(message, /Try another model with --proposer-model\./);
});
