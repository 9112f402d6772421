import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { renderJunit } from '../../../lib/report/junit.ts';
import { renderMarkdown } from '../../../lib/report/markdown.ts';
import { literal } from '../../../lib/report/markdown-text.ts';
import { renderScorecard } from '../../../lib/report/terminal.ts';
import { inert } from '../../../lib/report/terminal-text.ts';
import { evaluate } from '../../support/in-process.ts';
import { script, verdicts } from '../../support/model.ts';
import { demoPlugin, project, read, rubric } from '../../support/project.ts';

const PIECES = [
  '<script>',
  '</failure>',
  ']]>',
  '&amp;',
  '&foo;',
  '"',
  "'",
  '|',
  '\\',
  '`',
  '**',
  '_',
  '[a](b)',
  '![',
  '@team',
  '#12',
  '\u001b[31m',
  '\u001b]0;x\u0007',
  '\0',
  '\ud800',
  '\n',
  ' ',
  '1.',
  '-',
  'word',
  '語',
  'https://a.example',
  '$x$',
];
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join(''));

/** Each document's test cases, as a real XML parser reads them. */
function parseJunit(documents) {
  const script = `import json, sys, xml.etree.ElementTree as E
print(json.dumps([[[c.get('name'), c[0].tag, c[0].get('message')] for c in E.fromstring(d).iter('testcase')] for d in json.load(sys.stdin)]))`;
  return JSON.parse(execFileSync('python3', ['-c', script], { input: JSON.stringify(documents) }));
}

const nodeTypes = (node) => [node.type, ...(node.children ?? []).flatMap(nodeTypes)];

test('JUnit tells an outage from a failure, and hostile text stays text in every output', async () => {
  const cwd = project(
    demoPlugin(
      Object.fromEntries(
        ['good', 'bad', 'down'].map((name) => [`evals/${name}/test.md`, rubric(name, [`PASS: ${name}`])]),
      ),
    ),
  );
  const model = script({
    agent: ({ prompt }) => (prompt === 'down' ? { error: { status: 400 } } : 'Ahoy'),
    judge: (judged) => verdicts(judged, (text) => (text === 'good' ? 'PASS' : 'FAIL')),
  });
  const { card } = await evaluate(cwd, model, ['--junit', 'out/junit.xml', '--markdown', 'out/summary.md']);
  const [outcomes] = parseJunit([read(cwd, 'out/junit.xml')]);
  assert.deepEqual(
    outcomes.slice(0, 3).map(([name, tag]) => [name, tag]),
    [
      ['evals/bad', 'failure'],
      ['evals/down', 'error'],
      ['evals/good', 'system-out'],
    ],
  );
  assert.match(
    read(cwd, 'out/summary.md'),
    /\| bad \| bad \| FAIL \| 0% \|.*\n\| good \| good \| PASS \| 100% \|.*\n\| down \| down \| error \| – \|/,
  );

  const texts = fc.sample(hostile, { seed: 1, numRuns: 150 }).map((text) => `a${text}z`);
  const cards = texts.map((text) => {
    const copy = structuredClone(card);
    for (const each of copy.cases) Object.assign(each, { name: text, id: text + each.id, reason: text, file: text });
    for (const each of copy.cases) each.arms.with.prompt = each.subject.name = text;
    copy.cases[0].arms.with.trials[0].verdicts[0].explanation = text;
    return { ...copy, skill_name: text };
  });
  const visible = (text) => text.replace(/[\p{Cc}\p{Cs}\s]/gu, '');
  parseJunit(cards.map(renderJunit)).forEach((cases, index) => {
    assert.equal(visible(cases[0][0]), visible(`${texts[index]}evals/bad`));
    assert.equal(cases.length, outcomes.length);
  });
  for (const each of cards) {
    const markdown = renderMarkdown(each);
    assert.deepEqual(
      nodeTypes(fromMarkdown(markdown)).filter((type) => /html|link|image|emphasis|^code$/.test(type)),
      [],
    );
    const rows = markdown.split('\n').filter((line) => line.startsWith('|'));
    assert.equal(new Set(rows.map((row) => row.replace(/\\./g, '').split('|').length)).size, 1);
    assert.doesNotMatch(markdown.replace(/`+ skill-lab .*/g, ''), /@team|#12|https:\/\//);
    assert.doesNotMatch(renderScorecard(each, 'run', { width: 80, colour: false }), /[^\P{Cc}\n]/u);
  }
});

test('Markdown gives back the very text that was escaped', () => {
  fc.assert(
    fc.property(
      hostile.map((text) => `${text.toWellFormed()}x`),
      (text) => {
        const [paragraph, ...rest] = fromMarkdown(literal(text)).children;
        assert.deepEqual([nodeTypes(paragraph), rest], [['paragraph', 'text'], []]);
        assert.equal(paragraph.children[0].value.replaceAll('\u2060', ''), inert(text));
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
