export const MAX_DOCUMENT_BYTES = 50_000_000;
export const MAX_UNPACKED_BYTES = 100_000_000;
/** A tree of XML takes some sixty times the memory of its text. */
export const MAX_XML_BYTES = 10_000_000;
export const MAX_PARTS = 10_000;
export const MAX_CELLS = 1_000_000;
export const MAX_PAGES = 500;
/** With more in one request, the API accepts only small ones. */
export const MAX_PICTURES = 20;
/** The Messages API takes 5 MB of base64 for one picture. */
export const MAX_PICTURE_BYTES = 3_750_000;
export const MAX_PICTURE_SIDE = 8000;

/** A sound file that we do not read. The message continues a sentence that begins with the file's name. */
export class Unreadable extends Error {}

export function limitCount(count: number, limit: number, noun: string): void {
  if (count > limit) throw new Unreadable(`has more ${noun} than the limit of ${limit.toLocaleString('en')}`);
}

export function limitBytes(bytes: number, limit: number, verb: string): void {
  if (bytes > limit) throw new Unreadable(`${verb} more than the limit of ${limit / 1_000_000} MB`);
}
