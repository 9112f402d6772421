import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';

const HASH_LENGTH = 32;
const piece = Buffer.allocUnsafe(65_536);

export function hashOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, HASH_LENGTH);
}

/** The same as `hashOf` its content, which is read in pieces. */
export function hashOfFile(file: string): string {
  const [hash, fd] = [createHash('sha256'), openSync(file, 'r')];
  try {
    for (let size = readSync(fd, piece); size > 0; size = readSync(fd, piece)) hash.update(piece.subarray(0, size));
  } finally {
    closeSync(fd);
  }
  return hash.digest('hex').slice(0, HASH_LENGTH);
}

/** The same for equal values, whatever the order of their keys. */
export function hashValue(value: unknown): string {
  return hashOf(JSON.stringify(value, sortKeys) ?? '');
}

function sortKeys(_key: string, value: unknown): unknown {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The shard, from 1, to which a key falls. It depends on the key alone. */
export function shardFor(key: string, count: number): number {
  return (Number.parseInt(hashOf(key).slice(0, 8), 16) % count) + 1;
}
