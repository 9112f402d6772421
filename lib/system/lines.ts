import type { Readable } from 'node:stream';

/** Splits a byte stream at newlines, however it is chunked, and whether or not it ends with one. */
export async function* linesOf(stream: Readable | Buffer[]): AsyncGenerator<string> {
  let pending: Buffer[] = [];
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    let start = 0;
    for (let end = chunk.indexOf(10); end !== -1; end = chunk.indexOf(10, start)) {
      const last = chunk.subarray(start, end);
      yield (pending.length > 0 ? Buffer.concat([...pending, last]) : last).toString();
      pending = [];
      start = end + 1;
    }
    if (start < chunk.length) pending.push(chunk.subarray(start));
  }
  if (pending.length > 0) yield Buffer.concat(pending).toString();
}
