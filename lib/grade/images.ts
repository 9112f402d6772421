import type { Part } from '../claude/ask.ts';

export type Image = Extract<Part, { type: 'image' }>;

/** The API takes 5 MB of base64 for one image. */
const MAX_BYTES = 3_750_000;
const SIGNATURES: [Image['source']['media_type'], (head: string) => boolean][] = [
  ['image/png', (head) => head.startsWith('\x89PNG\r\n')],
  ['image/jpeg', (head) => head.startsWith('\xff\xd8\xff')],
  ['image/gif', (head) => /^GIF8[79]a/.test(head)],
  ['image/webp', (head) => head.startsWith('RIFF') && head.endsWith('WEBP')],
];

/** Goes by the content, not the name. */
export function imageType(bytes: Buffer): Image['source']['media_type'] | undefined {
  const head = bytes.toString('latin1', 0, 12);
  return SIGNATURES.find(([, fits]) => fits(head))?.[0];
}

/** Undefined for anything that the judge could not be shown. */
export function imageOf(bytes: Buffer): Image | undefined {
  const type = imageType(bytes);
  if (!type || bytes.length > MAX_BYTES) return undefined;
  return { type: 'image', source: { type: 'base64', media_type: type, data: bytes.toString('base64') } };
}
