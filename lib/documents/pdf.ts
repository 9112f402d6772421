import { constants, inflateSync } from 'node:zlib';
import { encode } from 'fast-png';
import { extractImages, getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import type { Extracted, Gap } from './content.ts';
import { limitBytes, limitCount, MAX_PAGES, MAX_PICTURES, MAX_UNPACKED_BYTES, Unreadable } from './limits.ts';
import { pageText, type TextItem } from './pdf-text.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

const NOT_SHOWN = '[picture not shown]';
const MAX_PIXELS = 50_000_000;
/** A shape whose sides differ by this factor is a rule, such as a table's border. */
const RULE_RATIO = 25;
const PAGES_NAMED = 10;

// PDF.js calls this to list what a page draws, and Node has it from version 21.
if (!('transferToFixedLength' in ArrayBuffer.prototype)) {
  Object.defineProperty(ArrayBuffer.prototype, 'transferToFixedLength', {
    value(this: ArrayBuffer, length = this.byteLength): ArrayBuffer {
      const copy = new Uint8Array(length);
      copy.set(new Uint8Array(this).subarray(0, length));
      return copy.buffer;
    },
  });
}

export async function readPdf(bytes: Buffer): Promise<Extracted> {
  limitStreams(bytes);
  const lacking = new Set<string>();
  // PDF.js asks this for the data that it does not carry, and goes on in silence without it.
  class BinaryDataFactory {
    async fetch({ kind }: { kind: string }): Promise<never> {
      lacking.add(kind);
      throw new Error('Not installed.');
    }
  }
  const options = { verbosity: 0, maxImageSize: MAX_PIXELS, useWorkerFetch: false, BinaryDataFactory };
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch((error: Error) => {
    throw error.name === 'PasswordException' ? new Unreadable('has a password') : error;
  });
  try {
    limitCount(pdf.numPages, MAX_PAGES, 'pages');
    const blocks: string[] = [];
    const media: Buffer[] = [];
    const drawnOn: number[] = [];
    let hasText = false;
    for (let number = 1; number <= pdf.numPages; number++) {
      const texts = await pageBlocks(pdf, number);
      hasText ||= texts.some(Boolean);
      const { count, hasDrawing } = await paintedOn(pdf, number);
      const pictures = count > 0 && media.length < MAX_PICTURES ? await extractImages(pdf, number) : [];
      for (const { data, width, height, channels } of pictures.slice(0, MAX_PICTURES)) {
        const png = Buffer.from(encode({ data, width, height, channels }));
        if (!media.some((other) => other.equals(png))) media.push(png);
      }
      const marks = Array.from({ length: count }, (_, index) => (index < pictures.length ? '[picture]' : NOT_SHOWN));
      blocks.push(`[page ${number}]`, ...texts, ...new Set(marks));
      if (hasDrawing || marks.includes(NOT_SHOWN)) drawnOn.push(number);
    }
    if (lacking.has('cMapUrl'))
      throw new Unreadable('has Chinese, Japanese or Korean text that needs a font which it does not embed');
    if (!hasText && blocks.includes(NOT_SHOWN))
      throw new Unreadable('has no text, and its pictures cannot all be read');
    const pages = `${drawnOn.slice(0, PAGES_NAMED).join(', ')}${drawnOn.length > PAGES_NAMED ? ' and more' : ''}`;
    const gap: Gap = { hides: 'pictures', what: `what is drawn on page ${pages}, which may be a chart, is not shown` };
    return { blocks, media, gaps: drawnOn.length > 0 ? [gap] : [] };
  } finally {
    await pdf.destroy();
  }
}

/** Counts those pictures too that `extractImages` passes over, such as a scan in black and white. */
async function paintedOn(pdf: Pdf, number: number): Promise<{ count: number; hasDrawing: boolean }> {
  const { OPS } = await getResolvedPDFJS();
  const painting = [OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject];
  const page = await pdf.getPage(number);
  const { fnArray, argsArray } = await page.getOperatorList();
  const [, , pageWidth = 0, pageHeight = 0] = page.view;
  const hasDrawing = fnArray.some((operator, index) => {
    if (operator !== OPS.constructPath) return operator === OPS.shadingFill;
    const [paint, , bounds] = argsArray[index];
    const [left = 0, bottom = 0, right = 0, top = 0] = bounds ?? [];
    const [width, height] = [right - left, top - bottom];
    const isBackground = Math.abs(width - pageWidth) + Math.abs(height - pageHeight) < 2;
    return paint !== OPS.endPath && !isBackground && Math.min(width, height) * RULE_RATIO > Math.max(width, height);
  });
  return { count: fnArray.filter((operator) => painting.includes(operator)).length, hasDrawing };
}

async function pageBlocks(pdf: Pdf, number: number): Promise<string[]> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  // What was typed into a form is kept apart from the page's text.
  const annotations = (await page.getAnnotations()).map(({ subtype, fieldName, fieldValue, contentsObj }) => {
    if (fieldName) return `[field ${fieldName}] ${fieldValue ?? ''}`.trim();
    return subtype !== 'Link' && contentsObj?.str ? `[note] ${contentsObj.str}` : '';
  });
  return [pageText(items.filter((item) => 'str' in item) as TextItem[]), ...new Set(annotations)];
}

/** PDF.js unpacks a stream without a limit, so the streams are measured first. */
function limitStreams(bytes: Buffer): void {
  let total = 0;
  for (const { 0: keyword, index } of bytes.toString('latin1').matchAll(/(?<!end)stream\r?\n/g)) {
    try {
      const options = { maxOutputLength: MAX_UNPACKED_BYTES, finishFlush: constants.Z_SYNC_FLUSH };
      total += inflateSync(bytes.subarray(index + keyword.length), options).length;
    } catch (error) {
      // Any other error means that the stream is packed in another way, or not at all.
      if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') total = Infinity;
    }
    limitBytes(total, MAX_UNPACKED_BYTES, 'unpacks to');
  }
}
