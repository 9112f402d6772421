// The smallest Word, Excel, PowerPoint, PDF and PNG files that hold what a test needs.
import { deflateSync } from 'node:zlib';
import { encode } from 'fast-png';
import { zipSync } from 'fflate';

const OOXML = 'http://schemas.openxmlformats.org';
const RELATION = `${OOXML}/officeDocument/2006/relationships`;
const NAMESPACES = [
  `xmlns:w="${OOXML}/wordprocessingml/2006/main"`,
  `xmlns:p="${OOXML}/presentationml/2006/main"`,
  `xmlns:a="${OOXML}/drawingml/2006/main"`,
  `xmlns:c="${OOXML}/drawingml/2006/chart"`,
  `xmlns:r="${RELATION}"`,
].join(' ');

export const xml = (root, inner) => `<?xml version="1.0"?><${root} ${NAMESPACES}>${inner}</${root}>`;
export const zip = (parts) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([path, part]) => [path, Buffer.from(part)]))));

/** `targets` holds a type and a path for each, and the ids are r0, r1 and so on. */
export function relations(targets) {
  const rows = targets.map(
    ([type, path], i) => `<Relationship Id="r${i}" Type="${RELATION}/${type}" Target="${path}"/>`,
  );
  return `<Relationships xmlns="${OOXML}/package/2006/relationships">${rows.join('')}</Relationships>`;
}

export const png = (width = 2, height = 2, shade = 0) =>
  Buffer.from(encode({ width, height, channels: 1, data: new Uint8Array(width * height).fill(shade) }));

export const paragraph = (text, properties = '') =>
  `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t xml:space="preserve">${text}</w:t></w:r></w:p>`;

export const docx = (body, parts = {}) =>
  zip({ 'word/document.xml': xml('w:document', `<w:body>${body}</w:body>`), ...parts });

/** `sheets` maps each name to the XML of its rows. Style 1 is a percentage, and style 2 a date. */
export function xlsx(sheets, parts = {}) {
  const names = Object.keys(sheets);
  const listed = names.map((name, i) => `<sheet name="${name}" sheetId="${i + 1}" r:id="r${i}"/>`);
  const formats = '<numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/></numFmts>';
  const styles = [0, 9, 164].map((id) => `<xf numFmtId="${id}" applyNumberFormat="1"/>`).join('');
  return zip({
    '_rels/.rels': relations([['officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': xml('workbook', `<sheets>${listed.join('')}</sheets>`),
    'xl/_rels/workbook.xml.rels': relations([
      ...names.map((_, i) => ['worksheet', `s${i}.xml`]),
      ['styles', 'styles.xml'],
    ]),
    'xl/styles.xml': xml('styleSheet', `${formats}<cellXfs>${styles}</cellXfs>`),
    ...Object.fromEntries(
      names.map((name, i) => [`xl/s${i}.xml`, xml('worksheet', `<sheetData>${sheets[name]}</sheetData>`)]),
    ),
    ...parts,
  });
}

export function shape(placeholder, ...lines) {
  const role = placeholder ? `<p:nvSpPr><p:nvPr><p:ph type="${placeholder}"/></p:nvPr></p:nvSpPr>` : '';
  return `<p:sp>${role}<p:txBody>${lines.map((line) => `<a:p><a:r><a:t>${line}</a:t></a:r></a:p>`).join('')}</p:txBody></p:sp>`;
}

/** `slides` maps the name of each part to its shapes, in the order of the show. */
export function pptx(slides, parts = {}) {
  const names = Object.keys(slides);
  return zip({
    'ppt/presentation.xml': xml('p:presentation', names.map((_, i) => `<p:sldId r:id="r${i}"/>`).join('')),
    'ppt/_rels/presentation.xml.rels': relations(names.map((name) => ['slide', `slides/${name}.xml`])),
    ...Object.fromEntries(names.map((name) => [`ppt/slides/${name}.xml`, xml('p:sld', slides[name])])),
    ...parts,
  });
}

export const pdfText = (text, x, y, size = 10) => `BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;

/** Each page is its drawing commands. `/Im Do` draws a picture of one pixel, and the font `/J` is Japanese and not embedded. */
export function pdf(...pages) {
  const stream = (entries, data) => {
    const packed = deflateSync(data).toString('latin1');
    return `<<${entries}/Filter/FlateDecode/Length ${packed.length}>>\nstream\n${packed}\nendstream`;
  };
  const glyphs = '<</Subtype/CIDFontType0/FontDescriptor<</FontName/Mincho>>>>';
  const japanese = `<</Subtype/Type0/BaseFont/Mincho/Encoding/UniJIS-UCS2-H/DescendantFonts[${glyphs}]>>`;
  const resources = `<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>/J${japanese}>>/XObject<</Im 3 0 R>>>>`;
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, i) => `${4 + 2 * i} 0 R`).join(' ')}]>>`,
    stream('/Subtype/Image/Width 1/Height 1/ColorSpace/DeviceRGB/BitsPerComponent 8', 'abc'),
    ...pages.flatMap((commands, i) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources${resources}/Contents ${5 + 2 * i} 0 R>>`,
      stream('', commands),
    ]),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [i, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${i + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + trailer, 'latin1');
}
