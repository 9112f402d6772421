import assert from 'node:assert/strict';
import { test } from 'node:test';
import { demoPlugin, project, rubric } from '../../support/project.ts';
import { loadAt, loadGreet } from '../../support/suites.ts';

const found = ({ cases, warnings }) =>
  [...warnings, ...cases.flatMap((each) => each.warnings)].map(({ code, line }) => `${line} ${code}`);

test('text that YAML cuts or changes gets a warning, and a comment does not', () => {
  const yaml = `schema_version: "1.1" # as the docs say
name: a # short
description: Two words  # set off
execution:
  prompt: Look at issue #212 and fix it
graders:
  - { name: a, type: regex, pattern: "\\bTODO\\b" }
  - { name: b, type: regex, pattern: '\\bTODO\\b #1' }
  - name: c
    type: llm
    criteria: Uses the # sign
`;
  const loaded = loadAt(
    project(
      demoPlugin({ 'evals/a/case.yaml': yaml, 'evals/a/graders/d.md': '---\ntype: regex\npattern: fix #\\d+\n---\n' }),
    ),
  );
  assert.deepEqual(found(loaded), ['5 TEXT_CUT', '7 TEXT_ESCAPED', '11 TEXT_CUT', '3 TEXT_CUT']);
  assert.match(loaded.warnings[0].message, /"#212 and fix it" is lost/);
  assert.deepEqual(found(loadGreet('cases:\n- { prompt: Hi, Sam, assertions: [a] }\n', {}, 'cases.yaml')), [
    '2 TEXT_CUT',
  ]);
});

test('a suite that is known only by its content, and does not parse, is given the cause', () => {
  const broken = '{"query": "a", "should_trigger": true}\n{"query": "b", "should_trigger": false,}\n';
  assert.deepEqual(found(loadGreet(broken, {}, 'triggers.jsonl')), ['2 JSON_INVALID']);
});

test('in JSON, a key given twice and a backspace get a warning', () => {
  const text = '[{"prompt": "C:\\\\bin", "assertions": ["a"],\n"assertions": ["b"],\n"required_regex": ["\\bx"]}]';
  assert.deepEqual(found(loadGreet(text)), ['2 KEY_REPEATED', '3 TEXT_ESCAPED']);
});

test('a placeholder or a file that nothing stages gets a warning, and ordinary braces and outputs do not', () => {
  const prompts = {
    'Greet those in {FIXTURE}': 'PROMPT_PLACEHOLDER',
    'Write to {{outputs_dir}}/a.md': 'PROMPT_PLACEHOLDER',
    'Greet those in evals/fixtures/crew.md': 'INPUT_NOT_STAGED',
    'Greet those in crew.md.': 'INPUT_NOT_STAGED',
    'Summarise report.pdf for me': 'INPUT_NOT_STAGED',
    'Review the code in ./shop-api for faults.': 'INPUT_NOT_STAGED',
    'Create a service in ./shop-api.': null,
    'Write `crew.md`.': null,
    'Audit FIXTURE_ROOT.': 'PROMPT_PLACEHOLDER',
    'Commit in ${MOCK_REPO} now': 'PROMPT_PLACEHOLDER',
    'Why is ${CLAUDE_PLUGIN_ROOT} empty with APP_ROOT=/srv?': null,
    'Why is {{$json.email}} empty in /users/{id}, with ${HOME} set?': null,
    'Fix this:\n```\nprint(f"{NAME}")\n```': null,
    'Write card.md in {workspace}, as on example.com/crew.md': null,
  };
  const list = Object.keys(prompts).map((prompt) => ({ prompt, assertions: ['a'] }));
  const staged = { prompt: 'Read crew.md', files: ['evals/fixtures/crew.md'], assertions: ['a'] };
  const { cases } = loadGreet([...list, staged], { 'skills/greet/evals/fixtures/crew.md': 'Sam' });
  assert.deepEqual(
    cases.map(({ warnings }) => warnings[0]?.code ?? null),
    [...Object.values(prompts), null],
  );
});

test('a criterion in test.md is read whole, however it is wrapped or numbered', () => {
  const criteria = `Each of these:

- [ ] PASS: Greets Sam
  by name, and
warmly
- [ ] PASS: Covers
  - the ship

  - the crew
1. PARTIAL: Is short
2) Ends well

A closing remark.
- a stray item
`;
  const [each] = loadAt(project(demoPlugin({ 'tests/a/test.md': rubric('Hi', []) + criteria }))).cases;
  assert.deepEqual(
    each.graders.map(({ text, weight }) => `${weight} ${text}`),
    ['1 Greets Sam by name, and warmly', '1 Covers - the ship - the crew', '0.5 Is short', '1 Ends well'],
  );
  assert.deepEqual(
    each.warnings.map(({ code }) => code),
    ['CRITERION_IGNORED'],
  );
});

test('a set-up script among the inputs gets a warning, unless the prompt is about it', () => {
  const list = ['Review this branch.', 'Mend setup_repo.sh.'].map((prompt) => ({
    prompt,
    files: ['evals/shop'],
    assertions: ['a'],
  }));
  const { cases } = loadGreet(list, { 'skills/greet/evals/shop/setup_repo.sh': 'git init' });
  assert.deepEqual(
    cases.map(({ warnings }) => warnings.map(({ code }) => code)),
    [['SETUP_NOT_RUN'], []],
  );
});
