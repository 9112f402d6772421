import { imageMeta } from 'image-meta';
import type { Picture } from './content.ts';
import { limitBytes, limitCount, MAX_PICTURE_BYTES, MAX_PICTURE_SIDE } from './limits.ts';

/** A file that was cut short keeps its header, and the API refuses the whole request that holds it. */
const KINDS: { mediaType: Picture['mediaType']; start: RegExp; isWhole(bytes: Buffer): boolean }[] = [
  { mediaType: 'image/png', start: /^\x89PNG\r\n/, isWhole: (bytes) => bytes.includes('IEND') },
  { mediaType: 'image/jpeg', start: /^\xff\xd8\xff/, isWhole: (bytes) => bytes.includes('ffd9', 0, 'hex') },
  { mediaType: 'image/gif', start: /^GIF8[79]a/, isWhole: (bytes) => bytes.at(-1) === 0x3b },
  { mediaType: 'image/webp', start: /^RIFF.{4}WEBP/s, isWhole: (bytes) => bytes.length >= bytes.readUInt32LE(4) + 8 },
];

export function pixelsOf({ bytes }: Picture): string {
  const { width, height } = imageMeta(bytes);
  return `${width} by ${height} pixels`;
}

/** Goes by the content, not the name. Throws for a picture that the Messages API would refuse. */
export function readPicture(bytes: Buffer): Picture | undefined {
  const kind = KINDS.find(({ start }) => start.test(bytes.toString('latin1', 0, 12)));
  if (!kind) return undefined;
  limitBytes(bytes.length, MAX_PICTURE_BYTES, 'is a picture of');
  if (!kind.isWhole(bytes)) throw new Error('the picture is cut short');
  const { width, height } = imageMeta(bytes);
  if (!width || !height) throw new Error('the picture has no size');
  limitCount(Math.max(width, height), MAX_PICTURE_SIDE, 'pixels on a side');
  return { mediaType: kind.mediaType, bytes };
}
