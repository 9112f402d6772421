import assert from 'node:assert/strict';
import { test } from 'node:test';
import { answerOf } from '../../../lib/report/answer.ts';
import { factsLine, untestedLine } from '../../../lib/report/summary.ts';
import { renderScorecard } from '../../../lib/report/terminal.ts';
import { plainMessage } from '../../../lib/report/unmeasured.ts';
import { compareCases } from '../../../lib/score/comparison.ts';
import { buildScorecard } from '../../../lib/score/scorecard.ts';
import { armOf, caseOf, trialOf } from '../../../scripts/simulate/cases.ts';

const parts = { skills: ['greet', 'idle'], agents: [], hooks: [] };

function cardOf(cases, more = {}) {
  return buildScorecard({
    run_id: 'RUN',
    skill_name: 'demo',
    stop: null,
    cost_usd: 0,
    duration_ms: 0,
    flags: [],
    scope: { paths: ['my plugin'], filters: [], comparison: [], amount: [], searches: [] },
    provenance: { targets: [{ name: 'demo', arm: 'with', parts }] },
    problems: [],
    warnings: [],
    gates: [],
    cases,
    ...more,
  });
}

const arm = (name, score, fields) => armOf([0, 1, 2, 3].map((index) => trialOf(name + index, score, fields)));
const took = (name) => ({ fired: false, skills: [{ name, own: true, loaded: true }] });
const lineOf = (cases) => answerOf(cardOf(cases)).skills[0].text;

test('a skill that never loaded is given no gain, keeps its loss, and is not called untested', () => {
  const gained = caseOf('a', { with: arm('a', 1, took('toast')), without: arm('b', 0) });
  assert.equal(lineOf([gained]), 'Never loaded: Claude chose toast in all 4 trials');
  assert.deepEqual(untestedLine(cardOf([gained])), ['No case in this run exercised: skill idle.']);
  assert.match(
    lineOf([caseOf('a', { with: arm('a', 0, { fired: false }), without: arm('b', 1) })]),
    /^Never loaded: Claude worked without it in all 4 trials\. Its cases score lower: 0% with it, 100% without/,
  );

  const edited = caseOf(
    'a',
    { with: arm('a', 1, took('toast')), old: arm('b', 0, { fired: true }) },
    { threshold: 0.8 },
  );
  const card = cardOf([edited]);
  card.comparison = compareCases([edited], { ...card.decision, staging: { edited: [], shards: 1 } });
  const { opening, changes, skills, notes } = answerOf(card);
  assert.deepEqual([card.comparison.verdict, opening, changes], ['better', [], []]);
  assert.deepEqual([skills[0].kind, notes], ['never-loaded', []]);
});

test('a gain comes with a warning where the skill seldom loaded, and a case that forbids it does not count', () => {
  const pair = (id, fields, more) => caseOf(id, { with: arm(id, 1, fields), without: arm(`no-${id}`, 0) }, more);
  const used = pair('a', { fired: true });
  assert.match(
    lineOf([used, pair('b', took('toast')), pair('c', took('toast'))]),
    /^Helps: .*\. Loaded in only 4 of 12 trials; Claude chose toast in 8\.$/,
  );
  const quiet = { selection: [{ expect: 'quiet', skills: ['greet'], held: true }] };
  assert.match(
    lineOf([used, pair('b', { fired: false }, quiet), pair('c', { fired: false }, quiet)]),
    /^Helps: [^.]*$/,
  );
});

test('the next step repeats the run, with the flag that grants what was withheld', () => {
  const refused = { hampered: 'Refused.', restrictions: [{ kind: 'tool-denied', tool: 'WebFetch' }] };
  const open = caseOf('a', { with: arm('a', 0, refused) }, { verdict: null, status: 'infra-error' });
  assert.equal(
    answerOf(cardOf([open], { flags: ['--model', 'haiku'] })).next.command,
    "skill-lab evaluate 'my plugin' --model haiku --allow-tools WebFetch",
  );
  // A scorecard of an earlier release does not say what its run was given.
  assert.equal(answerOf(cardOf([open], { scope: undefined })).next.command, 'skill-lab report RUN --open');
});

test('the next step fits what set a trial back', () => {
  const next = (tag, more) => {
    const open = caseOf(
      'a',
      { with: arm('a', 0, { hampered: 'Any words.', hampered_tag: tag }) },
      { verdict: null, status: 'infra-error' },
    );
    const { text, command } = answerOf(cardOf([open], more)).next;
    return `${text} ${command}`;
  };
  assert.match(
    next({ kind: 'server-down', server: 'db', detail: '' }),
    /MCP server db .* skill-lab evaluate 'my plugin' --case a --fresh$/,
  );
  assert.match(
    next({ kind: 'project-widens', file: '.claude/settings.json', keys: ['env'] }),
    /^Take env out of the fixture's .* skill-lab evaluate 'my plugin'$/,
  );
  assert.match(next({ kind: 'policy-denied', tools: ['Bash'], removed: true }), / --disallow-tools Bash$/);
  assert.match(next({ kind: 'sandbox-failed', host: 'claude', detail: '' }), /skill-lab doctor$/);
  assert.match(next(undefined), /skill-lab doctor$/);
});

test('a rehearsal that passes leads to the plan of a real run', () => {
  const passed = caseOf('a', { with: arm('a', 1) }, { model: 'haiku' });
  const { rehearsal, next } = answerOf(cardOf([passed], { scripted: true, flags: ['--model-script', 'a.yaml'] }));
  assert.match(rehearsal, /^SCRIPTED REHEARSAL/);
  assert.equal(next.command, "skill-lab evaluate 'my plugin' --dry-run");
});

test('different thresholds are said with the cases that each is for', () => {
  const cases = [0.8, 0.8, 0.5].map((threshold, index) =>
    caseOf(`c${index}`, { with: arm('a', 1) }, { threshold, action: threshold < 0.8 ? 'probe' : 'conversation' }),
  );
  assert.equal(factsLine(cardOf(cases)), 'The score needed to pass is 80% for 2 cases and 50% for 1 probe.');
});

test('a long run lists only the cases that need a look, and never cuts a name', () => {
  const name = 'a-name-that-is-longer-than-the-room-beside-the-figures-of-its-row-in-the-table';
  const passing = Array.from({ length: 30 }, (_, index) => caseOf(`case${index}x`, { with: arm(`a${index}`, 1) }));
  const card = cardOf([...passing, caseOf(name, { with: arm('b', 0.85) })], { scripted: true });
  const [short, whole] = [false, true].map((verbose) =>
    renderScorecard(card, '.', { width: 80, colour: false }, { verbose }),
  );
  assert.match(short, new RegExp(`^${name}\n +PASS +85% .*\n30 cases passed at 90% or more`, 'm'));
  assert.deepEqual([/case7x/.test(short), /case7x/.test(whole), /SCRIPTED REHEARSAL/.test(short)], [false, true, true]);
});

test("an error's cause is its message, without the API's wrapping, even where that was cut", () => {
  const body = '{"type":"error","error":{"type":"api_error","message":"Say \\"when\\""},"request_id":"req_1"}';
  assert.equal(plainMessage(`The judge failed: 500 ${body}`), 'The judge failed: 500 Say "when".');
  assert.equal(plainMessage(`API Error: 500 ${body.slice(0, -9)}…`), plainMessage(`API Error: 500 ${body}`));
  assert.equal(plainMessage('The trial ran out of time.'), 'The trial ran out of time.');
});

test('an edit that is proven worse heads its report, though it also fails a gate', () => {
  const many = (name, score) => armOf([0, 1, 2, 3, 4, 5].map((index) => trialOf(name + index, score)));
  const headlineAt = (score) => {
    const edited = caseOf('a', { with: many('a', score), old: many('b', 1) });
    const card = { ...cardOf([edited]), hard_gates_passed: false };
    card.comparison = compareCases([edited], { ...card.decision, staging: { edited: [], shards: 1 } });
    return answerOf(card).headline.text;
  };
  assert.deepEqual([headlineAt(0), headlineAt(1)], ['Worse: the edit broke 1 case.', 'A hard gate failed.']);
});
