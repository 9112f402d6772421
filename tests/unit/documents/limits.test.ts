import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { readContent } from '../../../lib/documents/read.ts';
import { docx, paragraph, pdf, pdfText, png, pptx, shape, xlsx, zip } from '../../support/documents.ts';

const half = (bytes) => bytes.subarray(0, bytes.length >> 1);

/** Rewrites the unpacked size that the zip's directory gives for its last part. */
function declaring(size, bytes) {
  bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\x01\x02') + 24);
  return bytes;
}

test('a damaged file is an error that names it', async () => {
  const files = {
    'cut.docx': half(docx(paragraph('Hello'))),
    'cut.xlsx': half(xlsx({ One: '' })),
    'cut.pptx': half(pptx({ slide1: shape(null, 'Hello') })),
    'cut.pdf': half(pdf(pdfText('Hello', 50, 50))),
    'cut.png': half(png()),
    'unclosed.docx': docx('<w:p><w:r><w:t>Hello</w:r>'),
    'unclosed.xlsx': xlsx({ One: '<row r="1"><c r="A1"><v>1</row>' }),
    'unclosed.pptx': pptx({ slide1: '<p:sp>' }),
    'markdown.docx': Buffer.from('# Report\n'),
    'empty.pdf': Buffer.alloc(0),
    'other.docx': zip({ 'a.txt': 'a' }),
    'other.xlsx': zip({ 'a.txt': 'a' }),
    'other.pptx': zip({ 'a.txt': 'a' }),
    'understated.docx': declaring(400, docx(paragraph('a'.repeat(100_000)))),
  };
  for (const [name, bytes] of Object.entries(files)) {
    await assert.rejects(readContent(bytes, name), { message: new RegExp(`^${name} is damaged.*: .+\\.$`) }, name);
  }
});

test('a file that is too large, or that cannot be seen whole, is an error that gives the cause', async () => {
  const cell = (i) =>
    `<row r="${i + 1}"><c r="${[i / 676, i / 26, i].map((n) => String.fromCharCode(65 + (n % 26))).join('')}${i + 1}"><v>1</v></c></row>`;
  const diagonal = Array.from({ length: 1001 }, (_, i) => cell(i)).join('');
  // A zip packs a thousandfold at most, so this much is needed to declare 100 MB.
  const noise = randomBytes(120_000);
  const rows = [
    ['a.png', png(1, 8001), 'has more pixels on a side than the limit of 8,000'],
    ['a.png', Buffer.concat([png(), Buffer.alloc(3_750_000)]), 'is a picture of more than the limit of 3.75 MB'],
    ['a.pdf', Buffer.alloc(50_000_001), 'is a document of more than the limit of 50 MB'],
    ['a.docx', declaring(100_000_001, docx('', { 'bomb.bin': noise })), 'unpacks to more than the limit of 100 MB'],
    [
      'a.docx',
      declaring(10_000_001, docx('', { 'bomb.xml': noise })),
      'unpacks to XML of more than the limit of 10 MB',
    ],
    ['a.pdf', pdf(Buffer.alloc(100_000_001)), 'unpacks to more than the limit of 100 MB'],
    ['a.pdf', pdf(...Array(501).fill('')), 'has more pages than the limit of 500'],
    ['a.xlsx', xlsx({ One: diagonal }), 'has more cells in a sheet than the limit of 1,000,000'],
    [
      'a.pdf',
      pdf('BT /J 9 Tf <65e5> Tj ET'),
      'has Chinese, Japanese or Korean text that needs a font which it does not embed',
    ],
    ['a.pdf', pdf('BI /W 8 /H 1 /BPC 1 /CS /G ID a EI'), 'has no text, and its pictures cannot all be read'],
    ['a.xlsx', Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'has a password, or is in a format of Office 2003'],
  ];
  for (const [name, bytes, fault] of rows)
    await assert.rejects(readContent(bytes, name), { message: `${name} ${fault}.` });
  assert.equal((await readContent(png(1, 8000), 'a.png')).kind, 'picture');
});
