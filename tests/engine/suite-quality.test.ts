import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileUseOf } from '../../lib/engine/file-use.ts';
import { renderScorecard } from '../../lib/report/terminal.ts';
import { suiteQualityOf } from '../../lib/score/suite-quality.ts';
import { Targets } from '../../lib/target/locate.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { demoPlugin, project, read, skillFile, under } from '../support/project.ts';

const regex = (pattern) => `---\ntype: regex\npattern: ${pattern}\n---\n`;
const FILES = under('skills/greet', { 'ranks.md': 'Ranks.', 'scripts/wave.py': 'pass', 'LICENSE.txt': 'Terms.' });

test('the report names, once, the assertions that tell nothing and the files that no trial read', async () => {
  const graders = under('evals/hi/graders', {
    'ahoy.md': regex('Ahoy'),
    'there.md': regex('there'),
    'never.md': regex('Avast'),
  });
  const lab = fakeLab(demoPlugin({ ...FILES, ...graders, 'evals/hi/prompt.md': 'Greet me' }));
  const { card, run } = await lab.evaluate({ runs: 1 });
  const names = ({ pass_without, never_pass }) =>
    [pass_without, never_pass].map((list) => list.map(({ grader }) => grader));
  assert.deepEqual(names(card.suite_quality), [['there'], ['never']]);
  for (const report of [
    renderScorecard(card, '.', { width: 200, colour: false }, { verbose: true }),
    read(run.path('report.html')),
  ])
    for (const line of [
      '1 of 3 assertions passed without the target too',
      '1 of 3 assertions passed in no trial',
      'No trial read skills/greet/ranks.md, skills/greet/scripts/wave.py.',
    ])
      assert.equal(report.split(line).length, 2, line);

  const [result] = card.cases;
  const other = (skill_files) =>
    suiteQualityOf([result, { ...result, skill_files }]).unread_files.map(({ path, certain }) => [path, certain]);
  assert.deepEqual(other({ read: ['skills/greet/ranks.md'], unread: [], certain: true }), [
    ['skills/greet/scripts/wave.py', true],
  ]);
  assert.deepEqual(other({ read: [], unread: [], certain: false }), [['skills/greet/ranks.md', false]]);
  result.arms.without.trials.push({ score: null, verdicts: [] });
  assert.deepEqual(names(suiteQualityOf([result])), [[], []]);
});

test('a file is unread for certain only where the transcript would show a read', () => {
  const files = demoPlugin({ ...FILES, 'skills/wave/SKILL.md': skillFile('wave'), 'skills/wave/more.md': 'More.' });
  const plugin = new Targets().at(project(files));
  const trial = { workspace: '/w', skills: [{ name: 'greet', own: true, loaded: true }] };
  const use = (call, more) => {
    const { unread, certain } = fileUseOf(
      trial,
      [{ kind: 'tool', outcome: 'ok', ...call }],
      { ...plugin, ...more },
      files,
    );
    return [unread.map((path) => path.split('/').pop()).join(), certain];
  };
  const reading = { name: 'Read', role: 'read', path: '/copy/skills/greet/ranks.md' };
  assert.deepEqual(use(reading), ['wave.py', true]);
  assert.deepEqual(use({ ...reading, outcome: 'denied' }), ['ranks.md,wave.py', true]);
  assert.deepEqual(use(reading, { hooks: [{}] }), ['wave.py', false]);
  assert.deepEqual(use({ role: 'shell', input: { command: 'python3 wave.py' } }), ['ranks.md', false]);
  assert.deepEqual(use({ name: 'Grep', role: 'read', path: '/copy/skills' }), ['ranks.md,wave.py', false]);
  assert.deepEqual(use({ name: 'Grep', role: 'read', path: '/w/src' }), ['ranks.md,wave.py', true]);
});

test("a skill's virtual environment is not listed file by file", () => {
  const library = Array.from({ length: 101 }, (_, n) => [`skills/greet/venv/lib${n % 9}/m${n}.py`, '']);
  const files = demoPlugin({ ...FILES, ...Object.fromEntries(library) });
  const trial = { workspace: '/w', skills: [{ name: 'greet', own: true, loaded: true }] };
  const { unread } = fileUseOf(trial, [], new Targets().at(project(files)), files);
  assert.deepEqual(unread.sort(), ['skills/greet/ranks.md', 'skills/greet/scripts/wave.py']);
});
