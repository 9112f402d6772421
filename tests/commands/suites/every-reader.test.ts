import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { findSuites } from '../../../lib/suite/discover.ts';
import { otherToolReader } from '../../../lib/suite/other-tools.ts';
import { READERS } from '../../../lib/suite/readers.ts';
import { relativePath } from '../../../lib/system/paths.ts';
import { ROOT, SKILL_LAB } from '../../../scripts/harness.ts';
import { start } from '../../support/lab.ts';
import { project, read, write } from '../../support/project.ts';

const EXAMPLE = project({
  'skills/changelog/evals/scenario-1/task.md': 'Write the entry for a fix to the date format.',
  'skills/changelog/evals/scenario-1/criteria.json': {
    type: 'weighted_checklist',
    checklist: [{ name: 'Plain', description: 'Names no function', max_score: 100 }],
  },
  'evals/changelog/eval.yaml': 'skill: changelog\ntasks:\n  - "tasks/*.yaml"\n',
  'evals/changelog/tasks/fix.yaml': 'id: fix\ninputs:\n  prompt: Note a fix\nexpected:\n  output_contains: [Fixed]\n',
});
cpSync(join(ROOT, 'examples', 'release-kit'), EXAMPLE, { recursive: true });
const SUITES = findSuites(EXAMPLE).suites;
const FILES = SUITES.map(({ file }) => relativePath(EXAMPLE, file));
const JUNK = [
  '',
  '\0',
  '\uFEFF',
  '---\n',
  '```\n',
  '## ',
  '"',
  '[',
  '}',
  ': ',
  '*a',
  '\\',
  '- [ ] ',
  'null',
  '\r',
  '1e999',
  '__proto__',
];

/** Loads copies of the example in one process, whose memory and time are capped. Each copy has its suite files rewritten. */
async function loadCopies(rewrites) {
  const cwd = project();
  rewrites.forEach((rewrite, index) => {
    const copy = join(cwd, `copy-${index}`);
    cpSync(EXAMPLE, copy, { recursive: true });
    write(copy, Object.fromEntries(FILES.map((file) => [file, rewrite(read(EXAMPLE, file), file)])));
  });
  const { child, ended } = start(
    process.execPath,
    ['--max-old-space-size=256', SKILL_LAB, 'evaluate', '--dry-run', '--json'],
    { cwd },
  );
  const cap = setTimeout(() => child.kill('SIGKILL'), 120_000);
  const { code, stderr, stdout } = await ended;
  clearTimeout(cap);
  assert.deepEqual([code, stderr], [2, '']);
  const plan = JSON.parse(stdout);
  for (const { file, message, fix } of plan.problems)
    assert.ok(file && message && fix && !/undefined|\[object /.test(message), message);
  return plan;
}

test('there is a suite here for every format that is run', () => {
  assert.deepEqual(new Set([...SUITES.map(({ reader }) => reader), otherToolReader]), new Set(READERS));
});

test('a mutated suite of any format loads, or gets a message with its file and fix', async () => {
  const edit = fc.record({
    at: fc.double({ min: 0, max: 1, noNaN: true }).map((each) => (each * 7919) % 1),
    cut: fc.nat(30),
    junk: fc.constantFrom(...JUNK),
  });
  const rewrites = fc.sample(fc.array(edit, { minLength: 1, maxLength: 2 }), { seed: 1, numRuns: 80 }).map(
    (edits, copy) => (text) =>
      edits.reduce((rest, { at, cut, junk }) => {
        const offset = Math.floor(((at + copy * 0.618) % 1) * rest.length);
        return rest.slice(0, offset) + junk + rest.slice(offset + cut);
      }, text),
  );
  const { cases, problems } = await loadCopies(rewrites);
  assert.ok(cases.length > 80 && problems.length > 80);
});

test('each reader refuses input past each limit, and names the limit', async () => {
  const bomb = Array.from({ length: 30 }, (_, n) => `k${n}: &k${n} [${n ? `*k${n - 1}, *k${n - 1}` : 'x'}]`).join('\n');
  const nested = '['.repeat(100_000) + ']'.repeat(100_000);
  const isYaml = (file) => /(prompt\.md|\.yaml)$/.test(file);
  const asYaml = (text, file, yaml) => (file.endsWith('.yaml') ? `${text}\n${yaml}\n` : `---\n${yaml}\n---\nA prompt`);
  const { problems } = await loadCopies([
    (text) => text + ' '.repeat(11 * 1024 * 1024),
    (text, file) => (file.endsWith('.json') ? nested : isYaml(file) ? asYaml(text, file, `deep: ${nested}`) : text),
    (text, file) => (isYaml(file) ? asYaml(text, file, bomb) : text),
  ]);
  const said = (copy, file) =>
    problems.find((each) => each.file.endsWith(`copy-${copy}/${file}`))?.message ?? `nothing about ${file}`;
  for (const file of FILES) {
    assert.match(said(0, file), /limit is 10 MB/);
    if (file.endsWith('.json') || isYaml(file)) assert.match(said(1, file), /over 100 levels/);
    if (isYaml(file)) assert.match(said(2, file), /alias/i);
  }
});
