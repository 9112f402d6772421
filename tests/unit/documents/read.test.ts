import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { readContent } from '../../../lib/documents/read.ts';
import { docx, paragraph, pdf, pdfText, png, pptx, relations, shape, xlsx, xml, zip } from '../../support/documents.ts';

const lines = async (bytes, name) => (await readContent(bytes, name)).text.split(/\n+/);

test('text, pictures and other files are told apart', async () => {
  assert.deepEqual(await readContent(Buffer.from('\uFEFFИтог', 'utf16le'), 'a.txt'), { kind: 'text', text: 'Итог' });
  assert.deepEqual(await readContent(Buffer.alloc(0), 'empty'), { kind: 'text', text: '' });
  assert.deepEqual(await readContent(zip({ a: 'b' }), 'a.zip'), { kind: 'binary' });
  const picture = { mediaType: 'image/png', bytes: png() };
  assert.deepEqual(await readContent(png(), 'misnamed.jpg'), { kind: 'picture', picture });
});

test('a Word file gives its headings, lists, tables, header and pictures', async () => {
  const item = (text, level) => paragraph(text, `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="1"/></w:numPr>`);
  const level = (number, format) => `<w:lvl w:ilvl="${number}"><w:numFmt w:val="${format}"/></w:lvl>`;
  const row = (...cells) => `<w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join('')}</w:tr>`;
  const body = [
    paragraph('Итоги', '<w:pStyle w:val="Heading2"/>'),
    '<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>To</w:t></w:r><w:r><w:t>tal: 4</w:t></w:r><w:del><w:r><w:delText>1</w:delText></w:r></w:del></w:p>',
    item('Pack', 0) + item('Boxes', 1) + item('Ship', 0),
    `<w:tbl>${row('Item', 'Cost')}${row('Tea', '$5')}${row('Free').replace('<w:tc>', '$&<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>')}</w:tbl>`,
  ];
  const file = docx(body.join(''), {
    'word/numbering.xml': xml(
      'w:numbering',
      `<w:abstractNum w:abstractNumId="0">${level(0, 'decimal')}${level(1, 'bullet')}</w:abstractNum>
       <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
    ),
    'word/header1.xml': xml('w:hdr', paragraph('Draft')),
    'word/media/a.png': png(),
    'word/media/copy.png': png(),
    'word/media/wide.png': png(8001, 1),
  });
  assert.deepEqual((await readContent(file, 'Report.DOCX')).pictures, [{ mediaType: 'image/png', bytes: png() }]);
  assert.deepEqual(await lines(file, 'a.docx'), [
    '[page header] Draft',
    '## Итоги',
    'Total: 4',
    '#. Pack',
    '  - Boxes',
    '#. Ship',
    '| Item | Cost |',
    '| Tea | $5 |',
    '| Free |  |',
  ]);
  assert.deepEqual((await readContent(file, 'a.docx')).gaps, [{ hides: 'pictures', what: '1 picture not shown' }]);
});

test('the text of a Word file arrives as it was written', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'<>&"\'*_[]\\|#; aя語😀') });
  const holds = fc.asyncProperty(text, async (written) => {
    const escaped = written.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
    assert.equal((await readContent(docx(paragraph(`(${escaped})`)), 'a.docx')).text, `(${written})`);
  });
  await fc.assert(holds, { seed: 1, numRuns: 30 });
});

test('an Excel file gives each sheet, with values as they are shown and formulas', async () => {
  const file = xlsx({
    Sales: `<row r="1"><c r="A1" t="inlineStr"><is><t>Tea</t></is></c><c r="B1" s="1"><v>0.25</v></c><c r="AA1" s="2"><v>45292</v></c></row>
      <row r="2"><c r="A2"><v>0</v></c><c r="B2"><f t="shared" ref="B2:B10" si="0">A2*2</f><v>0</v></c></row>
      <row r="10"><c r="A10"><v>123456789012</v></c><c r="B10"><f t="shared" si="0"/></c><c r="AA10" t="e"><f>1/0</f><v>#DIV/0!</v></c></row>`,
    Empty: '',
  });
  assert.deepEqual(await lines(file, 'a.xlsx'), [
    '# Sheet: Sales',
    '|  | A | B | AA |',
    '| 1 | Tea | 25% | 2024-01-01 |',
    '| 2 | 0 | 0 (=A2*2) |  |',
    '| 10 | 123456789012 | =A10*2 (not calculated) | #DIV/0! (=1/0) |',
    '# Sheet: Empty',
  ]);
});

test('a PowerPoint file gives its slides in the order of the show, with notes and charts', async () => {
  const cacheNamespace =
    '<c:ser><c:cat><c:v>Q1</c:v><c:v>Q2</c:v></c:cat><c:val><c:v>3</c:v><c:v>4</c:v></c:val></c:ser>';
  const file = pptx(
    { slide2: shape('title', 'Plan') + shape('body', 'Hire', 'Train'), slide1: shape(null, 'Thanks') },
    {
      'ppt/slides/_rels/slide2.xml.rels': relations([
        ['notesSlide', '../notesSlides/n.xml'],
        ['chart', '/ppt/charts/chart1.xml'],
      ]),
      'ppt/notesSlides/n.xml': xml('p:notes', shape('body', 'Speak slowly') + shape('sldNum', '1')),
      'ppt/charts/chart1.xml': xml(
        'c:chartSpace',
        `<c:plotArea><c:barChart>${cacheNamespace}</c:barChart></c:plotArea>`,
      ),
    },
  );
  assert.deepEqual(await lines(file, 'a.pptx'), [
    '# Slide 1',
    '## Plan',
    '- Hire',
    '- Train',
    '[bar chart]',
    '| Q1 | Q2 |',
    '| 3 | 4 |',
    '[speaker notes] Speak slowly',
    '# Slide 2',
    'Thanks',
  ]);
});

test('a PDF gives its pages, headings, rows and pictures', async () => {
  const first = [pdfText('Invoice', 50, 700, 20), pdfText('Pay within thirty days.', 50, 660)];
  const file = pdf([...first, pdfText('Tea', 50, 640), pdfText('$5', 200, 640)].join(''), '/Im Do');
  assert.deepEqual(await lines(file, 'a.pdf'), [
    '[page 1]',
    '# Invoice',
    'Pay within thirty days.',
    '| Tea | $5 |',
    '[page 2]',
    '[picture]',
  ]);
  assert.deepEqual(
    (await readContent(file, 'a.pdf')).pictures.map(({ mediaType }) => mediaType),
    ['image/png'],
  );
});
