import type { Element } from '@xmldom/xmldom';
import { childrenOf, descendants, type PackageParts, pathsMatching, xmlAt } from './package.ts';

/** Nothing is escaped, here or elsewhere, so that a pattern finds the text as a person reads it. */
export function table(rows: string[][]): string {
  return rows
    .map((cells) => `| ${cells.map((cell) => cell.trim().replace(/\s*\n\s*/g, ' ')).join(' | ')} |`)
    .join('\n');
}

export function pictureMark(description: string | null | undefined): string {
  return description ? `[picture: ${description}]` : '[picture]';
}

const grouped = (text: string): string => (/^[\p{L}\p{N}.]*$/u.test(text) ? text : `(${text})`);

/** The parts of an equation, written on one line. */
const MATH: Record<string, (text: string, sign: (name: string) => string | null | undefined) => string> = {
  num: (text) => `${grouped(text)}/`,
  den: grouped,
  sup: (text) => text && `^${grouped(text)}`,
  sub: (text) => text && `_${grouped(text)}`,
  lim: (text) => `_${grouped(text)} `,
  deg: (text) => text && `${text}&`,
  rad: (text) => `√(${text})`,
  fName: (text) => `${text} `,
  mr: (text) => `[${text.trim()}]`,
  nary: (text, sign) => `${sign('chr') ?? '∫'}${text}`,
  acc: (text, sign) => `${text}${sign('chr') ?? '\u0302'}`,
  d: (text, sign) => `${sign('begChr') ?? '('}${text}${sign('endChr') ?? ')'}`,
};

function mathText(element: Element, text: string): string {
  const name = element.localName ?? '';
  const parent = element.parentNode?.localName ?? '';
  if (name === 'e' && /^(nary|mr|eqArr)$/.test(parent)) return ` ${text}`;
  if (name === 'e' && parent === 'd' && element.previousSibling?.localName === 'e') return `, ${text}`;
  const signs = childrenOf(element, `${name}Pr`).flatMap((properties) => childrenOf(properties));
  return MATH[name]?.(text, (sign) => signs.find((each) => each.localName === sign)?.getAttribute('m:val')) ?? text;
}

/** Word, PowerPoint and charts give their paragraphs, text and breaks the same local names. */
export function plainText(element: Element): string {
  if (element.localName === 't') return element.textContent ?? '';
  if (element.localName === 'br') return '\n';
  if (element.localName === 'tab') return element.parentNode?.localName === 'r' ? '\t' : '';
  if (element.localName === 'Fallback') return '';
  const text = childrenOf(element).map(plainText).join('');
  if (element.namespaceURI?.endsWith('/math')) return mathText(element, text);
  return element.localName === 'p' ? `${text}\n` : text;
}

/** A chart as its kind, its titles, and a row for the name, labels and values of each series. */
export function chartText(chart: Element): string {
  const plots = descendants(chart, 'plotArea').flatMap((area) => childrenOf(area));
  const kinds = plots.flatMap((plot) => /^(.+)Chart$/.exec(plot.localName ?? '')?.[1] ?? []);
  const titles = descendants(chart, 'title').map((title) => plainText(title).trim());
  const rows = descendants(chart, 'ser')
    .flatMap((series) => childrenOf(series))
    .filter((field) => /^(tx|cat|val|xVal|yVal)$/.test(field.localName ?? ''))
    .map((field) => {
      // A chart that no spreadsheet program has opened holds only the range of its cells.
      const values = descendants(field, 'v');
      return (values.length > 0 ? values : descendants(field, 'f')).map((value) => value.textContent ?? '');
    });
  return `[${[`${kinds.join(' and ')} chart`.trim(), ...titles.filter(Boolean)].join(': ')}]\n${table(rows)}`.trim();
}

export function chartsOf(parts: PackageParts): string[] {
  return pathsMatching(parts, /\/charts\/chart[^/]*\.xml$/).map((path) => chartText(xmlAt(parts, path)));
}
