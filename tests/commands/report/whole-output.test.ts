// Each report in full, against its file in expected/. UPDATE_EXPECTED=1 writes those files again.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { failure } from '../../../lib/model/trial.ts';
import { answerOf } from '../../../lib/report/answer.ts';
import { renderJunit } from '../../../lib/report/junit.ts';
import { renderMarkdown } from '../../../lib/report/markdown.ts';
import { listsOf } from '../../../lib/report/summary.ts';
import { renderScorecard } from '../../../lib/report/terminal.ts';
import { fakeLab } from '../../support/fake-lab.ts';
import { lab as cli } from '../../support/in-process.ts';
import { verdicts } from '../../support/model.ts';
import { entry } from '../../support/probes.ts';
import { demoPlugin, read, rubric, skillFile, write } from '../../support/project.ts';
import { twoSkills } from './two-skills.ts';

const GUESTS = [
  'the new cook',
  'a visiting admiral',
  'the harbour master',
  'two lost tourists',
  'the cabin boy',
  'a rival captain',
  'the parrot',
];
const CHECKS = ['Begins with "Ahoy"', 'Names the guest'];

function suite(skill, prompts, assertions = CHECKS) {
  const evals = prompts.map((prompt, index) => ({ id: index + 1, prompt, assertions }));
  return { [`skills/${skill}/evals/evals.json`]: { skill_name: skill, evals } };
}

const greetings = (count) =>
  suite(
    'greet',
    GUESTS.slice(0, count).map((guest) => `Write a welcome for ${guest}, who comes aboard at noon.`),
  );

/** `meets(request)` says how many of a case's checks a trial meets. */
function labWhere(files, meets) {
  return fakeLab(demoPlugin(files), {
    trial(request) {
      const met = meets(request);
      const reply = typeof met === 'number' ? { say: `It meets ${met}.` } : met;
      return { skill: request.arm.plugin ? 'greet' : undefined, duration_ms: 9000, ...reply };
    },
    judge: (judged) =>
      verdicts(judged, (text) =>
        CHECKS.indexOf(text) < Number(/meets (\d)/.exec(judged.evidence)[1]) ? 'PASS' : 'FAIL',
      ),
  });
}

function terminal(card, width = 80, verbose = false) {
  return renderScorecard({ ...card, duration_ms: 122_000 }, 'RUN_FOLDER', { width, colour: false }, { verbose });
}

function compare(name, text, card) {
  const file = join(import.meta.dirname, 'expected', name);
  const steady = text.replaceAll(card.run_id, 'RUN');
  if (process.env.UPDATE_EXPECTED) writeFileSync(file, steady);
  assert.equal(steady, read(file));
}

/** Compares both reports, and has the real command line take the next step, short of spending. */
async function check(name, card, { cwd }) {
  compare(`${name}.txt`, `${terminal(card)}\n`, card);
  compare(`${name}.md`, renderMarkdown({ ...card, duration_ms: 122_000 }), card);
  const { command } = answerOf(card).next;
  const [program, ...args] = execFileSync('bash', ['-c', `printf '%s\\n' ${command}`], { encoding: 'utf8' })
    .trim()
    .split('\n');
  const free = args[0] === 'report' ? args.filter((word) => word !== '--open') : [...args, '--dry-run'];
  const { code, stdout, stderr } = await cli(free, { cwd });
  assert.deepEqual([program, code], ['skill-lab', 0], `${command}\n${stdout}${stderr}`);
  return stdout;
}

test('a passing run', async () => {
  const lab = labWhere(greetings(3), ({ arm }) => (arm.plugin ? 2 : 0));
  await check('passing', (await lab.evaluate()).card, lab);
});

test('a failing run', async () => {
  const lab = labWhere(greetings(3), ({ arm }) =>
    arm.prompt.includes('cook') ? 2 : arm.prompt.includes('admiral') ? 1 : 0,
  );
  const { card } = await lab.evaluate({ ablation: 'none' });
  await check('failing', card, lab);

  const { card: secretive } = await lab.evaluate({ ablation: 'none', runs: 2, env: ['SERVICE_TOKEN=hush-hush-hush'] });
  assert.equal(answerOf(secretive).next.command, 'skill-lab improve skills/greet --env SERVICE_TOKEN');
  assert.doesNotMatch(JSON.stringify(secretive), /hush/);
});

test('a run that is too small to tell is given the trials that would', async () => {
  const lab = labWhere(greetings(2), ({ arm }) => (arm.plugin ? 2 : 0));
  const { card } = await lab.evaluate({ runs: 1, cases: ['greet 2'] });
  assert.match(await check('too-few', card, lab), /^greet 2 /m);
});

test('two skills with 18 cases, of which one never loads, take at most 50 lines', async () => {
  const checks = [
    'Names the guest',
    'Gives the time of arrival',
    'Keeps to three sentences',
    'Offers a berth for the night',
    'Ends with the name of the ship and of her captain',
  ];
  const welcomes = GUESTS.map((guest) => `Write a welcome for ${guest}, who comes aboard at noon.`);
  const toasts = [...GUESTS, 'the ship', 'absent friends', 'a fair wind', 'the navigator'].map(
    (to) => `Propose a toast to ${to} at tonight's dinner.`,
  );
  const files = {
    'skills/toast/SKILL.md': skillFile('toast'),
    ...suite('greet', welcomes, checks),
    ...suite('toast', toasts, checks),
  };
  const lab = fakeLab(demoPlugin(files), twoSkills('greet', [...welcomes, ...toasts]));
  const { card } = await lab.evaluate({ runs: 2, concurrency: 1 });
  assert.match(await check('never-loaded', card, lab), /Plan: 11 cases/);
  compare('never-loaded.verbose.txt', `${terminal(card, 80, true)}\n`, card);
  for (const width of [80, 100]) {
    const lines = terminal(card, width).split('\n');
    assert.ok(lines.length <= 50 && lines.every((line) => line.length <= width), `${lines.length} lines at ${width}`);
  }

  // The pooled cases do show a gain, which no output may claim.
  assert.equal(card.comparison.verdict, 'better');
  const { headline, skills } = answerOf(card);
  assert.deepEqual(headline, { text: 'greet: helps. toast: never loaded.', tone: 'bad' });
  assert.deepEqual(
    [skills[1].delta, skills[1].interval, skills[1].loading.takenBy],
    [null, null, [{ skill: 'greet', trials: 22 }]],
  );
  assert.doesNotMatch(renderJunit(card), /Over all/);

  const lists = new Map(listsOf(card).map(({ title, items }) => [title, items]));
  const places = (title) =>
    lists.get(title).map(({ about }) => about.map(({ name, trial }) => `${name} ${trial.arm} ${trial.repeat}`).sort());
  assert.deepEqual(places('Not measured'), [['greet 3 with 0', 'toast 3 with 1', 'toast 9 without 0']]);
  assert.deepEqual(places('Denied tools'), [['greet 2 with 0']]);
});

test('an incomplete run', async () => {
  const down = { failure: { ...failure('timeout', 'The trial ran out of time after 1200 s.') } };
  let calls = 0;
  const lab = labWhere(greetings(3), ({ arm }) =>
    arm.prompt.includes('cook') || (arm.prompt.includes('admiral') && calls++ === 0) ? down : 2,
  );
  await check('incomplete', (await lab.evaluate({ ablation: 'none', concurrency: 1 })).card, lab);
});

test('a routing run, whose passing probes take one line', async () => {
  const routing = [
    entry('greet', ['Welcome the cook', 'Say hello to the admiral', 'Greet the parrot', 'Receive our guests']),
    entry('toast', [
      'Raise a glass to the ship',
      'Say a few words at dinner',
      'Drink to absent friends',
      'Toast the cook',
    ]),
  ];
  const chosen = (prompt) => routing.find(({ prompts }) => prompts.en.includes(prompt)).skill;
  const files = demoPlugin({ 'skills/toast/SKILL.md': skillFile('toast'), 'evals/routing.json': { cases: routing } });
  const lab = fakeLab(files, { trial: ({ arm }) => ({ skill: chosen(arm.prompt) }) });
  const right = (await lab.evaluate({ runs: 1 })).card;
  compare('routing-passing.txt', `${terminal(right)}\n`, right);
  lab.trial = ({ arm }) => ({ skill: /words|cook/.test(arm.prompt) ? 'greet' : chosen(arm.prompt) });
  await check('routing', (await lab.evaluate({ runs: 2, reuse: 'fresh' })).card, lab);
});

test('a run after an edit', async () => {
  const lab = labWhere(greetings(7), ({ arm }) => (arm.name === 'old' && /cook|admiral/.test(arm.prompt) ? 0 : 2));
  const old = join(lab.cwd, '..', 'old');
  cpSync(lab.cwd, old, { recursive: true });
  write(lab.cwd, { 'skills/greet/SKILL.md': skillFile('greet', { body: 'Say "Ahoy", and name the guest.' }) });
  const { card } = await lab.evaluate({ against: old, ablation: 'none' });
  await check('edit', card, lab);
});

test('a headline sums up many skills, and a gain does not hide a case that ran in one arm', async () => {
  const others = ['count', 'spell', 'toast'];
  const files = Object.assign(
    { ...greetings(4), 'skills/greet/tests/alone/test.md': rubric('Wave.') },
    ...others.map((name) => ({
      [`skills/${name}/SKILL.md`]: skillFile(name),
      [`skills/${name}/tests/${name}/test.md`]: rubric(`Do ${name}.`),
    })),
  );
  const lab = fakeLab(demoPlugin(files), {
    trial: ({ arm, planned }) =>
      arm.plugin ? { skill: planned.case.subject.name, say: arm.prompt === 'Wave.' ? 'No.' : 'Ahoy.' } : 'No.',
    judge: (judged) => verdicts(judged, () => (judged.evidence.includes('Ahoy.') ? 'PASS' : 'FAIL')),
  });
  const { headline, skills } = answerOf((await lab.evaluate()).card);
  assert.equal(headline.text, 'greet: helps. 3 others pass.');
  assert.match(
    skills.find(({ label }) => label === 'greet').text,
    /^Helps: 100% .* 1 case with no baseline fell short\. Per task: /,
  );
});
