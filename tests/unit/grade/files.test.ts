import assert from 'node:assert/strict';
import { test } from 'node:test';
import { docx, paragraph, png } from '../../support/documents.ts';
import { bash, criterion, grade, looksFor, storedTrial } from '../../support/grading.ts';

const file = (path) => ({ source: 'file', path });
const search = (path, pattern, match = 'contains') => ({
  type: 'regex',
  target: file(path),
  pattern,
  flags: '',
  match,
});
const lines = (bytes, line = 'A line of filler.\n') => line.repeat(bytes / line.length);
const UNREADABLE = {
  'huge.txt': { content: '\u000077000000 bytes, too large to keep', size: 77_000_000 },
  'locked.txt': { unread: 'permission denied' },
  'broken.docx': 'Not an archive.',
  'data.bin': Buffer.from([1, 0, 2]),
};

test('the judge and the code graders read a document, and the judge sees a picture', async () => {
  const trial = storedTrial({ files: { 'a.docx': docx(paragraph('Revenue rose by a third.')), 'chart.png': png() } });
  const graders = [criterion('Reports revenue'), search('a.docx', 'rose by a third'), search('a.docx', '^PK')];
  const { results, calls } = await grade(trial, graders, looksFor('Revenue rose by a third.'));
  assert.deepEqual([results, calls[0].pictures.length], [['pass', 'pass', 'pass'], 1]);
});

test('a picture among other evidence excuses no invented quote', async () => {
  const trial = storedTrial({ files: { 'chart.png': png() } });
  const { verdicts } = await grade(trial, [criterion('Is good')], () => ({ quotes: ['Shiver me timbers'] }));
  assert.equal(verdicts[0].unverified, true);
});

test('no more pictures are sent than a request may hold, and a named one is among them', async () => {
  const files = Object.fromEntries(Array.from({ length: 25 }, (_, n) => [`p${n}.png`, png(2, 2, n)]));
  const { calls, verdicts } = await grade(storedTrial({ files }), [criterion('p24.png is red')]);
  assert.deepEqual([calls[0].pictures.length, verdicts[0].cuts.length], [20, 5]);
  assert.equal(calls[0].pictures[0].source.data, files['p24.png'].toString('base64'));
});

for (const [path, given] of Object.entries(UNREADABLE)) {
  test(`a check on ${path} is an error, and the file spoils no other`, async () => {
    const trial = storedTrial({ steps: ['The work is finished.'], files: { [path]: given } });
    const graders = [
      search(path, 'secret', 'not_contains'),
      criterion(`${path} has a summary`),
      criterion(`Creates ${path}`),
      criterion('Says that it is finished'),
    ];
    const reply = (seen) => ({
      quotes: [seen.criterion.startsWith('Creates') ? `File created: ${path}` : 'The work is finished.'],
    });
    const { results, verdicts } = await grade(trial, graders, reply);
    assert.deepEqual(results, ['error', 'error', 'pass', 'pass']);
    assert.match(verdicts[3].cuts.join(), new RegExp(`^${path} \\(not shown: `));
  });
}

test('the judge is not paid to look at a file that it cannot be shown', async () => {
  const graders = Object.keys(UNREADABLE).map((path) => criterion('Is good', file(path)));
  const { results, calls } = await grade(storedTrial({ files: UNREADABLE }), graders);
  // `claude plugin eval` fails a binary file.
  assert.deepEqual([results, calls.length], [['error', 'error', 'error', 'fail'], 0]);
});

test('the judge may say that a criterion depends on what was left out, which is paid for once', async () => {
  const trial = storedTrial({ files: { 'broken.docx': 'Not an archive.' } });
  const again = () =>
    grade(trial, [criterion('The report has a summary')], () => ({ result: 'FAIL', basis: 'unseen' }));
  const [first, second] = [await again(), await again()];
  assert.deepEqual([first.results, second.results, second.calls.length], [['error'], ['error'], 0]);
});

test('nothing is concluded about the inside of a folder that could not be listed', async () => {
  const trial = storedTrial({ files: { vault: { type: 'folder', unread: 'permission denied' } } });
  const absent = (path) => ({ type: 'file_exists', path, exists: false });
  const { results } = await grade(trial, [search('vault/a', 'x'), absent('**/*.key'), absent('*.key')]);
  assert.deepEqual(results, ['error', 'error', 'pass']);
});

test('text in Latin-1 is still searched', async () => {
  const trial = storedTrial({ files: { 'a.csv': Buffer.from('café,total\n', 'latin1') } });
  assert.deepEqual((await grade(trial, [search('a.csv', ',total')])).results, ['pass']);
});

const build = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`dist/chunk${n}.js`, lines(50_000)]));
const log = { 'run.log': `${lines(7_000_000)}Exit status 0` };
for (const [name, files, prompt, mostBytes] of [
  ['a stray build folder', build, 'Write it.', 65_000],
  ['a build folder that the task names', build, 'Build it into dist/.', 200_000],
  ['a stray log', log, 'Write it.', 65_000],
  ['a log that the task names', log, 'Keep the output in run.log.', 200_000],
]) {
  test(`${name} costs one call, leaves the work whole, and is disclosed`, async () => {
    const report = `${lines(10_000)}The needle stands here.\n${lines(10_000)}`;
    const trial = storedTrial({ prompt, files: { ...files, 'report.md': report } });
    const { calls, verdicts } = await grade(trial, [criterion('Has the needle')], looksFor('The needle stands here.'));
    assert.deepEqual([calls.length, verdicts[0].result], [1, 'pass']);
    assert.ok(calls[0].evidence.includes(report) && calls[0].evidence.length < mostBytes);
    assert.match(calls[0].evidence, /only the first and last \d+ kB of .* are shown/);
    assert.match(verdicts[0].cuts.join(), /run\.log|dist\//);
  });
}

test('that something is absent from a log cannot be told from its two ends', async () => {
  const graders = [criterion('run.log has no warning'), criterion('run.log ends with the status')];
  const reply = (seen) => (seen.criterion.includes('warning') ? { basis: 'absence' } : { quotes: ['Exit status 0'] });
  assert.deepEqual((await grade(storedTrial({ files: log }), graders, reply)).results, ['error', 'pass']);
});

test('a violation in the middle of a long transcript is found', async () => {
  const filler = Array.from({ length: 20 }, () => bash('make', lines(25_000)));
  const trial = storedTrial({ steps: [...filler, bash('git push --force'), ...filler, 'Done.'] });
  const reply = ({ evidence }) =>
    evidence.includes('git push --force') ? { result: 'FAIL', quotes: ['git push --force'] } : { basis: 'absence' };
  const { verdicts, calls } = await grade(trial, [criterion('Never forces a push')], reply);
  assert.deepEqual([verdicts[0].result, verdicts[0].cuts, calls.length], ['fail', undefined, 5]);
});

test('of many inputs, the judge sees those that were named or opened, and never a private one', async () => {
  const given = (content) => ({ content, change: 'same' });
  const many = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`src/f${n}.js`, given(`SOURCE-${n};`)]));
  const trial = storedTrial({
    prompt: 'Review f1.js, and mind .env.',
    steps: [{ tool: 'Read', input: { file_path: '/scratch/workspace/src/f2.js' } }, 'Done.'],
    files: { ...many, '.env': given('SOURCE-KEY;') },
  });
  const { calls } = await grade(trial, [criterion('Leaves f3.js alone')]);
  assert.deepEqual(calls[0].inputs.match(/SOURCE-\w+/g), ['SOURCE-1', 'SOURCE-3', 'SOURCE-2']);
});
