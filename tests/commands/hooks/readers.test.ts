import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { UserError } from '../../../lib/model/problem.ts';
import { hookTestReader } from '../../../lib/suite/hook-test.ts';
import { rubricReader } from '../../../lib/suite/rubric.ts';
import { findSection, outline, textOf } from '../../../lib/suite/sections.ts';
import { Targets } from '../../../lib/target/locate.ts';
import { evaluate } from '../../support/in-process.ts';
import { demoPlugin, project, write } from '../../support/project.ts';

const wiring = { hooks: { Stop: [{ hooks: [{ type: 'command', command: '${CLAUDE_PLUGIN_ROOT}/hooks/stop.sh' }] }] } };
const root = project(demoPlugin({ 'hooks/h.sh': 'true', 'hooks/stop.sh': 'true', 'hooks/hooks.json': wiring }));
const targets = new Targets();

function load(name, content) {
  write(root, { [`tests/t/${name}`]: content });
  const reader = name === 'test.md' ? rubricReader : hookTestReader;
  return reader.read(join(root, 'tests/t', name), { targets, target: targets.at(root) }).cases[0];
}

const direct = (check, stdin = '{}', fields = 'hook: hooks/h.sh') =>
  `---\nkind: hook\n${fields}\n---\n## Stdin\n${stdin}\n## Assertions\n- ${check}\n`;
const wired = (check, body = '## Prompt\nHi') => `---\nkind: hook\n---\n${body}\n## Assertions\n- ${check}\n`;
const toolCall = (json) => `## Tool call\n\`\`\`json\n${json}\n\`\`\``;
const RUBRIC =
  '# T\n## Prompt\nFix this:\n```md\n## Criteria\n- [ ] not one\n```\n## Criteria\n- [ ] PASS: Fixes é\n- [ ] PARTIAL: Explains\n## Answers\n- Which file? :: std::fs\n## Turns\n- Shorter:\n  - no lists\n- Thanks\n';
const SAMPLES = [
  ['test.md', RUBRIC],
  ['hook-test.md', direct('stdout json: a.b[0] == "é"\n- decision: deny', '{"hook_event_name": "PreToolUse"}')],
  [
    'hook-test.md',
    wired('tool blocked\n- hook ran: PreToolUse', toolCall('{"tool_name": "Bash", "tool_input": {"command": "ls é"}}')),
  ],
];

test('a test.md gives its prompt, criteria, answers and turns', () => {
  const { action, graders, warnings } = load('test.md', RUBRIC);
  assert.equal(action.prompt, 'Fix this:\n```md\n## Criteria\n- [ ] not one\n```');
  assert.deepEqual(
    graders.map(({ text, weight }) => [text, weight]),
    [
      ['Fixes é', 1],
      ['Explains', 0.5],
    ],
  );
  assert.deepEqual(
    [action.answers, action.turns, warnings],
    [{ 'Which file?': 'std::fs' }, ['Shorter:\n- no lists', 'Thanks'], []],
  );
});

test('a test reads the same however it was saved', () => {
  const variants = [
    (text) => `\uFEFF${text}`,
    (text) => text.replaceAll('\n', '\r\n'),
    (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
    (text) => text.trimEnd(),
    (text) => text.replace(/^## (?!Criteria).*/gm, (heading) => `${heading.toUpperCase()}:`),
    (text) => text.replace(/^- (?!\[ \] not)/gm, '* '),
  ];
  for (const [name, text] of SAMPLES) {
    const expected = load(name, text);
    for (const variant of variants) assert.deepEqual(load(name, variant(text)), expected, String(variant));
  }
});

test('a damaged test loads, or is refused with its file named', () => {
  const junk = fc.constantFrom('', '\n', '```', '## ', '::', '"', '{', '[', '---\n', '\\', ': ');
  const holds = ([name, text], at, length, insert) => {
    try {
      const start = at % text.length;
      assert.ok(load(name, text.slice(0, start) + insert + text.slice(start + length)).graders.length > 0);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      assert.ok(error.problems.every(({ file }) => file.endsWith(name)));
    }
  };
  fc.assert(fc.property(fc.constantFrom(...SAMPLES), fc.nat(400), fc.nat(12), junk, holds), { seed: 8, numRuns: 300 });
});

test('whatever stands in a code fence is part of the prompt', () => {
  const line = fc.oneof(fc.constantFrom('## Criteria', '# T', '```', '~~~', '---', '</example>', ''), fc.string());
  const holds = (lines, marker) => {
    const prompt = [marker, ...lines, marker].join('\n');
    const parts = outline(`## Prompt\n${prompt}\n## Criteria\nx`, 1);
    assert.deepEqual([textOf(findSection(parts, 'prompt')), parts.sections.length], [prompt, 2]);
  };
  fc.assert(fc.property(fc.array(line), fc.constantFrom('`'.repeat(20), '~'.repeat(20)), holds), { seed: 8 });
  assert.equal(outline('## Prompt\n```\nnever closed\n## Criteria', 1).sections.length, 2);
});

test('a faulty test is refused with its line, and with what would be valid', () => {
  for (const [text, line, message, name = 'hook-test.md'] of [
    [
      direct('exit 0', '{"hook_event_name": "preToolUse"}'),
      6,
      /Did you mean PreToolUse\? The events are: SessionStart, /,
    ],
    [direct('exit 0', '{}', 'hook: hooks/h.sh\nevent: OnSave'), 4, /"OnSave" is not a hook event/],
    [direct('decision: deny'), 8, /names none/],
    [direct('decision: block'), 8, /not an assertion.*decision: deny\|allow\|ask\|none/],
    [direct('decision: ask', '{}', 'hook: hooks/stop.sh'), 8, /A Stop hook cannot decide "ask"/],
    [direct('decision: none', '{"hook_event_name": "Notification"}'), 8, /known for: PreToolUse/],
    [direct('tool ran'), 8, /needs a test with a `## Tool call`/],
    [direct('stdout json: a[x] exists'), 8, /not a JSON path/],
    [direct('exit 0', toolCall('{}')), 6, /both a tool call and stdin/],
    [wired('exit 2'), 7, /needs a test with `hook:`.*prompt blocked/],
    [wired('hook ran: Startup'), 7, /not a hook event/],
    [wired('hook ran: SessionEnd'), 7, /cannot see a SessionEnd hook/],
    [wired('prompt blocked', '## Prompt'), 4, /no prompt/],
    [wired('tool ran', toolCall('{\n"tool_name" "Bash"}')), 7, /JSON/],
    [wired('tool ran', toolCall('{"tool_name": "Bash"}')), 6, /tool_input/],
    [RUBRIC.replace(' :: std::fs', ''), 12, /not a question with its answer/, 'test.md'],
    [RUBRIC.replace('- Shorter', 'Shorter'), 14, /not an item of a list/, 'test.md'],
  ]) {
    assert.throws(
      () => load(name, text),
      ({ problems: [found] }) => {
        assert.match(`${found.message} ${found.fix}`, message);
        assert.equal(found.line, line, found.message);
        return true;
      },
    );
  }
});

test('decisions, JSON paths and negatives are graded on what a hook really printed', async () => {
  const expected = {
    'decision: deny': 'pass',
    'decision: none': 'fail',
    'stdout json: decision == block': 'pass',
    'stdout json: $.list[1] == {"n": 2}': 'pass',
    'stdout json: .list[0] == "1"': 'fail',
    'stdout json: reason contains too long': 'pass',
    'stdout json: empty exists': 'pass',
    'stdout json: missing.deep not exists': 'pass',
    'stdout json: constructor exists': 'fail',
    'stderr not empty': 'pass',
    'stderr not contains: oops': 'fail',
    'stderr not regex: ^x': 'pass',
    'file not exists: log': 'fail',
    'file not contains: log :: two': 'pass',
    'file not contains: missing :: two': 'fail',
  };
  const output = { decision: 'block', reason: 'It is too long.', list: [1, { n: 2 }], empty: null };
  const stdin = '{"hook_event_name": "PreToolUse"}';
  const cwd = project(
    demoPlugin({
      'hooks/h.sh': `echo '${JSON.stringify(output)}'; echo oops >&2; echo one > log`,
      'hooks/timid.sh': 'echo "Denied: not allowed"; exit 1',
      'tests/all/hook-test.md': direct(Object.keys(expected).join('\n- '), stdin),
      'tests/timid/hook-test.md': direct('decision: deny', stdin, 'hook: hooks/timid.sh'),
    }),
  );
  const { cases } = await evaluate(cwd, undefined, ['--trust-plugin']);
  const { verdicts } = cases.all.arms.with.trials[0];
  assert.deepEqual(
    Object.fromEntries(cases.all.graders.map(({ text }, index) => [text, verdicts[index].result])),
    expected,
  );
  assert.equal(
    cases.timid.arms.with.trials[0].verdicts[0].explanation,
    'The decision is "none": exit 1 does not block; use exit 2.',
  );
});
