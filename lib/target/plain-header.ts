// The YAML library costs more than all the rest of reading a skill. Most headers use only these few shapes.

const UNUSUAL = /[^\n -~\u00a1-\u2027\u202a-\ufefe]| \n/;
const ENTRY = /^([a-z][\w-]*):(?: +(\S.*))?$/i;
const NOT_TEXT = /^(null|true|false|toString)$/i;

/** The fields of a header, as the library would give them. Undefined if it has any other shape. */
export function plainHeader(header: string): Record<string, unknown> | undefined {
  if (!header.endsWith('\n') || UNUSUAL.test(header)) return undefined;
  return mapOf(header.slice(0, -1).split(/\n(?! )/));
}

function mapOf(entries: string[]): Record<string, unknown> | undefined {
  const fields: Record<string, unknown> = {};
  for (const entry of entries) {
    const [first = '', ...below] = entry.split('\n');
    const [, key, text = ''] = ENTRY.exec(first) ?? [];
    const value = below.length > 0 ? blockOf(text, below) : lineOf(text);
    if (!key || key.length > 200 || NOT_TEXT.test(key) || value === undefined) return undefined;
    fields[key] = value;
  }
  return fields;
}

function blockOf(opening: string, indented: string[]): unknown {
  const depth = indented[0]?.search(/[^ ]/);
  if (indented.some((line) => line.search(/[^ ]/) !== depth)) return undefined;
  const lines = indented.map((line) => line.slice(depth));
  if (/^[>|]-?$/.test(opening)) return lines.join(opening[0] === '>' ? ' ' : '\n') + (opening[1] ? '' : '\n');
  if (opening) return undefined;
  return lines.every((line) => line.startsWith('- ')) ? listOf(lines.map((line) => line.slice(2))) : mapOf(lines);
}

function listOf(items: string[]): unknown[] | undefined {
  const values = items.map(lineOf);
  return values.includes(undefined) ? undefined : values;
}

function lineOf(text: string): unknown {
  if (/^("[^"\\]*"|'[^']*')$/.test(text)) return text.slice(1, -1);
  if (/^\[[\w-]+(, [\w-]+)*\]$/.test(text)) return listOf(text.slice(1, -1).split(', '));
  if (text === 'true' || text === 'false') return text === 'true';
  return /^[a-z]/i.test(text) && !/: | #|:$/.test(text) && !NOT_TEXT.test(text) ? text : undefined;
}
