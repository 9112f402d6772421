import { isDeepStrictEqual } from 'node:util';
import { parseDefinition } from '../../target/header.ts';

/** The key, the rest of its line, and the lines that continue its value: indented ones, and blank ones between those. */
const ENTRY = /^["']?description["']?[ \t]*:[^\r\n]*(?:(?:\r?\n[ \t]*)*\r?\n[ \t]+[^ \t\r\n][^\r\n]*)*/gm;
const HEADER = /^[^\n]*\n[\s\S]*?^---/m;

/** Claude Code collapses white space as it lists a description. */
export function oneLine(description: string): string {
  return description.replace(/\s+/g, ' ').trim();
}

/**
 * A skill's file with another description, and every other byte as it was. Null if Claude Code would then read anything
 * but that description and the same other fields.
 */
export function withDescription(content: Buffer, description: string): Buffer | null {
  // In Latin-1 each byte is one character, so bytes that are not UTF-8 survive.
  const bytes = content.toString('latin1');
  const entry = [...(HEADER.exec(bytes)?.[0] ?? '').matchAll(ENTRY)].at(-1);
  if (!entry || description === '') return null;
  const { fields, body } = parseDefinition(content.toString('utf8'));
  // Other tools read the file as strict YAML, so anything doubtful is quoted.
  const isPlain = /^\p{L}/u.test(description) && !/: | #|:$|\p{C}/u.test(description) && description.includes(' ');
  const edited = Buffer.concat([
    content.subarray(0, entry.index),
    Buffer.from(`description: ${isPlain ? description : JSON.stringify(description)}`),
    content.subarray(entry.index + entry[0].length),
  ]);
  const read = parseDefinition(edited.toString('utf8'));
  return read.body === body && isDeepStrictEqual(read.fields, { ...fields, description }) ? edited : null;
}
