import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { NEEDS_LINKS } from '../../support/platform.ts';
import { demoPlugin, project, skillFile, temporaryFolder, write } from '../../support/project.ts';
import { loadAt, loadGreet, stagedPaths } from '../../support/suites.ts';

const one = (fields, files) => loadGreet([{ id: 1, prompt: 'Greet Sam', assertions: ['Greets'], ...fields }], files);
const essence = ({ action, graders, subject, format }) => [format, subject, action.prompt, graders];

test('every dialect gives the same case', () => {
  const [prompt, text] = ['Greet Sam', 'Says "Ahoy"'];
  const [first, ...others] = [
    { skill_name: 'greet', evals: [{ id: 1, prompt, files: [], assertions: [text] }] },
    { skill_name: 'greet', evals: [{ id: 1, prompt, expectations: [text] }] },
    [{ id: 'a', name: 'x', task: prompt, trap: 'Says hello', assertions: [{ id: '1.1', text, trap: 'Hello' }] }],
    { test_cases: [{ prompt, expected_behavior: [text] }], version: 2 },
    { evals: [{ slug: 's', prompt, assertions: [{ text, type: 'structural', passed: true, evidence: 'Yes' }] }] },
    { evals: [{ prompt, assertions: [], expectations: [{ name: 'n', description: text }] }] },
    { SkillName: 'Greet', ' Evals ': [{ Prompt: ` ${prompt}\n`, Assertions: text }] },
  ].map((suite) => loadGreet(suite));
  const [grader] = first.cases[0].graders;
  assert.deepEqual([grader.type, grader.text, grader.partialCredit], ['judge', text, 0]);
  for (const { cases, problems } of others) {
    assert.deepEqual([cases.map(essence), problems, cases[0].warnings], [first.cases.map(essence), [], []]);
  }
});

test('a case is named by its slug, name, id or position, and a repeated name is told apart', () => {
  const labels = [{ id: 7, slug: 's', name: 'n' }, { id: 8, name: 'n' }, { id: 0 }, {}, { name: 'n' }];
  const { cases } = loadGreet(labels.map((each) => ({ ...each, prompt: 'p', assertions: ['a'] })));
  assert.deepEqual(
    cases.map(({ name }) => name),
    ['s', 'n', '0', '4', 'n~2'],
  );
  assert.equal(cases[0].id, 'skills/greet/evals/evals.json#s');
  assert.equal(cases[4].warnings[0].code, 'CASE_NAME_REPEATED');
});

test("a loose skill's case has the same id alone and beside another", () => {
  const skill = (name) => ({
    [`${name}/SKILL.md`]: skillFile(name),
    [`${name}/evals/evals.json`]: [{ id: 1, prompt: 'p', assertions: ['a'] }],
  });
  const root = project({ ...skill('a'), ...skill('b') });
  assert.deepEqual([loadAt(root).cases[1].id, loadAt(root, 'b').cases[0].id], Array(2).fill('b/evals/evals.json#1'));
});

test('expected_output is the reference, or else the only check; a misspelt list of checks is pointed out', () => {
  assert.equal(one({ expected_output: 'Ahoy, Sam' }).cases[0].graders[0].reference, 'Ahoy, Sam');
  const [only] = one({ assertions: undefined, asertions: ['Greets'], expected_output: 'Ahoy, Sam' }).cases;
  assert.deepEqual(
    only.graders.map(({ text, reference }) => [text, reference]),
    [['Ahoy, Sam', null]],
  );
  assert.deepEqual(only.unknownKeys, [{ name: 'asertions', offer: 'assertions', sample: '["Greets"]' }]);
});

test('each faulty case is reported at its line, and the others load', () => {
  const { cases, problems } = loadGreet(`[
    {"prompt": "fine", "assertions": ["a"]},
    {"promt": "x", "assertions": ["a"]},
    {"prompt": "x", "assertions": [{"id": 1}]},
    {"prompt": "x", "assertions": ["a"],
     "files": ["evals/files/gone.csv"]},
    "text",
    {"prompt": "x", "assertions": ["a"], "skill": "gret"},
    {"prompt": "x", "assertions": ["a"], "answers": ["No"]}]`);
  assert.equal(cases.length, 1);
  assert.deepEqual(
    problems.map(({ code, line }) => `${line} ${code}`),
    ['3 PROMPT_MISSING', '4 VALUE_INVALID', '6 INPUT_MISSING', '7 VALUE_INVALID', '8 SKILL_UNKNOWN', '9 VALUE_INVALID'],
  );
  assert.deepEqual([problems[0].fix, problems[4].fix], ['Rename `promt` to `prompt`.', 'Write "greet".']);
});

test("trigger queries and other tools' data are not taken for cases", () => {
  const { cases, problems } = loadGreet([{ query: 'hi', should_trigger: true }], {
    'data/evals.json': { accuracy: 0.9 },
  });
  assert.deepEqual([cases.map(({ action }) => action.kind), problems], [['probe'], []]);
});

test('input files are staged where the prompt says they are, and keep their layout', () => {
  const files = { 'skills/greet/evals/files/a.csv': 'a', 'skills/greet/evals/files/app/main.go': 'b' };
  const staged = (prompt, list) => {
    const [each] = one({ prompt, files: list }, files).cases;
    return [stagedPaths(each), each.action.prompt.slice(prompt.length).trim()];
  };
  assert.deepEqual(staged('Tidy a.csv', ['evals/files/a.csv']), [['a.csv'], '']);
  assert.deepEqual(staged('Tidy a.csv', ['evals\\files\\a.csv']), [['a.csv'], '']);
  assert.deepEqual(staged('Tidy evals/files/a.csv', ['evals/files/a.csv']), [['evals/files/a.csv'], '']);
  assert.deepEqual(staged('Fix app', ['evals/files/app']), [['app/main.go'], '']);
  assert.deepEqual(staged('Tidy a.csv', ['files/a.csv', 'files/app/main.go']), [
    ['a.csv', 'app/main.go'],
    'Input files, in the working directory: app/main.go',
  ]);
});

test('no input can be the skill, the suite, or a file from elsewhere', NEEDS_LINKS, () => {
  const files = { 'skills/greet/evals/a.csv': 'a' };
  const [each] = one({ files: ['SKILL.md', 'evals/evals.json', 'evals'] }, files).cases;
  assert.deepEqual(stagedPaths(each), ['evals/a.csv']);
  assert.deepEqual(
    each.warnings.map(({ code }) => code),
    ['INPUT_WITHHELD', 'INPUT_WITHHELD'],
  );

  const outside = join(write(temporaryFolder(), { 'private.txt': 'x' }), 'private.txt');
  assert.equal(one({ files: [outside] }).problems[0].code, 'INPUT_OUTSIDE');
  const { root } = one({ files: ['link'] });
  symlinkSync(outside, join(root, 'skills/greet/link'));
  assert.equal(loadAt(root).problems[0].code, 'INPUT_OUTSIDE');
  assert.equal(one({ files: [{ path: '../x', content: '' }] }).problems[0].code, 'VALUE_INVALID');
});

test('config.yaml gives the models, the baseline prompt, the tools and the fixtures', () => {
  const root = project({
    '.git/HEAD': '',
    'kit/.claude-plugin/plugin.json': { name: 'kit' },
    'kit/skills/doubt/SKILL.md': skillFile('doubt'),
    'kit/skills/doubt/evals/evals.json': [{ slug: 's', prompt: 'p', assertions: ['a'], fixture: 'dirty' }],
    'kit/trees/dirty/notes.md': 'n',
    'kit/evals/config.yaml': `model: opus\ngrading_model: haiku\nskills:\n  other-key:\n    path: kit/skills/doubt\n    baseline_prompt: Doubt this.\n    fixture_root: kit/trees\n    tools: "Agent, WebFetch"\n`,
  });
  const [each] = loadAt(root, 'kit').cases;
  assert.deepEqual(
    [each.settings.model, each.settings.judgeModel, each.action.baselinePrompt, stagedPaths(each)],
    ['opus', 'haiku', 'Doubt this.', ['notes.md']],
  );
  assert.deepEqual(each.action.tools, {
    granted: ['Read', 'Glob', 'Grep', 'Skill', 'Agent'],
    set: 'listed',
    wanted: ['WebFetch'],
    removed: [],
  });
  write(root, { 'kit/evals/config.yaml': 'skills:\n  doubt: [\n' });
  assert.equal(loadAt(root).problems[0].code, 'YAML_INVALID');
});

test('in a plugin-wide file, a positive must fire, a plain negative must not, and a guardrail may do either', () => {
  const evals = [
    {
      id: 1,
      type: 'positive',
      skill: 'greet',
      prompt: 'a',
      expect: 'greet fires. Is warm.',
      result_shape: 'One line.',
    },
    { id: 2, type: 'Negative', skill: null, prompt: 'b', expect: 'Answers.', reason: 'Not a greeting.' },
    { id: 3, type: 'negative', skill: 'greet', prompt: 'c', expect: 'Insults nobody.' },
    { id: 4, type: 'positive', skill: 'greet', prompt: 'd', expect: 'x', fixture: 'repo clone with a file removed' },
  ];
  const { cases } = loadAt(project(demoPlugin({ 'evals/evals.json': { plugin: 'demo', evals } })));
  assert.deepEqual(
    cases.slice(0, 3).map(({ selection, graders }) => [selection, graders.length]),
    [
      [[{ expect: 'fire', skills: ['greet'] }], 2],
      [[{ expect: 'quiet', skills: [] }], 1],
      [[], 1],
    ],
  );
  assert.match(cases[0].graders[0].text, /Leave aside whether a skill fires/);
  assert.match(cases[2].graders[0].text, /Declining, or asking/);
  assert.match(cases[3].skip.fix, /"fixture": \["repo clone", "NAME"\]/);
});

test('a repo clone leaves out suites, results and what git ignores', () => {
  const { cases } = one(
    { fixture: 'Repo clone' },
    {
      '.gitignore': '*.log\n!keep.log\n/build/\n',
      '.env': 'KEY=1',
      'src/a.log': '',
      'src/keep.log': '',
      'src/build/kept': '',
      'src/.gitignore': 'local\n',
      'src/local': '',
      'build/out': '',
      'graded/iteration-abc/benchmark.json': '{}',
      'skills/greet-workspace/iteration-1/grading.json': '{}',
      'skills/greet-workspace/skill-snapshot/evals/evals.json': [{ prompt: 'old', assertions: ['a'] }],
    },
  );
  assert.deepEqual(cases.map(stagedPaths), [
    ['.claude-plugin/plugin.json', '.gitignore', 'src/.gitignore', 'src/build/kept', 'src/keep.log'],
  ]);
});

test('answers and turns stand on the case or under skill_lab', () => {
  const dialogue = { answers: { 'Which name?': 'Sam' }, turns: ['Shorter.'] };
  for (const fields of [dialogue, { skill_lab: dialogue }]) {
    const { answers, turns } = one(fields).cases[0].action;
    assert.deepEqual({ answers, turns }, dialogue);
  }
});
