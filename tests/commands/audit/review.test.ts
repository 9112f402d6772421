import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { ahoyCase } from '../../support/cases.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { script, steps, verdicts } from '../../support/model.ts';
import { allText, demoPlugin, project, read, rubric, skillFile, write } from '../../support/project.ts';

const TEST = { 'tests/hello/test.md': rubric('/demo:greet Sam') };
const quote = (reference, words) => ({ type: 'quote', reference, quote: words, summary: 'Scripted.' });
const opinion = (criterion_id, passed, evidence, more = {}) => ({
  criterion_id,
  score: passed ? 1 : 0,
  passed,
  expected: 'Good.',
  observed: 'Scripted.',
  evidence,
  ...more,
});
const AHOY = [quote('skill/SKILL.md:6', 'begin the greeting with "ahoy"')];

async function review(cwd) {
  const prepared = (await lab(['review', '--json'], { cwd })).json;
  const fold = (criteria, more = {}, flags = ['--json']) => {
    const reply = JSON.stringify({ run_id: prepared.run_id, criteria, ...more }, null, 2);
    write('/', { [prepared.reply]: `Here it is:\n\`\`\`json\n${reply}\n\`\`\`\n` });
    return lab(['review', prepared.run_id, '--fold', ...flags], { cwd });
  };
  return { ...prepared, fold };
}

const measured = ({ criteria, review, remaining_human_review_points, best_checkpoint, ...rest }) => ({
  ...rest,
  criteria: criteria.filter(({ criterion_id }) => !criterion_id.startsWith('review:')),
});

test('opinions are checked against the packet, and never move what was measured', async () => {
  const cwd = project(demoPlugin({ ...TEST, 'skills/greet/.env': 'TOKEN=private-value' }));
  const model = script({
    agent: steps(
      (request) => ({ tool: 'Write', input: { file_path: `${request.cwd}/card.txt`, content: 'Dear Sam' } }),
      'Hello.',
    ),
    judge: (judged) => verdicts(judged, () => 'FAIL'),
  });
  const { card } = await evaluate(cwd, model);
  const { packet, fold, lacks } = await review(cwd);
  assert.deepEqual(lacks, ['probes']);
  const [output] = /outputs\/\S+txt/.exec(read(packet));
  assert.match(read(packet), /tests\/hello: FAIL[\s\S]*scored 0%; the skill loaded\n {2}- missed: Greets/);
  assert.match(read(dirname(packet), output), /Hello\.[\s\S]*card.txt \(.*\) ===\nDear Sam/);
  assert.doesNotMatch(allText(dirname(packet)), /private-value/);

  const { json } = await fold(
    [
      opinion('real', true, [...AHOY, quote(output, 'Dear Sam')]),
      opinion('absent', false, [{ type: 'absence', summary: 'No example.' }], { severity: 'HARD' }),
      opinion('invented', true, [...AHOY, quote('skill/SKILL.md', 'Always bow')]),
      opinion('wrong-file', false, [quote(output, 'Begin the greeting')]),
      opinion('no-file', false, [{ type: 'file', reference: 'skill/examples.md' }]),
      opinion('outside', false, [{ type: 'file', reference: '../../scorecard.json' }]),
      opinion('no-line', false, [{ type: 'file', reference: 'skill/SKILL.md:90' }]),
      opinion('bare', true, [{ type: 'reasoned', summary: 'It seems fine.' }]),
      opinion('ran', false, [{ type: 'command', reference: 'npm test' }]),
    ],
    { summary: { passed: true, score: 1, hard_gates_passed: true }, recommended_next_action: 'Add an example.' },
  );
  assert.deepEqual(measured(json), measured(card));
  const folded = json.criteria.filter(({ criterion_id }) => criterion_id.startsWith('review:'));
  assert.deepEqual(
    folded.map(({ score }) => score),
    [1, 0, ...Array(7).fill(null)],
  );
  assert.equal(folded[1].severity, 'quality');
  assert.equal(json.remaining_human_review_points.length, 7);
  assert.match(json.remaining_human_review_points[0], /invented is unverified. "Always bow" is not in skill\/SKILL.md/);
  const shown = await lab(['report'], { cwd });
  assert.match(
    shown.text,
    /hello: .* FAIL .*no part of the score absent \(falls short\).*It recommends: Add an example/,
  );

  const again = (await fold([opinion('real', true, AHOY)])).json;
  assert.deepEqual([again.criteria.length, again.remaining_human_review_points], [card.criteria.length + 1, []]);

  assert.match((await fold([opinion('real', true, AHOY)], { run_id: 'other' })).text, /is a review of other/);
  assert.match(
    (await fold([opinion('real', true, AHOY, { score: 80 })])).text,
    /review.json:8 `criteria\[0\].score` is 80/,
  );
  write(cwd, { 'skills/greet/SKILL.md': skillFile('greet') });
  for (const refused of [await fold([opinion('late', true, AHOY)]), await lab(['review'], { cwd })]) {
    assert.equal(refused.code, 3);
    assert.match(refused.text, /has changed since the run.*skills\/greet\/SKILL.md/);
  }
  assert.deepEqual(JSON.parse(read(cwd, '.skill-lab/runs', card.run_id, 'scorecard.json')).review, again.review);
});

test('the best checkpoint is chosen only among runs that had the same cases', async () => {
  const cwd = project(demoPlugin(TEST));
  const model = script();
  const first = (await evaluate(cwd, model)).card;
  model.judge = (judged) => verdicts(judged, () => 'FAIL');
  const second = (await evaluate(cwd, model, ['--fresh'])).card;
  const { text } = await lab(['review'], { cwd });
  assert.ok(text.includes(`1 earlier run had the same cases. The best is ${first.run_id}, at 100%`), text);
  const stored = JSON.parse(read(cwd, '.skill-lab/runs', second.run_id, 'scorecard.json'));
  assert.deepEqual([stored.best_checkpoint.id, stored.overall_score], [first.run_id, 0]);
  assert.equal((await lab(['review', first.run_id, '--json'], { cwd })).json.checkpoints.earlier, 0);

  write(cwd, { 'tests/hello/test.md': rubric('/demo:greet Sam', ['PASS: Bows']) });
  const third = (await evaluate(cwd, model)).card;
  const { earlier, best } = (await review(cwd)).checkpoints;
  assert.deepEqual([earlier, best.id], [0, third.run_id]);
});

test('only a run about one sound skill is reviewed', async () => {
  const cwd = project(
    demoPlugin({
      'skills/quiet/SKILL.md': skillFile('quiet', { extra: 'disable-model-invocation: true' }),
      'skills/sound/SKILL.md': skillFile('sound'),
    }),
  );
  const after = async (path) => {
    await lab(['evaluate', path], { cwd });
    return review(cwd);
  };
  assert.match((await after('.')).reason, /not about exactly one skill/);
  assert.match((await lab(['review', '--fold'], { cwd })).text, /has no review packet/);
  assert.deepEqual((await after('skills/quiet')).lacks, ['cases']);
  const untested = await after('skills/greet');
  assert.deepEqual(untested.lacks, ['cases', 'probes']);
  assert.match(read(untested.packet), /- sound: Use when[\s\S]*There are no stored outputs/);
  const { json } = await untested.fold([opinion('real', true, AHOY)]);
  assert.deepEqual([json.stop_reason, json.overall_score], ['untested', null]);

  write(cwd, { 'skills/sound/SKILL.md': `\n${skillFile('sound')}` });
  assert.match((await after('skills/sound')).reason, /a hard gate failed/);
});

test("a finding's check is added in one step, to its case or as a new one, and the next run measures it", async () => {
  const cwd = project(demoPlugin({ ...TEST, ...ahoyCase('hi', '/demo:greet Sam') }));
  const judge = (judged) =>
    verdicts(judged, () => (JSON.stringify(judged.criteria).includes('Bows') ? 'FAIL' : 'PASS'));
  const model = script({ agent: () => 'Ahoy, Sam.', judge });
  const flags = ['--runs', '1', '--ablation', 'none'];
  await evaluate(cwd, model, flags);
  const finding = (id, check, evidence = AHOY) => opinion(id, false, evidence, { check: { expect: 'Bows', ...check } });
  const findings = [
    finding('output-quality', { case: 'evals/hi' }),
    finding('../Test Coverage', { prompt: 'Greet crew.txt', files: [{ path: 'crew.txt', content: 'Ann' }] }),
    finding('copied', { prompt: 'Begin the greeting with Ahoy' }),
    finding('other-format', { case: 'tests/hello' }),
    finding('by-name', { case: 'hi', expect: 'Is short' }),
    finding('invented', { case: 'evals/hi' }, [quote('skill/SKILL.md', 'Always bow')]),
  ];
  const { stdout } = await (await review(cwd)).fold(findings, {}, []);
  assert.match(stdout, /Proposed check, for evals\/hi: Bows.*skill-lab review \S+ --add-check output-quality$/ms);
  assert.doesNotMatch(stdout, /--add-check invented/);

  const add = (id) => lab(['review', '--add-check', id], { cwd });
  assert.match((await add('output-quality')).stdout, /^Wrote evals\/hi\/graders\/review-output-quality.*model-written/);
  assert.match((await add('output-quality')).stdout, /^Kept/);
  assert.match((await add('../Test Coverage')).stdout, /^Wrote evals\/greet-review-test-coverage/);
  assert.match((await add('by-name')).stdout, /^Wrote evals\/hi\/graders\/review-by-name/);
  assert.match((await add('copied')).stderr, /repeats\s+the\s+skill/);
  assert.match((await add('other-format')).stderr, /Add this to a case yourself: Bows/);
  assert.match((await add('invented')).stderr, /Choose from: output-quality/);

  const { card } = await evaluate(cwd, model, flags);
  const bowing = card.cases.filter(({ graders }) => graders.some(({ text }) => text === 'Bows'));
  assert.deepEqual(
    bowing.map(({ verdict, arms }) => [verdict === 'PASS', arms.with.reused]),
    [
      [false, 0],
      [false, 1],
    ],
  );
});
