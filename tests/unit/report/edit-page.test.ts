import assert from 'node:assert/strict';
import { test } from 'node:test';
import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import stringWidth from 'string-width';
import { armsOf, flipsOf } from '../../../lib/report/html/arms.ts';
import { Diff } from '../../../lib/report/html/diff.tsx';
import { renderCaseView } from '../../../lib/report/terminal-case.ts';
import { wrapCode } from '../../../lib/report/terminal-text.ts';
import { editOf } from '../../../lib/runs/edit-view.ts';
import { Pool } from '../../../lib/store/pool.ts';
import { ahoyCase } from '../../support/cases.ts';
import { fakeLab } from '../../support/fake-lab.ts';
import { hostileText } from '../../support/hostile-text.ts';
import { demoPlugin, project, read, skillFile, under } from '../../support/project.ts';
import { edit } from '../../support/report-runs.ts';

test('each line of a diff reads as that line of its file, under its number', () => {
  const line = fc.array(fc.constantFrom('one', ' ', 'two', '<b>', '&lt;', '-', '+', '\\', '二'), { maxLength: 8 });
  const file = fc.array(line.map((words) => words.join('')));
  fc.assert(
    fc.property(file, file, (before, now) => {
      const { hunks } = structuredPatch('', '', before.join('\n'), now.join('\n'));
      const html = renderToString(h(Diff, { files: [{ path: 'a.md', change: 'changed', changes: hunks }] }));
      const rows = [...html.matchAll(/data-line="(\d+)">(.) (.*?)<\/div>/g)];
      assert.equal(rows.length, hunks.flatMap(({ lines }) => lines.filter((each) => each[0] !== '\\')).length);
      for (const [, number, sign, markup] of rows) {
        const text = markup
          .replace(/<\/?(ins|del)>/g, '')
          .replaceAll('&lt;', '<')
          .replaceAll('&amp;', '&');
        assert.equal(text, (sign === '-' ? before : now)[number - 1]);
      }
    }),
    { seed: 31 },
  );
});

test('an edit is read from the store, and a file with no diff says why', () => {
  const pool = new Pool(`${project()}/pool`);
  const stored = (content, more) => ({ hash: pool.putObject(content), executable: false, ...more });
  const many = (word) => Array.from({ length: 1500 }, (_, n) => `${word} ${n}\n`).join('');
  const pairs = {
    'a-same.md': [stored('a'), stored('a')],
    'added.md': [undefined, stored('new\n')],
    'crlf.md': [stored('a\n'), stored('a\r\n')],
    'gone.md': [stored('old\n'), undefined],
    'huge.md': [stored(many('a')), stored(many('b'))],
    'ignored.js': [stored('a'), { hash: 'f'.repeat(32), executable: false }],
    'logo.png': [stored(Buffer.from([0, 1])), stored(Buffer.from([0, 2]))],
    'run.sh': [stored('a'), stored('a', { executable: true })],
    'skills/a/.env': [stored('A=1\n'), stored('A=2\n')],
    'skills/z/SKILL.md': [stored('a\n', { body: '1' }), stored('b\n', { body: '2' })],
  };
  const [old, now] = ['old', 'with'].map((arm, index) => {
    const files = Object.entries(pairs).flatMap(([path, pair]) => (pair[index] ? [[path, pair[index]]] : []));
    return { arm, name: `renamed-${arm}`, snapshot: pool.putSnapshot(Object.fromEntries(files)) };
  });
  const told = (...targets) =>
    editOf({ provenance: { targets } }, pool).map(
      ({ path, change, changes }) => `${path} ${change}: ${changes[0].lines ?? changes.slice(0, 28)}`,
    );
  assert.deepEqual(told(now, old), [
    'skills/z/SKILL.md changed: -a,+b',
    'added.md added: +new',
    'crlf.md changed: Only its line endings, its e',
    'gone.md deleted: -old',
    'huge.md changed: Over 2,000 lines differ.',
    'ignored.js changed: Its text is not in the store',
    'logo.png changed: It is not text.',
    'run.sh changed: It was made executable.',
    'skills/a/.env changed: Its text is not in the store',
  ]);
  assert.deepEqual(told(now), []);
  assert.deepEqual(told(now, { ...old, snapshot: 'f'.repeat(32) }), [
    'renamed-old changed: The store does not have both',
  ]);
});

test('a secret stays out of the diff, though an earlier run stored the file that holds it', async () => {
  const version = (body) => demoPlugin({ ...ahoyCase('one'), 'skills/greet/SKILL.md': skillFile('greet', { body }) });
  const lab = fakeLab({ ...under('old', version('Use opensesame.')), ...under('new', version('Use opensesame!')) });
  const pageWith = async (env) => {
    const { run } = await lab.evaluate({ paths: [`${lab.cwd}/new`], against: `${lab.cwd}/old`, runs: 1, env });
    return read(run.path('report.html'));
  };
  assert.match(await pageWith([]), /\+ Use opensesame/);
  const page = await pageWith(['API_TOKEN=opensesame']);
  assert.match(page, /\+ Use \[redacted/);
  assert.ok(!page.includes('opensesame'));
});

test('each version opens on a trial that shows the flip, and an unknown trial flips nothing', () => {
  const arm = (name, ...signs) => ({
    score: 0.5,
    measured: signs.length,
    trials: signs.map((pair, repeat) => ({
      id: `${name}${repeat}`,
      repeat,
      score: pair === '??' ? null : 0.5,
      verdicts: [...pair].map((sign, index) => ({ grader: 'ab'[index], result: sign === '+' ? 'pass' : 'fail' })),
    })),
  });
  const of = (old, now) => ({ graders: [{ name: 'a' }, { name: 'b' }], arms: { with: now, old } });
  const result = of(arm('o', '-+', '++', '++', '++'), arm('n', '++', '-+', '--', '-+'));
  assert.deepEqual([...flipsOf(result)], [['a', -0.5]]);
  assert.deepEqual(
    armsOf(result).map(({ title, first }) => `${title} ${first.id}`),
    ['Before o1', 'Now n1'],
  );
  assert.equal(flipsOf(of(arm('o', '++', '++'), arm('n', '++', '??', '??'))).size, 0);
});

test('one good trial is not called a fix, and `report --case` says before and now and keeps indentation', async () => {
  const { card, run } = await edit({});
  const page = read(run.path('report.html'));
  assert.deepEqual(
    [...page.matchAll(/class="case-list"[^>]*><(?:h3|summary)>([^<]*)/g)].map(([, title]) => title),
    [
      'Broke',
      'Passing now and not before, which could be chance',
      'Other cases',
      '2 cases that the edit could not reach',
    ],
  );
  const [result] = card.cases;
  const steps = [{ kind: 'assistant', text: 'def f():\r\n    if x:\n\t\treturn  1   # one' }];
  const views = new Map([[result.arms.with.trials[0].id, { steps, files: [], generated: [] }]]);
  assert.match(
    renderCaseView(result, 'a', views, { width: 80, colour: false }),
    /^Before: .*^Now: .*^ {4}\| def f\(\):\n {4}\| {5}if x:\n {4}\| {9}return {2}1 {3}# one$/ms,
  );
});

test('a line of code holds nothing that a terminal would obey, and wraps under its own indentation', () => {
  fc.assert(
    fc.property(hostileText, (text) => assert.doesNotMatch(wrapCode(40, text, 600).join(''), /[\p{Cc}\u202e\u2028]/u)),
    { seed: 31 },
  );
  const lines = wrapCode(20, `    ${'word '.repeat(7)}`, 600);
  assert.deepEqual(lines, ['    word word word', '    word word word', '    word']);
  assert.ok(wrapCode(20, `${' '.repeat(99)}a b`, 600).every((line) => stringWidth(line) <= 20));
});
