import { constants, inflateSync } from 'node:zlib';
import { encode } from 'fast-png';
import { extractImages, getDocumentProxy } from 'unpdf';
import type { Extracted } from './content.ts';
import { limitBytes, limitCount, MAX_PAGES, MAX_PICTURES, MAX_UNPACKED_BYTES, Unreadable } from './limits.ts';
import { pageText, type TextItem } from './pdf-text.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

const MAX_PIXELS = 25_000_000;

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
  const options = { verbosity: 0, isEvalSupported: false, maxImageSize: MAX_PIXELS };
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch((error: Error) => {
    throw error.name === 'PasswordException' ? new Unreadable('has a password') : error;
  });
  try {
    limitCount(pdf.numPages, MAX_PAGES, 'pages');
    const blocks: string[] = [];
    const media: Buffer[] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      blocks.push(`[page ${number}]`, ...(await pageBlocks(pdf, number)));
      for (const { data, width, height, channels } of await extractImages(pdf, number)) {
        blocks.push('[picture]');
        if (media.length > MAX_PICTURES) continue;
        const png = Buffer.from(encode({ data, width, height, channels }));
        if (!media.some((other) => other.equals(png))) media.push(png);
      }
    }
    return { blocks, media };
  } finally {
    await pdf.destroy();
  }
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
