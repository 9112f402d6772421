import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { splitEvidence } from '../../../lib/grade/long-evidence.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { answer, script } from '../../support/model.ts';
import { demoPlugin, project, rubric } from '../../support/project.ts';

test('a pass on a quote that is not in the trial is asked again, then unverified, and the case is not PASS on it', async () => {
  const names = ['invented', 'task', 'recovers', 'loose', 'absent'];
  const cwd = project(
    demoPlugin(
      Object.fromEntries(
        names.map((name) => [`evals/${name}/test.md`, rubric(`Please welcome the crew ${name}`, [`PASS: ${name}`])]),
      ),
    ),
  );
  const asked = (name) => model.judgeRequests.filter(({ judged }) => judged.criteria[0].text === name).length;
  const entries = {
    invented: () => ({ quotes: ['Shiver me timbers'] }),
    task: () => ({ quotes: ['Please welcome the crew'] }),
    recovers: () => ({ quotes: [asked('recovers') === 1 ? 'Shiver me timbers' : 'all hands on deck'] }),
    loose: () => ({ quotes: ['ahoy there, … ALL  hands', 'Shiver me timbers'] }),
    absent: () => ({ basis: 'absence', quotes: [] }),
  };
  const model = script({
    agent: () => '**Ahoy** there, and all hands on deck.',
    judge: (judged) => answer(judged, (text) => entries[text]()),
  });
  const { code, card, cases } = await evaluate(cwd, model);
  assert.deepEqual(
    names.map((name) => [cases[name].verdict, asked(name)]),
    [
      ['PARTIAL', 2],
      ['PARTIAL', 2],
      ['PASS', 2],
      ['PASS', 1],
      ['PASS', 1],
    ],
  );
  assert.deepEqual(cases.loose.arms.with.trials[0].verdicts[0].quotes, ['ahoy there, … ALL  hands']);
  assert.deepEqual([code, card.remaining_human_review_points.length], [1, 2]);
});

test('the parts of long evidence each fit, and together hold every passage', () => {
  const text = fc
    .tuple(fc.constantFrom('ab ', 'é', '語', '😀'), fc.nat(30_000))
    .map(([unit, count]) => Array.from({ length: count }, (_, n) => (n % 50 ? unit : `<${n}>`)).join(''));
  fc.assert(
    fc.property(fc.array(text, { maxLength: 3 }), (texts) => {
      const parts = splitEvidence(
        texts.map((each, index) => ({ label: `F${index}`, text: each })),
        10_000,
      );
      for (const part of parts)
        assert.ok(
          Buffer.byteLength(part.map((piece) => piece.text).join('')) <= 10_000 &&
            part.every((piece) => piece.text.isWellFormed()),
        );
      texts.forEach((whole, index) => {
        const markers = parts
          .flat()
          .filter(({ label }) => label.startsWith(`F${index}`))
          .flatMap((piece) => piece.text.match(/<\d+>/g) ?? []);
        assert.deepEqual([...new Set(markers)], [...(whole.match(/<\d+>/g) ?? [])]);
      });
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('--votes stops once a majority agrees, and shows where the judge disagreed with itself', async () => {
  const cwd = project(
    demoPlugin({
      'evals/sure/test.md': rubric('One', ['PASS: sure']),
      'evals/torn/test.md': rubric('Two', ['PASS: torn']),
    }),
  );
  const torn = ['PASS', 'FAIL', 'PASS'];
  const model = script({
    judge: (judged) =>
      answer(judged, (text) => ({ quotes: ['Ahoy there'], result: text === 'torn' ? torn.shift() : 'PASS' })),
  });
  const { code, text } = await lab(['evaluate', '--votes', '3', '--verbose'], { cwd, model });
  assert.deepEqual([code, model.judgeRequests.length], [0, 5]);
  assert.match(text, /The judge disagreed with itself torn: c1 in 1 of 1 trial/);
});
