import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { scorecardSchema } from '../../../lib/model/scorecard.ts';
import { chooseCheckpoint } from '../../../lib/score/checkpoints.ts';
import { checkShapes } from '../../../lib/suite/skill-lab-shape.ts';
import { ROOT } from '../../../scripts/harness.ts';
import { lab } from '../../support/in-process.ts';
import { bin, start } from '../../support/lab.ts';
import { project, read, skillFile } from '../../support/project.ts';

const trigger = {
  id: 'a',
  prompt: 'Tidy this',
  split: 'train',
  expected: { should_trigger: true },
  tags: [],
  rationale: 'Plain.',
};
const assertions = [{ id: 'x', type: 'any', severity: 'HARD' }];
const output = {
  id: 'a',
  prompt: 'Tidy',
  split: 'held-out',
  input_files: ['a.csv'],
  human_review_points: [],
  assertions,
};
const criterion = {
  criterion_id: 'c',
  score: 1,
  passed: true,
  severity: 'Hard',
  expected: '',
  observed: false,
  evidence: ['seen'],
};

test('each command prints its usage for --help and for no argument, and ERROR for what it cannot use', async () => {
  const cwd = project();
  for (const [name, ...mode] of [['validate'], ['eval', '--validate-only'], ['aggregate'], ['compare']]) {
    const run = (...args) => bin(`skill-lab-${name}`, args, { cwd });
    const [help, bare, unknown, missing] = await Promise.all([
      run('-h'),
      run(),
      run('--nope', 'x'),
      run(...mode, 'absent'),
    ]);
    assert.deepEqual([help.code, bare.code, unknown.code, missing.code], [0, 2, 1, 1], name);
    assert.deepEqual([bare.stdout, unknown.stdout, missing.stdout], ['', '', '']);
    for (const text of [help.stdout, bare.stderr]) assert.match(text, /^Usage: /);
    for (const { stderr } of [unknown, missing]) assert.match(stderr, /^ERROR: /);
  }
});

test('skill-lab-validate and --validate-only keep their output', async () => {
  const cwd = project({
    'good/SKILL.md': skillFile('good'),
    'good/evals/output-evals.json': [output],
    'bad/SKILL.md': skillFile('Other', { body: 'TODO and FIXME' }),
    'bad/evals/trigger-evals.json': [],
    'none/evals/output-evals.json': '{',
  });
  const good = await bin('skill-lab-validate', ['bad', 'good'], { cwd });
  assert.deepEqual([good.code, good.stdout], [0, 'skill-lab-validate: good\nOK: no findings\nRESULT: PASS\n']);
  const bad = await bin('skill-lab-validate', ['bad'], { cwd });
  assert.match(
    bad.stdout,
    /\nERROR NAME_INVALID: .*\nERROR NAME_DIR_MISMATCH: .*\nWARNING FORBIDDEN_PLACEHOLDER: .*\nERROR EVAL_CASES_EMPTY: trigger: .*\nRESULT: FAIL \(3 error\(s\)\)\n$/,
  );
  const none = await bin('skill-lab-validate', ['--json', 'none'], { cwd });
  assert.ok(
    none.stdout.startsWith(
      `{"skill_dir":"${cwd}/none","skill_name":"none","passed":false,"error_count":2,"findings":[{"severity":"error","code":"MISSING_SKILL_MD","message":`,
    ),
  );
  const suites = await bin('skill-lab-eval', ['--validate-only', 'bad'], { cwd });
  const checks = [
    {
      path: `${cwd}/bad/evals/trigger-evals.json`,
      kind: 'trigger',
      ok: false,
      message: 'trigger: There are no cases.',
    },
  ];
  assert.deepEqual([suites.code, suites.json], [1, { skill_dir: `${cwd}/bad`, passed: false, error_count: 1, checks }]);
});

test('the shape rules give their codes in order', () => {
  for (const [kind, content, codes] of [
    ['trigger', { cases: [trigger] }, []],
    ['trigger', [{ query: 'Tidy', should_trigger: true }], []],
    ['trigger', '', ['EVAL_INVALID_JSON']],
    ['trigger', 'null', ['EVAL_INVALID_JSON']],
    ['trigger', {}, ['EVAL_CASES_MISSING']],
    [
      'trigger',
      [trigger, 7, { ...trigger, split: 'test' }, trigger],
      ['EVAL_CASE_NOT_OBJECT', 'EVAL_DUPLICATE_ID', 'EVAL_SPLIT_INVALID', 'TRIGGER_CASE_INVALID'],
    ],
    ['trigger', [{ ...trigger, expected: { should_trigger: 'yes' } }], ['TRIGGER_CASE_INVALID']],
    ['output', [{ ...output, assertions: ['a string'] }], ['OUTPUT_CASE_INVALID']],
    ['output', [{ ...output, assertions: [{ ...assertions[0], severity: 'soft' }] }], ['OUTPUT_CASE_INVALID']],
  ]) {
    const [{ problems }] = checkShapes(project({ [`evals/${kind}-evals.json`]: content }));
    assert.deepEqual(
      problems.map(({ code }) => code),
      codes,
      JSON.stringify(content),
    );
  }
});

test("aggregate takes the plain mean, follows the gates, and keeps the evaluator's words", async () => {
  const criteria = [
    { ...criterion, score: 0.1, minimal_fix: 'None.' },
    { ...criterion, score: 0.2, severity: 'info', evidence: [] },
  ];
  const cwd = project({
    'fine.json': { run_id: 'r', criteria, summary: { passed: true }, recommended_next_action: 'Ship.' },
    'gate.json': [{ ...criterion, passed: false }],
    'bad.json': [criterion, { ...criterion, observed: null }],
  });
  const { code, json } = await bin('skill-lab-aggregate', ['fine.json'], { cwd });
  scorecardSchema.parse(json);
  assert.deepEqual(
    [code, json.overall_score, json.stop_reason, json.skill_name],
    [0, 0.15000000000000002, 'passed', 'unknown'],
  );
  assert.deepEqual(
    [json.criteria[0], json.summary, json.recommended_next_action],
    [{ ...criteria[0], severity: 'hard' }, { passed: true }, 'Ship.'],
  );
  assert.deepEqual(
    json.warnings.map((each) => each.code),
    ['PASS_WITHOUT_EVIDENCE'],
  );

  const gate = await bin('skill-lab-eval', ['--aggregate', 'gate.json', '--out', 'card.json'], { cwd });
  assert.deepEqual(
    [gate.code, gate.stdout, JSON.parse(read(cwd, 'card.json')).stop_reason],
    [1, 'wrote card.json\n', 'hard_gate_failed'],
  );
  const bad = await lab(['aggregate', 'bad.json'], { cwd });
  assert.deepEqual([bad.code, bad.stdout], [1, '']);
  assert.match(bad.stderr, /^ERROR: bad.json:\d+: `\[1\].observed` is null/);
});

test('a validate report becomes criteria, through the shell function or directly', async () => {
  const findings = [
    { severity: 'error', code: 'NAME_MISSING', message: 'No name.' },
    { severity: 'note', message: 'Odd.' },
  ];
  const cwd = project({ 'report.json': { skill_name: 'tidy', findings }, 'clean.json': { findings: [] } });
  const script = 'set -eu; source "$0"; skill_lab_criteria_from_validate_report "$@"; echo after >&2';
  const remap = (...args) => start('bash', ['-c', script, join(ROOT, 'lib/common.sh'), ...args], { cwd }).ended;
  const { json } = await remap('report.json', '-r1', 'tidy');
  const failed = { score: 0, passed: false, expected: 'package validation passes' };
  assert.deepEqual([json.run_id, json.skill_name, json.remaining_human_review_points.length], ['-r1', 'tidy', 1]);
  assert.deepEqual(json.criteria, [
    { criterion_id: 'NAME_MISSING', ...failed, observed: 'No name.', evidence: ['NAME_MISSING'], severity: 'hard' },
    { criterion_id: 'FINDING', ...failed, observed: 'Odd.', evidence: ['FINDING'], severity: 'info' },
  ]);
  assert.equal((await remap('clean.json', 'r', 'tidy')).json.criteria[0].passed, true);
  const empty = await remap('report.json', '', 'tidy');
  assert.deepEqual([empty.code, empty.stderr.includes('after')], [1, false]);
  const direct = await lab(['aggregate', 'report.json'], { cwd });
  assert.deepEqual([direct.code, direct.json.skill_name, direct.json.criteria], [1, 'tidy', json.criteria]);
});

test('checkpoints are ranked by gates, score, files, time, id and position', async () => {
  const at = (fields) => ({ score: 0.5, hard_gates_passed: true, ...fields });
  for (const [loser, winner] of [
    [{ score: 1, hard_gates_passed: false }, {}],
    [{ file_count: 1 }, { score: 0.6, file_count: 9 }],
    [{}, { file_count: 9 }],
    [
      { created_at: '2026-02', id: 'a' },
      { created_at: '2026-01', id: 'b' },
    ],
    [{ id: 'c2' }, { id: 'c10' }],
  ]) {
    assert.deepEqual(chooseCheckpoint([at(loser), at(winner), at({ ...winner, later: true })]).selected, at(winner));
  }
  const cwd = project({
    'index.json': { checkpoints: [at({ id: 'a' }), at({ hard_gates_passed: false })] },
    'none.json': [],
  });
  const best = await lab(['compare', 'index.json'], { cwd });
  assert.deepEqual(
    [best.code, best.json],
    [0, { selected: at({ id: 'a' }), reason: 'best_valid_checkpoint', valid_count: 1, candidate_count: 2 }],
  );
  const none = await bin('skill-lab-compare', ['none.json'], { cwd });
  assert.deepEqual([none.code, none.json], [1, { selected: null, reason: 'no_valid_checkpoint', candidates: [] }]);
});
