import { extname } from 'node:path';
import { messageOf } from '../model/problem.ts';
import { attempt } from '../system/attempt.ts';
import { decodeText, excerpt, plural } from '../system/text.ts';
import type { Content, DocumentFormat, Extracted, Gap, Picture, Readable } from './content.ts';
import { limitBytes, MAX_DOCUMENT_BYTES, MAX_PICTURES, Unreadable } from './limits.ts';
import { readNotebook } from './notebook.ts';
import { readPicture } from './picture.ts';

export type { Content, DocumentFormat, Picture, Readable };

/** Each reader is imported on demand, since its libraries are large. */
const READERS: Record<DocumentFormat, { extension: RegExp; read(bytes: Buffer): Promise<Extracted> }> = {
  docx: { extension: /^\.do[ct][xm]$/i, read: async (bytes) => (await import('./word.ts')).readWord(bytes) },
  xlsx: { extension: /^\.xl[st][xm]$/i, read: async (bytes) => (await import('./excel.ts')).readExcel(bytes) },
  pptx: { extension: /^\.p(pt|ot|ps)[xm]$/i, read: async (bytes) => (await import('./slides.ts')).readSlides(bytes) },
  pdf: { extension: /^\.pdf$/i, read: async (bytes) => (await import('./pdf.ts')).readPdf(bytes) },
};

/** What a file holds, in a form that a grader can read. Throws, with a message for the user, if it is damaged or too large. */
export async function readContent(bytes: Buffer, name: string): Promise<Content> {
  try {
    const picture = readPicture(bytes);
    if (picture) return { kind: 'picture', picture };
    const format = documentFormat(name);
    if (format) return await readDocument(bytes, format);
    const text = decodeText(bytes);
    return text === null ? { kind: 'binary' } : { kind: 'text', text };
  } catch (cause) {
    const detail = excerpt(messageOf(cause)).replace(/\.$/, '');
    const fault = cause instanceof Unreadable ? cause.message : `is damaged, or is not what its name says: ${detail}`;
    throw new Error(`${name} ${fault}.`, { cause });
  }
}

export function documentFormat(name: string): DocumentFormat | undefined {
  return (Object.keys(READERS) as DocumentFormat[]).find((format) => READERS[format].extension.test(extname(name)));
}

async function readDocument(bytes: Buffer, format: DocumentFormat): Promise<Content> {
  limitBytes(bytes.length, MAX_DOCUMENT_BYTES, 'is a document of');
  return { kind: 'document', format, ...readable(await READERS[format].read(bytes)) };
}

/** A notebook as a person sees it. Checks by code read its JSON. Null for any other text, and for a broken notebook. */
export function asNotebook(text: string, name: string): Readable | null {
  return /\.ipynb$/i.test(name) ? (attempt(() => readable(readNotebook(text))) ?? null) : null;
}

function readable({ blocks, media, gaps = [], changes = [] }: Extracted): Readable {
  const distinct = media.filter((each, index) => media.findIndex((other) => other.equals(each)) === index);
  // One bad picture does not make a document's text unreadable.
  const pictures = distinct.flatMap((bytes) => attempt(() => readPicture(bytes)) ?? []).slice(0, MAX_PICTURES);
  const left = distinct.length - pictures.length;
  const unshown: Gap[] = left > 0 ? [{ hides: 'pictures', what: `${plural(left, 'picture')} not shown` }] : [];
  return { text: blocks.filter((block) => block.trim()).join('\n\n'), pictures, gaps: [...gaps, ...unshown], changes };
}
