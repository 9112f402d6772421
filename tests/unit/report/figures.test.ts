// Reads the reports as a person would, and holds each verdict against the figures that are printed beside it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { renderMarkdown } from '../../../lib/report/markdown.ts';
import { renderScorecard } from '../../../lib/report/terminal.ts';
import { decideCase } from '../../../lib/score/case-verdict.ts';
import { compareCases } from '../../../lib/score/comparison.ts';
import { buildScorecard } from '../../../lib/score/scorecard.ts';
import { armOf, caseOf, trialOf } from '../../../scripts/simulate/cases.ts';
import { seeded } from '../../../scripts/simulate/worlds.ts';

const THRESHOLD = 0.8;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Small steady differences are proven with a range that ends at 0, and scores near 80% round to the threshold. */
function seededCard(random) {
  const pick = (...values) => values[Math.floor(random() * values.length)];
  const [baseline, runs, steps] = [pick('without', 'old'), pick(2, 3, 6, 12), pick(1, 3, 6, 300)];
  let serial = 0;
  const arm = (level) =>
    armOf(
      times(runs, () => {
        const score = times(steps, () => random() < level).filter(Boolean).length / steps;
        return trialOf(`t${serial++}`, score);
      }),
    );
  const cases = times(pick(1, 2), (skill) => {
    const [before, shift] = [pick(0.3, 0.795, 0.8), pick(-0.3, -0.03, 0, 0.03, 0.19)];
    return times(pick(1, 3, 8), (index) => {
      const arms = { with: arm(before + shift), [baseline]: arm(before) };
      const outcome = decideCase(arms.with.trials, { threshold: THRESHOLD, hard: [], selection: [] });
      const subject = { kind: 'skill', name: `skill-${skill}` };
      return caseOf(`case-${skill}-${index}`, arms, { ...outcome, subject, threshold: THRESHOLD });
    });
  }).flat();
  const card = buildScorecard({
    ...{ run_id: 'RUN', skill_name: 'demo', stop: null, cost_usd: 0, duration_ms: 0, flags: [], cases },
    scope: { paths: [], filters: [], comparison: [], amount: [], searches: [] },
    provenance: { targets: [] },
    ...{ problems: [], warnings: [], gates: [] },
  });
  if (baseline === 'old')
    card.comparison = compareCases(cases, { ...card.decision, staging: { edited: [], shards: 1 } });
  return card;
}

const OUTPUTS = {
  terminal: (card) => renderScorecard(card, 'run', { width: 1000, colour: false }, { verbose: true }),
  Markdown: (card) => renderMarkdown(card).replace(/[\\*]/g, ''),
};

const CLAIM =
  /\b(helps|better|hurts|worse|no clear effect|no loss found)\b[^.\n]*?\(([+-]?\d+) points; likely ([^)]*)\)/gi;
const AGREES = {
  helps: (low) => low > 0,
  better: (low) => low > 0,
  hurts: (_, high) => high < 0,
  worse: (_, high) => high < 0,
  'no clear effect': (low, high) => low <= 0 && high >= 0,
  'no loss found': (_, high) => high >= 0,
};

test('a verdict and its figures agree as printed, in every output', () => {
  const random = seeded(31);
  const cards = times(150, () => seededCard(random));
  const endsAtZero = cards
    .flatMap(({ comparison }) => comparison.skills)
    .filter(({ verdict, interval }) => verdict !== 'inconclusive' && interval.some((end) => Math.abs(end) < 0.005));
  const roundsUp = cards
    .flatMap(({ cases }) => cases)
    .filter(({ verdict, arms }) => verdict !== 'PASS' && arms.with.score >= THRESHOLD - 0.005);
  assert.ok(endsAtZero.length >= 10 && roundsUp.length >= 10, `${endsAtZero.length}, ${roundsUp.length}`);

  for (const [output, render] of Object.entries(OUTPUTS)) {
    const seen = new Set();
    for (const text of cards.map(render)) {
      for (const [claim, word, delta, range] of text.matchAll(CLAIM)) {
        const [low, high] = range.split(' to ').map(Number);
        assert.ok(AGREES[word.toLowerCase()](low, high) && low <= delta && delta <= high, `${output}: ${claim}`);
        seen.add(word.toLowerCase());
      }
      for (const [claim, verdict, score] of text.matchAll(/\b(PASS|PARTIAL|FAIL)[\s|]+(\d+)%/g)) {
        assert.equal(score >= 100 * THRESHOLD, verdict === 'PASS', `${output}: ${claim}`);
        seen.add(verdict);
      }
    }
    const unseen = ['helps', 'better', 'hurts', 'worse', 'no clear effect', 'PARTIAL'].filter(
      (each) => !seen.has(each),
    );
    assert.deepEqual(unseen, [], output);
  }
});
