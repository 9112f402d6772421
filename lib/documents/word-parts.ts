// What Mammoth does not read of a Word file: equations, simple fields, imported content and tracked changes.
import { type Element, XMLSerializer } from '@xmldom/xmldom';
import { decodeText } from '../system/text.ts';
import { plainText } from './blocks.ts';
import { childrenOf, descendants, type PackageParts, relationsOf, unpack, xmlAt } from './package.ts';

const REWRITTEN = /<\w+:(oMath|fldSimple|altChunk)\b/;
const CHANGES: Record<string, string> = {
  ins: 'inserted',
  del: 'deleted',
  moveTo: 'moved here',
  moveFrom: 'moved away',
};
const TRACKED = /<\w+:(ins|del|moveTo|moveFrom)\s/;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ' };

const holds = (part: Uint8Array | undefined, pattern: RegExp): boolean =>
  pattern.test(Buffer.from(part ?? []).toString('latin1'));

/** Puts ordinary runs of text in their place, in `parts`. Gives the number of imported parts that cannot be read. */
export function simplify(parts: PackageParts, path: string): number {
  if (!holds(parts[path], REWRITTEN)) return 0;
  const root = xmlAt(parts, path);
  const make = (name: string, child: Element | string): Element => {
    const element = (root.ownerDocument as NonNullable<Element['ownerDocument']>).createElementNS(
      root.namespaceURI,
      `w:${name}`,
    );
    if (typeof child === 'string') element.textContent = child;
    else element.appendChild(child);
    return element;
  };
  const run = (text: string): Element => make('r', make('t', text));
  const replace = (old: Element, others: Element[]): void => {
    for (const other of others) old.parentNode?.insertBefore(other, old);
    old.parentNode?.removeChild(old);
  };
  for (const equation of descendants(root, 'oMath')) replace(equation, [run(plainText(equation))]);
  for (const wrapper of [...descendants(root, 'oMathPara'), ...descendants(root, 'fldSimple')])
    replace(wrapper, childrenOf(wrapper));
  const relations = relationsOf(parts, path);
  let unread = 0;
  for (const chunk of descendants(root, 'altChunk')) {
    const text = importedText(parts, relations.find(({ id }) => id === chunk.getAttribute('r:id'))?.path ?? '');
    if (text === null) unread++;
    const lines = (text ?? '').split('\n').map((line) => line.trim());
    replace(
      chunk,
      lines.filter(Boolean).map((line) => make('p', run(line))),
    );
  }
  parts[path] = Buffer.from(new XMLSerializer().serializeToString(root));
  return unread;
}

/** Word converts such a part when it opens the file. Null for a kind that is not read here, such as RTF. */
function importedText(parts: PackageParts, path: string): string | null {
  const bytes = Buffer.from(parts[path] ?? []);
  if (/\.docx$/i.test(path) && bytes.length > 0) return plainText(xmlAt(unpack(bytes), 'word/document.xml'));
  const text = bytes.length > 0 ? decodeText(bytes) : null;
  if (text === null || /\.txt$/i.test(path)) return text;
  if (/\.x?html?$/i.test(path)) return htmlText(text);
  // A web archive, whose first part is the page.
  const [, head = '', page] = /^(Content-Type: *text\/html.*?)\r?\n\r?\n(.*?)^--/ims.exec(text) ?? [];
  if (page === undefined || /base64/i.test(head)) return null;
  const unquoted = page
    .replace(/=\r?\n/g, '')
    .replace(/(=[0-9A-F]{2})+/g, (codes) => Buffer.from(codes.replaceAll('=', ''), 'hex').toString());
  return htmlText(/quoted-printable/i.test(head) ? unquoted : page);
}

function htmlText(html: string): string {
  const character = (entity: string, name: string): string => {
    const code = name.startsWith('#') ? Number(name.replace('#', '0')) : Number.NaN;
    return code <= 0x10ffff ? String.fromCodePoint(code) : (ENTITIES[name] ?? entity);
  };
  return html
    .replace(/<(head|style|script)\b.*?(<\/\1>|$)|<!--.*?(-->|$)/gis, '')
    .replace(/\s+/g, ' ')
    .replace(/<h([1-6])\b[^<>]*>/gi, (_, level) => `\n${'#'.repeat(level)} `)
    .replace(/<li\b[^<>]*>/gi, '\n- ')
    .replace(/<t[dh]\b[^<>]*>/gi, ' | ')
    .replace(/<\/?(p|div|br|tr|h[1-6]|li|table|pre|blockquote)\b[^<>]*>/gi, '\n')
    .replace(/<[^<>]*>/g, '')
    .replace(/&(#?\w+);/g, character);
}

/** Each paragraph that has a tracked change, with the change and its author marked in place. */
export function trackedChanges(parts: PackageParts, path: string): string[] {
  if (!holds(parts[path], TRACKED)) return [];
  const marked = (element: Element): string => {
    if (element.localName === 'delText') return element.textContent ?? '';
    if (element.localName === 'p' || element.localName === 'Fallback') return '';
    const text = childrenOf(element).length > 0 ? childrenOf(element).map(marked).join('') : plainText(element);
    const change = CHANGES[element.localName ?? ''];
    return change && text ? `[${change} by ${element.getAttribute('w:author') || 'nobody named'}: ${text}]` : text;
  };
  return descendants(xmlAt(parts, path), 'p')
    .filter((paragraph) => Object.keys(CHANGES).some((name) => descendants(paragraph, name).some(marked)))
    .map((paragraph) => childrenOf(paragraph).map(marked).join(''));
}

/** The text of a part that is not among the runs which were read, such as that of a shape. Each run counts once. */
export function otherText(root: Element, runsRead: string[]): string[] {
  const left = new Map<string, number>();
  for (const text of runsRead) left.set(text, (left.get(text) ?? 0) + 1);
  const missed = (element: Element): string => {
    if (element.localName === 'del' || element.localName === 'moveFrom') return '';
    if (element.localName === 't') {
      const text = element.textContent ?? '';
      const count = left.get(text) ?? 0;
      left.set(text, count - 1);
      return count > 0 ? '' : text;
    }
    // Each form of alternate content has the same text.
    const forms =
      element.localName === 'AlternateContent'
        ? childrenOf(element).filter((form) => descendants(form, 't').length > 0)
        : null;
    const text = (forms?.slice(-1) ?? childrenOf(element)).map(missed).join('');
    return element.localName === 'p' ? `${text}\n` : text;
  };
  return missed(root)
    .split('\n')
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
}
