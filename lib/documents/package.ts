import { posix } from 'node:path';
import { DOMParser, type Element, onErrorStopParsing } from '@xmldom/xmldom';
import { unzipSync, zipSync } from 'fflate';
import { decodeText } from '../system/text.ts';
import { limitBytes, limitCount, MAX_PARTS, MAX_UNPACKED_BYTES, MAX_XML_BYTES, Unreadable } from './limits.ts';

/** An Office file is a zip of parts, here by their paths. */
export type PackageParts = Record<string, Uint8Array>;

const COMPOUND_FILE = 'd0cf11e0';

/** No part is unpacked beyond the size that it declares, so the declared sizes bound the memory. */
export function unpack(bytes: Buffer): PackageParts {
  if (bytes.toString('hex', 0, 4) === COMPOUND_FILE)
    throw new Unreadable('has a password, or is in a format of Office 2003');
  const total = { parts: 0, bytes: 0, xmlBytes: 0 };
  return unzipSync(bytes, {
    filter: ({ name, size, originalSize }) => {
      total.parts += 1;
      total.bytes += Math.max(size, originalSize);
      total.xmlBytes += /\.(xml|rels)$/i.test(name) ? originalSize : 0;
      limitCount(total.parts, MAX_PARTS, 'parts');
      limitBytes(total.bytes, MAX_UNPACKED_BYTES, 'unpacks to');
      limitBytes(total.xmlBytes, MAX_XML_BYTES, 'unpacks to XML of');
      return !name.endsWith('/');
    },
  });
}

/** For libraries that unzip without a limit: the original zip may lie about its sizes. */
export function repack(parts: PackageParts): Buffer {
  return Buffer.from(zipSync(parts, { level: 0 }));
}

export function pathsMatching(parts: PackageParts, pattern: RegExp): string[] {
  return Object.keys(parts)
    .filter((path) => pattern.test(path))
    .sort(new Intl.Collator('en', { numeric: true }).compare);
}

export function mediaOf(parts: PackageParts): Buffer[] {
  return pathsMatching(parts, /(^|\/)media\/(?!.*\.(mp[34]|m4a|mov|wav)$)/i).map((path) => partAt(parts, path));
}

function partAt(parts: PackageParts, path: string): Buffer {
  const part = parts[path];
  if (!part) throw new Error(`it lacks the part ${path}`);
  return Buffer.from(part.buffer, part.byteOffset, part.length);
}

export function parseXml(text: string): Element {
  return new DOMParser({ onError: onErrorStopParsing }).parseFromString(text, 'text/xml').documentElement as Element;
}

export function xmlAt(parts: PackageParts, path: string): Element {
  return parseXml(decodeText(partAt(parts, path)) ?? '');
}

/** The parts that the one at `path` refers to. */
export function relationsOf(parts: PackageParts, path: string): { id: string; type: string; path: string }[] {
  const { dir, base } = posix.parse(path);
  const file = `${dir}/_rels/${base}.rels`;
  return (parts[file] ? descendants(xmlAt(parts, file), 'Relationship') : []).map((relation) => ({
    id: relation.getAttribute('Id') ?? '',
    type: posix.basename(relation.getAttribute('Type') ?? ''),
    path: posix.resolve('/', dir, relation.getAttribute('Target') ?? '').slice(1),
  }));
}

export function descendants(element: Element, localName: string): Element[] {
  return [...element.getElementsByTagNameNS('*', localName)];
}

export function childrenOf(element: Element, localName?: string): Element[] {
  const elements = [...element.childNodes].filter((node): node is Element => node.nodeType === node.ELEMENT_NODE);
  return elements.filter((child) => !localName || child.localName === localName);
}
