import { MAX_PICTURES } from '../documents/limits.ts';
import { bytesOf, type EvidenceItem } from './evidence-item.ts';

/** A smaller sample of a file says too little to be worth its heading. */
const SMALLEST_SAMPLE_BYTES = 4000;
/** Room for a sample's heading, and for the words that disclose its cut. */
const NOTICE_BYTES = 500;
/** A request may have 32 MB, and base64 adds a third. */
const MAX_PICTURE_BYTES = 18_000_000;

function sizeText(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Keeps the start and the end of a text that is over the limit, since a log's outcome stands at its end. */
function sample(item: EvidenceItem, limitBytes: number): EvidenceItem {
  if (Buffer.byteLength(item.text) <= limitBytes) return item;
  const bytes = Buffer.from(item.text);
  const half = (limitBytes - NOTICE_BYTES) >> 1;
  const head = bytes.toString('utf8', 0, half).replace(/\uFFFD+$/, '');
  const tail = bytes.toString('utf8', bytes.length - half).replace(/^\uFFFD+/, '');
  return {
    ...item,
    text: `${head}\n[… ${sizeText(bytes.length - 2 * half)} left out …]\n${tail}`,
    cut: `only the first and last ${sizeText(half)} of ${sizeText(bytes.length)} are shown${item.cut ? `; ${item.cut}` : ''}`,
    wholeText: false,
  };
}

/**
 * Fits items into a number of bytes. Small ones stay whole, and large ones share the rest equally. Those for which
 * there is no room at all are given back as `dropped`.
 */
export function fit(items: EvidenceItem[], limitBytes: number): { shown: EvidenceItem[]; dropped: EvidenceItem[] } {
  const fitted = new Map<EvidenceItem, EvidenceItem>();
  let left = limitBytes;
  items
    .toSorted((a, b) => bytesOf(a) - bytesOf(b))
    .forEach((item, index) => {
      const shown = sample(item, Math.max(SMALLEST_SAMPLE_BYTES, Math.floor(left / (items.length - index))));
      if (bytesOf(shown) > left) return;
      fitted.set(item, shown);
      left -= bytesOf(shown);
    });
  return { shown: items.flatMap((item) => fitted.get(item) ?? []), dropped: items.filter((item) => !fitted.has(item)) };
}

/** Keeps as many pictures as one request can carry, in the order of the items. */
export function limitPictures(items: EvidenceItem[]): EvidenceItem[] {
  let [count, bytes] = [0, 0];
  return items.map((item) => {
    const all = item.pictures ?? [];
    const pictures = all.filter((picture) => {
      if (count === MAX_PICTURES || bytes + picture.bytes.length > MAX_PICTURE_BYTES) return false;
      count++;
      bytes += picture.bytes.length;
      return true;
    });
    if (pictures.length === all.length) return item;
    const missing = `no room for ${all.length === 1 ? 'its picture' : `${all.length - pictures.length} of its pictures`}`;
    return { ...item, pictures, cut: item.cut ? `${item.cut}; ${missing}` : missing };
  });
}
