// Reads the reports as a person would, and holds each verdict against the figures that are printed beside it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { answerOf } from '../../../lib/report/answer.ts';
import { headingsOf, renderCase } from '../../../lib/report/html/case.tsx';
import { renderPage } from '../../../lib/report/html/page.tsx';
import { improvementView } from '../../../lib/report/improvement.ts';
import { renderMarkdown } from '../../../lib/report/markdown.ts';
import { groupResultOf } from '../../../lib/report/models/table.ts';
import { groupView } from '../../../lib/report/models/view.ts';
import { renderStatusMarkdown } from '../../../lib/report/status.ts';
import { renderScorecard } from '../../../lib/report/terminal.ts';
import { renderTuning } from '../../../lib/report/tuning.ts';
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
      const delta = arms.without ? arms.with.score - arms.without.score : null;
      return caseOf(`case-${skill}-${index}`, arms, { ...outcome, subject, delta, threshold: THRESHOLD });
    });
  }).flat();
  const card = buildScorecard({
    ...{ run_id: 'RUN', skill_name: 'demo', stop: null, cost_usd: 0, duration_ms: 0, flags: [], cases },
    scope: { paths: [], filters: [], comparison: [], amount: [], searches: [] },
    provenance: { targets: [] },
    started_at: '',
    ...{ problems: [], warnings: [], gates: [] },
  });
  if (baseline === 'old')
    card.comparison = compareCases(cases, { ...card.decision, staging: { edited: [], shards: 1 } });
  return card;
}

const roundsUp = ({ verdict, arms }) => verdict !== 'PASS' && arms.with.score >= THRESHOLD - 0.005;

/** The page's words. A row of the plot is read as the claim that its colour makes. Cases are slow, so few are shown. */
function pageText(card) {
  const answer = answerOf(card);
  const content = { views: new Map(), attachments: new Map(), budget: 0 };
  const shown = card.cases.filter(roundsUp).slice(0, 1);
  const rendered = new Map(shown.map((each) => [each, renderCase(each, headingsOf(answer)(each), content)]));
  const tones = { better: 'better', pass: 'better', worse: 'worse', fail: 'worse' };
  return renderPage(card, { answer, edit: [], trend: [], rendered, notices: [] })
    .match(/<body>(.*)<\/footer>/s)[1]
    .replace(
      /<svg class="(\w+)".*?class="number[^>]*>(\S+) <span[^>]*>\((.*?)\)/g,
      (_, tone, delta, range) => `\nplotted ${tones[tone] ?? 'no clear effect'} (${delta} points; likely ${range})\n`,
    )
    .replace(
      /(PARTIAL|FAIL)<\/span>.*?<b>(\d+%)<\/b> (?:now|with)<.*?>Score<\/th>(.*?)<\/tr>/gs,
      (_, verdict, row, cells) => {
        const scores = cells.match(/\d+%/g);
        return `${verdict} ${row}\n${verdict} ${card.comparison.baseline === 'old' ? scores.at(-1) : scores[0]}`;
      },
    )
    .replace(/<\/(a|p|li|div|h\d)>/g, '\n')
    .replace(/<[^>]*>/g, '');
}

function modelsText(scorecard) {
  const models = [{ name: 'm', host: 'claude', run_id: 'RUN', scorecard }];
  const { table, cases } = groupView(groupResultOf({ run_id: 'ALL', judge_host: 'claude', warnings: [] }, models));
  const claims = table.map((lines) => {
    const cell = (title) => lines.find(({ label }) => label === title)?.cells[0].text;
    return `${cell('Effect')?.replace('Not clear', 'no clear effect')} (${cell('Difference')} points; likely ${cell('Likely')})`;
  });
  return [...claims, ...cases.map(({ cells }) => cells[0].text)].join('\n');
}

const WIDE = { width: 1000, colour: false };
const OUTPUTS = {
  HTML: pageText,
  'the table of models': modelsText,
  terminal: (card) => renderScorecard(card, 'run', WIDE, { verbose: true }),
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

const random = seeded(31);
const endsAtZero = ({ verdict, interval }) =>
  verdict !== 'inconclusive' && interval.some((end) => Math.abs(end) < 0.005);
// Rendering is what costs, so of the cards that rounding cannot trouble only some are kept.
const cards = times(150, () => seededCard(random)).filter(
  ({ cases, comparison }, index) => index % 8 === 0 || cases.some(roundsUp) || comparison.skills.some(endsAtZero),
);
const estimates = cards.flatMap(({ comparison }) => comparison.skills);

test('a verdict and its figures agree as printed, in every output', () => {
  const edges = [estimates.filter(endsAtZero).length, cards.flatMap(({ cases }) => cases).filter(roundsUp).length];
  assert.ok(Math.min(...edges) >= 10, String(edges));

  for (const [output, render] of Object.entries(OUTPUTS)) {
    const seen = new Set();
    const texts = cards.map(render);
    if (output === 'HTML') assert.match(texts.join(''), /^(?=.*plotted better)(?=.*plotted worse)/s);
    for (const text of texts) {
      for (const [claim, word, delta, range] of text.matchAll(CLAIM)) {
        const [low, high] = range.split(' to ').map(Number);
        assert.ok(AGREES[word.toLowerCase()](low, high) && low <= delta && delta <= high, `${output}: ${claim}`);
        seen.add(word.toLowerCase());
      }
      for (const [claim, verdict, score] of text.matchAll(/\b(PASS|PARTIAL|FAIL)(?: at)?[\s|]+(\d+)%/g)) {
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

/** Each gives what it prints of an estimate. */
const OF_ONE_ESTIMATE = {
  status({ delta, interval, verdict }) {
    const row = { name: 'a', kind: 'skill', state: 'fresh', description_tokens: 0, body_tokens: 0 };
    const skills = [{ ...row, gain: delta, gain_interval: interval, gain_verdict: verdict }];
    return renderStatusMarkdown({ skills, plugins: [] }).replaceAll('\\', '');
  },
  improve({ delta, interval, verdict }) {
    const confirmation = { attempt: 0, held_out: true, cases: [], delta, interval };
    return improvementView({ verdict, file: '', attempts: [], confirmation }).conclusion.join(' ');
  },
  tune({ delta, interval, verdict }) {
    const rates = { before: { probes: 0 }, after: { probes: 0 } };
    // Its interval is taken over probes, and may leave 0 out where the staged trials prove nothing.
    const own = [verdict === 'better' ? interval[0] : delta / 2, interval[1]];
    const held_out = { attempt: 1, recall: rates, false_matches: rates, delta, interval: own };
    return renderTuning({ verdict, probes: {}, attempts: [], held_out, notes: [], cost_usd: 0, diff: null }, WIDE);
  },
};

test('a gain is printed with 0 outside its range just where it is proven, by status and the searches', () => {
  for (const estimate of estimates.filter(({ delta }) => delta > 0))
    for (const [output, render] of Object.entries(OF_ONE_ESTIMATE)) {
      const [claim, ...figures] = render(estimate).match(/(\+?\d+) (?:points )?\(.*?([+-]?\d+) to ([+-]?\d+)\)/);
      const [delta, low, high] = figures.map(Number);
      assert.ok(low > 0 === (estimate.verdict === 'better') && low <= delta && delta <= high, `${output}: ${claim}`);
    }
});
