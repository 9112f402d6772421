// Texts of SKILL.md, written by a model. They have no labels: the pinned Codex says what becomes of each.
import fc from 'fast-check';

const header = (lines) => `---\n${lines}\n---\nBody`;
const described = (value) => header(`description: ${value}`);
const beside = (lines) => header(`description: ok\n${lines}`);

/** The experiments from which the rules were written. */
// biome-ignore format: one line for each would hide how they group
export const STUDIED = [' ---\ndescription: a\n --- \nB','---\n---\nB','---\ndescription: a\n...\nB',
  '---\ndescription: a\n----\nB','---\rdescription: a\r---\rB','---\ndescription: a --- b\n---',header('description: |\n  a\n  ---\n  b'),
  ...['12','true','null','~','"null"','1.50','0x1F','','""','" "','[a]','{a: b}','[a] b','[a: b] c',
  '*a b','&a b','!a b','!!str a','!!int a','@a','`a` b','%a','- a','? a',', a','a:','a: b: c','a: b\n  c',
  'a\n  b: c','"a" b',"'it's'",'"a\\qb"','"a\\/b"','"a\nb"','"a\n b"','a\nb','> a','|\n a\n\tb','>\n\ta',
  'a\u0007b','a\u0085b','a\u2028b','a\u007fb','a\u00a0b','a\ufeffb','a: b #c','\ta','a\tb','<a>','"\\ud83d\\ude00"',
  '=','\n  - a','\n  a b','\n  Use when: a', 'a\n  #b\n  c','"a"#b', 'x'.repeat(2000)].map(described),
  ...['name: 12','name: [a]','name:','name: "a  b"','name: a:b',`name: ${'é'.repeat(64)}`,`name: ${'😀'.repeat(64)}`,
  `name: ${'a'.repeat(65)}`,'description: two','name: a\nname: b','x: 1\nx: 2','x:\n  a: 1\n  a: 2',
  'metadata: text','metadata:','metadata: null','metadata: ""','metadata: []','metadata: [a]','metadata: [a, b]',
  'metadata: {a: [1]}','metadata:\n  short-description: [a]',`metadata:\n  short-description: ${'x'.repeat(2000)}`,
  'metadata:\n  a: 1\n  a: 2','metadata: {}\nmetadata: {}','metadata: a: b','x: *nope','x: &a 1\ny: *a',
  'x: [a,\nb]','x: {\n"a": 1\n}','x: [\n  a\n]','x:\n- a\n- b','x:\n\t- a','x: *','x: *.ts','x: **/*.ts',
  'x: [*.ts]','x: Bash(a:*), Read','x:y','1: a','[a]: b','? a','x: !foo a','x: ! a','x: !','x: &','x: |a',
  'x: >5','\t','\t# c','x:\ta','x: a\t','<<: {name: merged}','...','... \nx: 1','--- a','x: {{a}}',
  'x: {{a}} b','x: [a] [b]','x: [a:]','x: [a?b]','x: [--a=b:c]','x: -','x: ?','x: :','x: :a','model: [a]',
  'disable-model-invocation: [a]','when_to_use: [a]','version: [a]','license: {a: b}','compatibility: [a]',
  'allowed-tools: {a: b}','argument-hint: {a: b}','%x','\u00a0\u00a0x: a','x:\n  - a: b: c','x:\n  - `a` b',
  'x: 99999999999999999999999999999999999999999999', `${'k'.repeat(1100)}: a`].map(beside),header('- a\n- b'),
  header('just text'),header('{description: a}'),header('Description: a'),header('  description: a\n  name: ind'),
  header('"description": a'),header('x: &a hi\ndescription: *a'),Buffer.from(`${beside('')}\xe9`,'latin1'),
  `${beside('')}\0`];

/** Written after the rules, as authors, editors and generators write them. */
export const UNSEEN = [
  described('Reviews pull requests. Use when: the user says "review", or pastes a diff.'),
  described('"Reviews code" when the user asks for it'),
  described('Fixes issue #212 and its relatives'),
  described('Formats C# and F# files'),
  described('>-\n  Builds charts.\n\n  Triggers: "plot", "graph".'),
  described('|\n  Builds charts.\n  # Not a comment\n  - a list'),
  described('>\n    Indented deeply\n  and then less'),
  described('Builds charts. Examples:\n  - plot sales\n  - graph costs'),
  described('Builds charts.\n\nUse it for sales.'),
  described("'Checks the user''s files: all of them'"),
  described('"Opens C:\\Users\\me\\notes"'),
  described('"Matches \\d+ in logs"'),
  described('“Curly quotes: as a word processor writes them”'),
  described('**Important**: run before a release'),
  described('[Beta] Drafts release notes'),
  described('[TODO: say what it does]'),
  described('{{ description }}'),
  described('<what it does>'),
  described('Übersetzt Texte: Deutsch ↔ Englisch 🌍'),
  described('コードをレビューする：差分を確認'),
  described('Deploys to https://example.invalid:8080/app'),
  described('Use when <example>user: "hi"\\nassistant: "hello"</example>'),
  described('Use when asked.\n<example>\nuser: "hi"\n</example>'),
  described('& more: merges branches'),
  described('!important Runs the checks'),
  described('100% offline conversion'),
  described('2024-01-15'),
  described('yes'),
  described('Ends with a colon:\n  and goes on'),
  described('"One" or "two"\n  or three'),
  header('name:tidy\ndescription:Tidies'),
  header('name : tidy\ndescription : Tidies'),
  header('name：tidy\ndescription：Tidies'),
  header('name:\u00a0tidy\ndescription:\u00a0Tidies'),
  header('name: tidy\n description: Tidies'),
  header('name = "tidy"\ndescription = "Tidies"'),
  header('\nname: tidy\n\n# What it does\ndescription: Tidies\n'),
  header('title: Tidy\nsummary: Tidies'),
  header('<<<<<<< HEAD\ndescription: a\n=======\ndescription: b\n>>>>>>> main'),
  header('{\n  "name": "tidy",\n  "description": "Tidies"\n}'),
  header('name: "Tidy: the desk"\ndescription: Tidies'),
  header('name: @team/tidy\ndescription: Tidies'),
  beside('allowed-tools: [Read, Bash(git add:*), Bash(git commit:*)]'),
  beside('allowed-tools: [\n  "Read",\n  "Bash(npm run *)",\n]'),
  beside('allowed-tools:\n  - Read\n  - mcp__db__*\n  - *'),
  beside('argument-hint: <file> [--fix]'),
  beside('argument-hint: [pr-number] | [branch]'),
  beside('argument-hint: "[a]" "[b]"'),
  beside('paths: src/**/*.ts, *.md'),
  beside('globs: ["*.ts", "*.tsx"]\nalwaysApply: false'),
  beside('tags: #review #code'),
  beside('metadata: {"tool":{"emoji":"🧹","requires":{"bins":["jq"]}}}'),
  beside('metadata:\n  {\n    "tool": { "emoji": "🧹" },\n  }'),
  beside('metadata: {\n  "tool": { "bins": ["jq"] }\n}'),
  beside('metadata:\n  - author: someone'),
  beside('metadata:\n  version: 1.0\n  short-description: Tidy: quickly'),
  beside('metadata:\nauthor: someone'),
  beside('compatibility: >=1.2'),
  beside('hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: echo "done: $?" | tee log'),
  beside('hooks:\n  Stop:\n    - hooks:\n      - type: command\n         command: ./a.sh'),
  beside('examples:\n  - "first\n  second"'),
  '---\r\nname: tidy\r\ndescription: Use when: asked\r\nargument-hint: [a] [b]\r\n---\r\nBody',
  '\uFEFF---\r\nname: tidy\r\ndescription: Tidies\r\n---\r\nBody',
  Buffer.from(`\uFEFF${described('Tidies')}`, 'utf16le'),
  `<!-- generated -->\n${described('Tidies')}`,
  `\`\`\`yaml\n${described('Tidies')}\n\`\`\``,
  '--- \nname: tidy\ndescription: Tidies\n---\t\nBody',
  '---\nname: tidy\ndescription: Tidies\n\n# Tidy\n\nSteps: first this.\n\n---\n\nMore.',
  '---\nname: tidy\ndescription: Tidies---\nBody',
  '',
];

const WORDS = [
  ...['Reviews', 'code', 'Use when', 'the user', 'é', '日本語', '🧹', '12', 'null', 'a:b', "it's", '"x"', '`y`', 'C#'],
  ...[
    ':',
    ',',
    '.',
    '-',
    '#',
    '#1',
    '*',
    '&',
    '!',
    '|',
    '>',
    '%',
    '@',
    '?',
    '\\',
    '\\n',
    '[a]',
    '{a}',
    '[',
    ']',
    '<b>',
  ],
];
const prose = fc
  .array(fc.tuple(fc.constantFrom(...WORDS), fc.constantFrom(' ', ' ', ' ', '')), { minLength: 1, maxLength: 5 })
  .map((words) => words.flat().join(''));
const STYLES = [
  (a) => a,
  (a) => `Tidies ${a}`,
  (a, b) => `Tidies ${a}\n  ${b}`,
  (a) => `"${a}"`,
  (a) => `'${a}'`,
  (a) => JSON.stringify(a),
  (a, b) => `"${a}\n${b}"`,
  (a, b) => `>-\n  ${a}\n  ${b}`,
  (a, b) => `|\n  ${a}\n\n  ${b}`,
  (a, b) => `[${a}, ${b}]`,
  (a) => `\n  - ${a}`,
  (a) => `\n  note: ${a}`,
];
const value = fc.tuple(fc.constantFrom(...STYLES), prose, prose).map(([style, a, b]) => style(a, b));
const KEYS = ['name', 'argument-hint', 'allowed-tools', 'when_to_use', 'metadata', 'license'];
const skill = fc
  .tuple(
    value,
    fc.option(fc.tuple(fc.constantFrom(...KEYS), value), { freq: 2 }),
    fc.boolean(),
    fc.constantFrom('\n', '\r\n'),
  )
  .map(([description, other, isFirst, lineEnd]) => {
    const lines = [`description: ${description}`, ...(other ? [other.join(': ')] : [])];
    return header((isFirst ? lines.reverse() : lines).join('\n')).replaceAll('\n', lineEnd);
  });

/** Awkward punctuation in each way of writing a value. */
export const generated = (seed, numRuns) => fc.sample(skill, { seed, numRuns });
