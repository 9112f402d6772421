import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { KEY_TABLE, rowsAt } from '../../../lib/model/key-table.ts';
import { simpleKey, vocabularyOf } from '../../../lib/suite/vocabulary.ts';
import { demoPlugin, project, skillFile } from '../../support/project.ts';
import { loadAt, loadGreet, stagedPaths } from '../../support/suites.ts';

/** Loads one case for each row, in one file. */
function rows(list, files) {
  const { cases, problems } = loadGreet(
    list.map(([fields]) => ({ prompt: 'Greet Sam', ...fields })),
    files,
  );
  assert.deepEqual(problems, []);
  return cases.map((each, index) => [each, list[index][1], JSON.stringify(list[index][0])]);
}

function brief({ type, text, pattern, flags, match, target, path, exists, tool, max, inputMatch }) {
  if (type === 'judge') return text;
  if (type === 'regex')
    return `${match === 'contains' ? '' : '!'}/${pattern}/${flags}${target.path ? ` in ${target.path}` : ''}`;
  return type === 'file_exists'
    ? `${exists ? '' : '!'}file ${path}`
    : `${max === 0 ? '!' : ''}${tool}(${inputMatch ?? ''})`;
}

test('the manual lists the table, in which no name has two meanings', () => {
  const manual = readFileSync(new URL('../../../docs/migrating.md', import.meta.url), 'utf8');
  for (const level of Object.keys(KEY_TABLE)) {
    const rows = rowsAt(level);
    const lines = rows.map(
      ({ meaning, about, spellings }) =>
        `| \`${meaning}\` | ${about} | ${spellings
          .slice(1)
          .map((key) => `\`${key}\``)
          .join(', ')} |`,
    );
    assert.ok(manual.includes(`| --- |\n${lines.join('\n')}\n\n`), `docs/migrating.md must have:\n${lines.join('\n')}`);
    const names = rows.flatMap(({ spellings }) => spellings.map(simpleKey));
    assert.deepEqual(names, [...new Set(names)]);
  }
});

test('a key that is not in the table is no check, whatever its words', () => {
  const words =
    'expected must not negative failure doesnt forbidden required contain regex phrases keywords files notes'.split(
      ' ',
    );
  const keys = fc.array(fc.constantFrom(...words), { minLength: 2, maxLength: 3 }).map((each) => each.join('_'));
  const unknown = fc.sample(keys, { seed: 28, numRuns: 200 }).filter((key) => !vocabularyOf().case.meaning(key));
  const list = ['expected_negative_keywords', ...unknown].map((key) => [
    { assertions: ['Greets'], [key]: ['gratis'] },
    key,
  ]);
  for (const [{ graders, skip, unknownKeys }, key] of rows(list))
    assert.deepEqual([graders.map(brief), skip, unknownKeys.map(({ name }) => name)], [['Greets'], null, [key]]);
});

test("a project's own keys and types mean what it maps them to, even against the table", () => {
  const keys = {
    says: 'prompt',
    must_have: 'must_match',
    route: 'judged',
    context: 'remark',
    mood: 'remark',
    'assertion.wants': 'value',
    'assertion.colour': 'remark',
    'type.has': 'contains',
    'type.word_count': 'llm_judge',
    'type.reply_lacks': 'not_contains',
    'type.exit_status': 'remark',
  };
  const assertions = [
    { type: 'has', wants: 'Ahoy', colour: 'red' },
    { type: 'word_count', value: 3 },
    'reply_lacks:Hello',
    'exit_status:ok',
  ];
  const suite = [{ says: 'Greet Sam', assertions, must_have: ['^A'], route: 'fast', context: 'Old', mood: 'calm' }];
  const before = loadGreet(suite);
  assert.deepEqual(
    before.cases[0].unknownKeys.map(({ name }) => name).sort(),
    Object.keys(keys)
      .filter((key) => key !== 'context')
      .sort(),
  );
  const {
    cases: [after],
    warnings,
  } = loadGreet(suite, { 'skill-lab.yaml': `keys: ${JSON.stringify(keys)}` });
  assert.deepEqual([after.action.prompt, after.skip, after.unknownKeys, warnings], ['Greet Sam', null, undefined, []]);
  assert.deepEqual(after.graders.map(brief), [
    '/Ahoy/i',
    'The work passes this check: type: word_count; value: 3',
    '!/Hello/i',
    '/^A/',
    'The work agrees with this. route: "fast"',
  ]);
  const [fault] = loadGreet(suite, { 'skill-lab.yaml': 'keys:\n  says: promt\n' }).problems;
  assert.deepEqual([fault.code, fault.line, fault.fix], ['MEANING_UNKNOWN', 2, 'Write `prompt`.']);
});

test('each list of checks has the meaning of its row', () => {
  const list = [
    [{ process_assertions: ['Asks first'], successCriteria: { tone: 'Is warm' } }, ['Asks first', 'tone: Is warm']],
    [
      { forbidden_behaviors: ['Shouts'], fail: ['Lies'] },
      ['This does not happen: Shouts', 'This does not happen: Lies'],
    ],
    [{ must_contain: [{ regex: 'a+' }], max_words: 2 }, ['/a+/i', '!/^\\s*(?:\\S+\\s+){2}\\S/']],
    [{ expected_script: 'None', ground_truth: 'A greeting' }, ['A greeting']],
    [{ required_regex: ['^A'], forbidden_regex: ['(?i)hello'] }, ['/^A/', '!/hello/ui']],
    [{ must_contain: ['a.b'], mustNotContain: 'x', contains_any: ['p', 'q'] }, ['/a\\.b/i', '!/x/i', '/p|q/i']],
    [{ must_include: ['a risk'] }, ['Includes this, whether in these words or in substance: a risk']],
    [
      { expected: { output_contains: ['Ahoy'] }, expected_repo_state: ['No changes'] },
      ['No changes (repo state)', '/Ahoy/i'],
    ],
    [{ expected_files: ['card.md'], forbidden_tools: ['bash'] }, ['file **/card.md', '!Bash()']],
    [{ expected_script: 'scripts/go.py', ground_truth: 'A greeting' }, ['A greeting', 'Bash(go\\.py)']],
  ];
  for (const [{ graders, skip, warnings }, expected, label] of rows(list)) {
    assert.deepEqual([graders.map(brief), skip, warnings], [expected, null, []], label);
  }
});

test('a typed assertion is checked by code where it says what to look for, and otherwise by the judge', () => {
  const list = [
    [{ type: 'content_contains', value: 'Ahoy', description: 'House word' }, ['/Ahoy/i']],
    [{ type: 'MUST_NOT_CONTAIN', phrase: 'Hello', case_sensitive: true }, ['!/Hello/']],
    [{ type: 'contains_all', terms: ['a', 'b'] }, ['/a/i', '/b/i']],
    [{ check: 'not-regex', pattern: '/x$/m' }, ['!/x$/m']],
    [{ text: 'Ends well', pattern: '!$' }, ['/!$/']],
    [{ type: 'file_contains', path: 'a.md', value: 'Sam' }, ['/Sam/i in a.md']],
    [{ type: 'file_not_exists', path: 'tmp/a' }, ['!file tmp/a']],
    [{ name: 'warm', check: 'Is warm' }, ['Is warm']],
    [{ type: 'structural', claim: 'Mentions --dry-run' }, ['Mentions --dry-run']],
    [{ type: 'contains', pattern: '是|否' }, ['/是|否/i']],
    [{ type: 'not_contains', text: 'Hello' }, ['Hello (type: not_contains)']],
    [{ text: 'Shouts', negate: true }, ['This does not happen: Shouts']],
    [{ type: 'llm_judge', criterion: 'Is warm' }, ['Is warm']],
    [{ type: 'semantic', text: 'Is short', max: 3 }, ['Is short (type: semantic; max: 3)']],
  ].map(([check, expected]) => [{ assertions: [check] }, expected]);
  for (const [{ graders, skip, warnings }, expected, label] of rows(list)) {
    assert.deepEqual([graders.map(brief), skip, warnings], [expected, null, []], label);
    assert.equal(
      graders.reduce((sum, { weight }) => sum + weight, 0),
      1,
      label,
    );
  }
});

test('a case whose check or input cannot be taken is skipped, though it has others', () => {
  const list = [
    [{ checks: [{ type: 'script', text: 'Tests pass', command: 'pytest' }] }, /runs a program/],
    [{ required_regex: ['('] }, /cannot be searched for/],
    [{ expected_tools: ['teleport'] }, /tool teleport/],
    [{ expected_skill: 'absent' }, /no skill "absent"/],
    [{ scaffold: 'nowhere' }, /names no folder or file/],
    [{ messages: [{ role: 'assistant', content: 'Hi' }] }, /not text from the user/],
    [{ enabled: false }, /switches this case off/],
  ].map(([fields, expected]) => [{ assertions: ['Greets'], ...fields }, expected]);
  for (const [{ skip }, expected, label] of rows(list)) assert.match(skip?.message ?? '', expected, label);
});

test('remarks are passed over, and all else that is not used is an unknown key', () => {
  const list = [
    [{ notes: 'n', _mine: 'm', assertions: [{ text: 'a', id: 1 }] }, []],
    [{ checks: { contains: ['a'], max_lines: 3, json: true } }, ['max_lines', 'json']],
    [
      { checks: [{ contains: 'a' }, { no_emoji: true }, { type: 'lines', value: 3 }] },
      ['assertion.no_emoji', 'type.lines'],
    ],
    [
      { assertions: ['a'], setup: 'Two branches', verdict: 'no', expected_script: 'x = 1' },
      ['setup', 'verdict', 'expected_script'],
    ],
  ];
  for (const [{ skip, unknownKeys = [] }, expected, label] of rows(list))
    assert.deepEqual([skip, unknownKeys.map(({ name }) => name)], [null, expected], label);
});

test('scaffolds, fixtures and context reach the trial, and a probe too', () => {
  const files = { 'skills/greet/templates/app/main.js': '', 'skills/greet/evals/fixtures/crew.md': '' };
  const list = [
    [{ scaffold: 'app', assertions: ['a'] }, ['Greet Sam', 'main.js']],
    [
      { fixture: 'crew.md', should_trigger: true },
      ['Greet Sam\n\nInput files, in the working directory: crew.md', 'crew.md'],
    ],
    [{ context: 'We are at sea.', should_trigger: true }, ['We are at sea.\n\nGreet Sam']],
    [{ context: 'Tests whether it greets.', assertions: ['a'] }, ['Greet Sam']],
    [{ prompt: 'See a/b.md', files: { 'a/b.md': 'x' }, assertions: ['a'] }, ['See a/b.md', 'a/b.md']],
    [{ prompt: 'See c.md', files: [{ src: 'crew.md', dest: 'c.md' }], assertions: ['a'] }, ['See c.md', 'c.md']],
  ];
  for (const [each, expected, label] of rows(list, files)) {
    assert.deepEqual(
      [[each.action.prompt, ...stagedPaths(each)], each.skip, each.warnings],
      [expected, null, []],
      label,
    );
  }
});

test('which skill must fire is taken only from keys that say so', () => {
  const list = [
    [{ expected_skill: 'greet', assertions: ['a'] }, 'conversation fire'],
    [{ expected_skill: null, assertions: ['a'] }, 'conversation quiet'],
    [{ skills: ['greet'], category: 'negative', expected: null, assertions: ['a'] }, 'conversation'],
    [{ should_trigger: false }, 'probe quiet'],
    [{ skill: 'greet', category: 'negative' }, 'conversation CHECKS_MISSING'],
  ];
  for (const [{ action, selection, skip }, expected, label] of rows(list)) {
    assert.equal(
      [action.kind, ...selection.map(({ expect }) => expect), skip?.code ?? []].flat().join(' '),
      expected,
      label,
    );
  }
});

const plugin = (files) => loadAt(project(demoPlugin({ 'skills/part/SKILL.md': skillFile('part'), ...files })));

test('every shape of trigger and routing set gives the same probes', () => {
  const pair = (yes, no) => [
    { prompt: 'hi', ...yes },
    { prompt: 'sum', ...no },
  ];
  const sets = {
    'a/triggering.json': {
      skill_name: 'greet',
      prompts: [
        { text: 'hi', should_trigger: true },
        { text: 'sum', should_trigger: false },
      ],
    },
    'greet/b.json': { should_trigger: ['hi'], should_not_trigger: ['sum'] },
    'c/triggers.json': { skills: { greet: { should: ['hi'], should_not: ['sum'] } } },
    'd/greet-triggers.json': pair({ expect: 'trigger' }, { expect: 'no-trigger' }),
    'e/activation.json': [{ skill: 'greet', positive: [{ id: 1, query: 'hi' }], negative: [{ id: 1, query: 'sum' }] }],
    'f/routing.json': { cases: pair({ expected: 'greet' }, { forbidden_skills: ['greet'] }) },
    'g/trigger_tests.yaml':
      'skill: greet\nshould_trigger_prompts:\n- prompt: hi\nshould_not_trigger_prompts:\n- prompt: sum\n',
    'h/triggers.jsonl': pair({ type: 'positive' }, { type: 'negative' })
      .map((each) => JSON.stringify({ ...each, skill: 'greet' }))
      .join('\n'),
  };
  for (const [path, content] of Object.entries(sets)) {
    const { cases, problems, warnings } = plugin({ [`evals/${path}`]: content });
    const probes = cases.map(({ action, selection: [{ expect, skills }], skip, warnings }) => [
      action.kind,
      action.prompt,
      expect,
      ...skills,
      skip,
      ...warnings,
    ]);
    const expected = [
      ['probe', 'hi', 'fire', 'greet', null],
      ['probe', 'sum', 'quiet', 'greet', null],
    ];
    assert.deepEqual([probes, problems, warnings], [expected, [], []], path);
  }
});

test('a file may hold one case, or both cases and probes; results, copies and inputs hold none', () => {
  const one = { skills: ['part'], query: 'Say goodbye', expected_behavior: ['Waves'] };
  const { cases, problems, warnings } = plugin({
    'evaluations/bye.json': one,
    'evaluations/mirror.yaml': `cases:\n- ${JSON.stringify(one)}`,
    'evaluations/bye-result.json': { ...one, query: 'An old one' },
    'evaluations/last.json': [{ ...one, query: 'An old one', passed: true }],
    'evaluations/baselines/evals.json': [{ prompt: 'An old one', assertions: ['a'] }],
    'skills/greet/assets/eval-template.json': [one],
    'skills/greet/evals/data/qa.json': [{ question: 'Why?', answer: 'So.' }],
    'skills/greet/evals/evals.json': {
      global_assertions: ['Is polite'],
      evals: [{ id: 'quiz', question: 'Mark qa.json', files: ['evals/data/qa.json'], assertions: ['Marks'] }],
      trigger_evals: [{ query: 'hi', should_trigger: true }],
    },
  });
  assert.deepEqual(
    cases.map(({ name, subject, graders }) => [name, subject.name, ...graders.map(({ text }) => text)]),
    [
      ['bye', 'part', 'Waves'],
      ['quiz', 'greet', 'Marks', 'Is polite'],
      ['greet-yes-2', 'greet', 'Chooses greet'],
    ],
  );
  assert.deepEqual([problems, warnings.map(({ code }) => code)], [[], ['CASE_REPEATED']]);
});

test("a project's own test data is named, and is not run against its skills", () => {
  const root = project({
    '.claude/skills/greet/SKILL.md': skillFile('greet'),
    'evals/qa.json': [{ question: 'Why?', ground_truth: 'So.' }],
  });
  const { cases, warnings } = loadAt(root);
  assert.deepEqual([cases, warnings.map(({ code }) => code)], [[], ['SUITE_UNPLACED']]);
});

test("another runner's cases in a plugin, and a page called TEST.md, fail nothing", () => {
  const { cases, problems, warnings } = plugin({
    'scripts/eval/labels.jsonl': '{"input": "It crashed", "expected": "null-deref"}',
    'tests/cases.json': [{ prompt: 'Sum it', files: ['gone.csv'], expected_output: '3' }],
    'TEST.md': '# How we test',
  });
  assert.deepEqual([cases, problems, warnings.map(({ code }) => code)], [[], [], ['SUITE_UNPLACED', 'SUITE_UNPLACED']]);
});

test('probes for a skill that does not exist are not taken to be for any skill', () => {
  const { cases, problems } = plugin({
    'evals/triggers.json': { skill: 'gone', evals: [{ prompt: 'hi', should_trigger: true }] },
  });
  assert.deepEqual([cases, problems.map(({ code }) => code)], [[], ['SKILL_UNKNOWN']]);
});

test('a suite that names its skill is found from the project and from the skill, and may expect one next door', () => {
  const evals = [
    { prompt: 'Greet Sam', assertions: ['Greets'] },
    { prompt: 'Say goodbye', expected_skill: 'part' },
  ];
  const root = project({
    '.git/HEAD': '',
    'tools/greet/SKILL.md': skillFile('greet'),
    'tools/part/SKILL.md': skillFile('part'),
    'tests/hello.json': { skill_path: 'tools/greet/SKILL.md', evals },
  });
  const loaded = (path) =>
    loadAt(root, path).cases.map(({ target, companions, skip }) => [
      skip,
      ...[target, ...companions].map(({ name }) => name),
    ]);
  assert.deepEqual(loaded('.'), [
    [null, 'greet'],
    [null, 'part', 'greet'],
  ]);
  assert.deepEqual(loaded('tools/greet'), [[null, 'greet']]);
});

test('questions and answers inside the record of a run are no cases', () => {
  const answers = [{ question: 'Which?', answer: 'Tea' }];
  const load = (trial) => loadAt(project({ ...demoPlugin(), 'tests/recorded.json': { first: { trial } } })).cases;
  assert.equal(load({ answers }).length, 1);
  assert.deepEqual(load({ duration_ms: 6083, answers }), []);
});

test('a probe expects the skill that it names only where nothing else may be meant', () => {
  const expected = (fields, keys) => {
    const root = project(
      demoPlugin({
        'skills/wave/SKILL.md': skillFile('wave'),
        'evals/routing-tests.json': { cases: [{ prompt: 'Wave to Sam', ...fields }] },
        ...(keys && { 'skill-lab.yaml': `keys:\n  ${keys}\n` }),
      }),
    );
    const [{ skip, selection }] = loadAt(root).cases;
    return skip?.code ?? selection.map(({ expect, skills }) => `${expect} ${skills}`).join();
  };
  assert.equal(expected({ skill: 'greet' }), 'fire greet');
  assert.equal(expected({ skills: ['greet', 'wave'] }), 'CHECKS_MISSING');
  assert.equal(expected({ skill: 'greet', winner: 'wave' }), 'CHECKS_MISSING');
  assert.equal(expected({ skill: 'greet', expected_activation: 'wave' }), 'CHECKS_MISSING');
  assert.equal(expected({ skills: ['greet', 'wave'], winner: 'wave' }, 'winner: expected_skill'), 'fire wave');
});

test('a fixture that says how to make its files is an unknown key, and maps may lie within maps', () => {
  const evals = [
    { prompt: 'Greet Sam', assertions: ['Is warm'], fixture: { path: 'evals/files/hall', digest: 'abc' } },
    { prompt: 'Greet Kim', choice: { alone: { expected_skill: 'greet' } }, fixture: { status: 'planned' } },
  ];
  const files = { 'skills/greet/evals/files/hall/guests.txt': 'Sam' };
  const unmapped = loadGreet({ evals }, files);
  assert.deepEqual(unmapped.problems, []);
  assert.deepEqual(
    unmapped.cases.map(({ unknownKeys }) => unknownKeys.map(({ name }) => name)),
    [['fixture'], ['choice', 'fixture']],
  );
  const mapping = 'keys: {fixture: inputs, path: fixture, digest: remark, choice: inputs, alone: inputs}';
  const [staged, probe] = loadGreet({ evals }, { ...files, 'skill-lab.yaml': mapping }).cases;
  assert.deepEqual([stagedPaths(staged), staged.unknownKeys], [['guests.txt'], undefined]);
  assert.deepEqual([probe.selection, probe.unknownKeys], [[{ expect: 'fire', skills: ['greet'] }], undefined]);
});

test('an assertion with a key that code does not use is judged whole, before and after its offer is pasted', () => {
  const check = { id: 'no-price', text: 'Names no price', how: 'none_of', patterns: ['\\d+ euro'] };
  const whole = 'The work passes this check: {"text":"Names no price","how":"none_of","patterns":["\\\\d+ euro"]}';
  const [[before]] = rows([[{ assertions: [check] }]]);
  assert.deepEqual(
    [before.graders.map(brief), before.unknownKeys.map(({ name, offer }) => [name, offer])],
    [[whole], [['assertion.how', 'details']]],
  );
  const list = [
    [{ assertions: [check] }, whole],
    [{ assertions: [{ id: 'cause', how: [['race']] }] }, 'The work passes this check: how: [["race"]]'],
    [
      { assertions: [{ type: 'contains', value: 'Sam', min: 2 }] },
      'The work passes this check: {"type":"contains","value":"Sam","min":2}',
    ],
    [
      { assertions: [{ text: 'Greets', type: 'contains_any', patterns: ['Hi|Ho'] }] },
      'Greets (type: contains_any; patterns: ["Hi|Ho"])',
    ],
  ];
  for (const [{ graders, unknownKeys }, text] of rows(list, { 'skill-lab.yaml': 'keys:\n  assertion.how: details\n' }))
    assert.deepEqual([graders.map(brief), unknownKeys], [[text], undefined]);
});
