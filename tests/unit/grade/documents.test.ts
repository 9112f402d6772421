// The judge can see what it is asked about, or there is no verdict.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { readContent } from '../../../lib/documents/read.ts';
import { docx, paragraph, pdf, pdfText, png, pptx, relations, xlsx, xml } from '../../support/documents.ts';
import { criterion, grade, storedTrial } from '../../support/grading.ts';

const MATH = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"';
const run = (text) => `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
const cannotSee = () => ({ result: 'FAIL', basis: 'unseen' });
const notThere = () => ({ result: 'FAIL', basis: 'absence' });
const regex = (path, pattern, match = 'contains') => ({
  type: 'regex',
  target: { source: 'file', path },
  pattern,
  flags: '',
  match,
});
const judged = (files, text, reply) => grade(storedTrial({ files }), [criterion(text)], reply);
const shown = async (files) => (await judged(files, 'Is good')).calls[0].evidence;
const textOf = async (bytes, name = 'a.docx') => (await readContent(bytes, name)).text;
const importing = (name, content) =>
  docx('<w:altChunk r:id="r0"/>', {
    'word/_rels/document.xml.rels': relations([['aFChunk', name]]),
    [`word/${name}`]: content,
  });

test('a value that a workbook asks to have calculated is not passed off as the result', async () => {
  const book = (value, calculation) =>
    xlsx(
      { S: `<row r="1"><c r="A1"><v>10</v></c><c r="B1"><v>20</v></c><c r="C1"><f>A1+B1</f>${value}</c></row>` },
      { 'xl/workbook.xml': xml('workbook', `<sheets><sheet name="S" sheetId="1" r:id="r0"/></sheets>${calculation}`) },
    );
  const asks = '<calcPr fullCalcOnLoad="1"/>';
  const cell = async (...args) => (await textOf(book(...args), 'a.xlsx')).split(' | ').at(-1);
  assert.equal(await cell('<v>0</v>', asks), '=A1+B1 (not calculated) |');
  assert.equal(await cell('<v></v>', ''), '=A1+B1 (not calculated) |');
  assert.equal(await cell('<v>25</v>', asks), '=A1+B1 (not calculated; last stored as 25) |');
  assert.equal(await cell('<v>30</v>', '<calcPr calcId="1"/>'), '30 (=A1+B1) |');

  const files = { 'a.xlsx': book('<v>0</v>', asks) };
  assert.match(await shown(files), /a\.xlsx .*\(1 formula not calculated\) ===/);
  const checks = [regex('a.xlsx', '30'), regex('a.xlsx', '#DIV/0!', 'not_contains'), regex('a.xlsx', '20')];
  const others = [regex('a.xlsx', 'Total'), regex('a.xlsx', 'SUM\\(A1:B12\\)')];
  const { results } = await grade(storedTrial({ files }), [...checks, ...others]);
  assert.deepEqual(results, ['error', 'error', 'pass', 'fail', 'fail']);
});

test('equations and fields are read, in Word and PowerPoint', async () => {
  const m = (name, ...inner) => `<m:${name}>${inner.join('')}</m:${name}>`;
  const t = (text) => m('r', m('t', text));
  const power = m('sSup', m('e', m('d', m('e', t('a+b')))), m('sup', t('2')));
  const equation = `<m:oMath ${MATH}>${t('x=')}${m('f', m('num', power), m('den', m('rad', m('deg'), m('e', t('c')))))}</m:oMath>`;
  const body = `<w:p><m:oMathPara ${MATH}>${equation}</m:oMathPara></w:p><w:p>${run('Due ')}<w:fldSimple w:instr="DATE">${run('1 May')}</w:fldSimple></w:p>`;
  assert.equal(await textOf(docx(body)), 'x=((a+b)^2)/(√(c))\n\nDue 1 May');
  assert.match(await textOf(pptx({ s: `<p:sp><a:p>${equation}</a:p></p:sp>` }), 'a.pptx'), /x=\(\(a\+b\)\^2\)\//);
});

test('imported content is read, and is a cut where it cannot be', async () => {
  const page = '<html><head><title>T</title></head><body><h1>Café</h1><p>Tea &amp; <b>ca</b>ke&#33;<ul><li>One</ul>';
  const archive = `MIME-Version: 1.0\n\n--b\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n${page.replace('é', '=C3=\n=A9')}\n--b--`;
  for (const file of [importing('c.html', page), importing('c.mht', archive)])
    assert.equal(await textOf(file), '# Café\n\nTea & cake!\n\n- One');
  assert.equal(await textOf(importing('c.docx', docx(paragraph('Inner')))), 'Inner');

  const files = { 'a.docx': importing('c.rtf', '{\\rtf1 Terms}') };
  const checks = [regex('a.docx', 'Terms'), regex('a.docx', 'Terms', 'not_contains'), criterion('a.docx has terms')];
  assert.deepEqual((await grade(storedTrial({ files }), checks, notThere)).results, ['error', 'error', 'error']);
});

test('no text of a Word file is lost or doubled, whatever holds it', async () => {
  const MC = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"';
  const holders = [
    (inner) => inner,
    (inner) => `<w:dir>${inner}</w:dir>`,
    (inner) => `<w:fldSimple>${inner}</w:fldSimple>`,
    (inner) => `<w:ins>${inner}</w:ins>`,
    (inner) => `<mc:AlternateContent ${MC}><mc:Choice>${inner}</mc:Choice></mc:AlternateContent>`,
    (inner) =>
      `<mc:AlternateContent ${MC}><mc:Choice>${inner}</mc:Choice><mc:Fallback>${inner}</mc:Fallback></mc:AlternateContent>`,
  ];
  const holds = fc.asyncProperty(
    fc.array(fc.array(fc.constantFrom(...holders), { maxLength: 3 }), { maxLength: 5 }),
    async (nests) => {
      const body = nests.map((nest) => `<w:p>${nest.reduce((inner, hold) => hold(inner), run('word'))}</w:p>`);
      assert.equal((await textOf(docx(body.join('')))).split('word').length - 1, nests.length);
    },
  );
  await fc.assert(holds, { seed: 1, numRuns: 40 });
});

test('the judge sees tracked changes with their author, and a pattern sees them accepted', async () => {
  const change = `<w:del w:author="Ann"><w:r><w:delText>thirty</w:delText></w:r></w:del><w:ins w:author="Bo">${run('sixty')}</w:ins>`;
  const files = { 'a.docx': docx(`${paragraph('Terms')}<w:p>${run('Pay in ')}${change}${run(' days')}</w:p>`) };
  assert.match(await shown(files), /They are:\]\n\nPay in \[deleted by Ann: thirty\]\[inserted by Bo: sixty\] days$/);
  assert.doesNotMatch(await shown({ 'a.docx': docx(paragraph('Pay in sixty days')) }), /tracked/);
  const checks = [regex('a.docx', 'Pay in sixty days'), regex('a.docx', 'thirty', 'not_contains')];
  assert.deepEqual((await grade(storedTrial({ files }), checks)).results, ['pass', 'pass']);
});

test("a PDF's drawing is a cut, and its rules, clipping and background are not", async () => {
  const plain = `0 0 600 800 re f 50 690 m 550 690 l S 50 600 500 1 re f 9 9 300 300 re W n ${pdfText('Sales', 50, 700)}`;
  assert.deepEqual((await readContent(pdf(plain), 'a.pdf')).gaps, []);
  const files = { 'a.pdf': pdf(plain, '50 100 40 200 re f') };
  assert.match(await shown(files), /what is drawn on page 2, which may be a chart, is not shown/);
  assert.deepEqual((await judged(files, 'a.pdf has a bar chart', cannotSee)).results, ['error']);
  assert.deepEqual((await judged(files, 'a.pdf gives the date', notThere)).results, ['fail']);
});

test('what the judge cannot see of a document is unknown, and elsewhere it is a failure', async () => {
  const [verdict] = (await judged({ 'a.docx': docx(paragraph('Hi')) }, 'The title is blue', cannotSee)).verdicts;
  assert.deepEqual([verdict.result, verdict.cuts], ['error', ['a.docx (its looks are not shown)']]);
  assert.deepEqual((await judged({ 'a.md': 'Hi' }, 'The title is blue', cannotSee)).results, ['fail']);
});

test('the judge sees a notebook as cells, outputs and pictures, and a pattern sees its JSON', async () => {
  const plot = { data: { 'image/png': png().toString('base64'), 'text/plain': ['<Figure>'] } };
  const outputs = [
    { text: ['3\n'] },
    plot,
    { ename: 'KeyError', evalue: '\u001b[31mx' },
    { data: { 'image/svg+xml': '<svg/>' } },
  ];
  const cells = [
    { cell_type: 'markdown', source: ['# Sales\n', 'By month'] },
    { cell_type: 'code', source: 'print(3)', execution_count: 1, outputs },
    { cell_type: 'code', source: 'later()', execution_count: null, outputs: [] },
  ];
  const files = { 'a.ipynb': JSON.stringify({ cells }), 'broken.ipynb': '{"cells": 4' };
  const { calls, results } = await grade(storedTrial({ files }), [criterion('Plots'), regex('a.ipynb', '"cell_type"')]);
  const [{ evidence, pictures }] = calls;
  const expected =
    '[cell 1: markdown]\n# Sales\nBy month\n\n[cell 2: code, run 1]\nprint(3)\n\n[output] 3\n\n[output] [picture]\n\n[error] KeyError: x';
  for (const part of [expected, '[cell 3: code, never run]', 'would draw for cell 2 is not shown', '{"cells": 4'])
    assert.ok(evidence.includes(part), part);
  assert.deepEqual([pictures.length, results[1]], [1, 'pass']);
  assert.doesNotMatch(evidence, /iVBOR/);
});

test("a file's heading gives its size, and its lines or pixels", async () => {
  const evidence = await shown({ 'a.md': 'é\nb\n', 'b.md': 'c', 'c.png': png(30, 20) });
  assert.deepEqual(evidence.match(/(?<=File created: ).*(?= ===)/g), [
    'a.md (5 bytes, 2 lines)',
    'b.md (1 byte, 1 line)',
    `c.png (${png(30, 20).length} bytes, a picture of 30 by 20 pixels)`,
  ]);
});
