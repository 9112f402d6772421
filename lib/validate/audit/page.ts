import { readFileSync } from 'node:fs';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { decodeText } from '../../system/text.ts';
import { readDefinition } from '../../target/header.ts';

type Node = ReturnType<typeof fromMarkdown>['children'][number];

export interface Line {
  text: string;
  number: number;
  /** Inside a code block. */
  code: boolean;
}

export interface Section {
  heading: Line;
  /** As far as the next heading of the same or a higher level. */
  lines: Line[];
}

/** A skill's or agent's file. HTML comments are blanked, since they do not count as content. */
export interface Page {
  fields: Record<string, unknown>;
  /** The whole file, line for line. */
  text: string;
  header: Line[];
  body: Line[];
  sections: Section[];
}

function descendants(nodes: Node[]): Node[] {
  return nodes.flatMap((node) => [node, ...('children' in node ? descendants(node.children) : [])]);
}

export function readPage(file: string): Page {
  const definition = readDefinition(file);
  const whole = (decodeText(readFileSync(file)) ?? '').replace(/\r\n?/g, '\n');
  const source = definition.header === null ? whole : definition.body.replace(/\r\n?/g, '\n');
  const head = whole.slice(0, whole.length - source.length);
  const offset = head.split('\n').length - 1;
  const nodes = descendants(fromMarkdown(source).children);
  const units = source.split('');
  const code = new Set<number>();
  for (const { type, position } of nodes) {
    if (!position) continue;
    const { start, end } = position;
    if (type === 'code') for (let line = start.line; line <= end.line; line++) code.add(line);
    if (type !== 'html') continue;
    for (const comment of source.slice(start.offset, end.offset).matchAll(/<!--[\s\S]*?(?:-->|$)/g)) {
      const from = (start.offset ?? 0) + comment.index;
      for (let at = from; at < from + comment[0].length; at++) if (units[at] !== '\n') units[at] = '';
    }
  }
  const [before, after] = [source.split('\n'), units.join('').split('\n')];
  const body = after
    .map((text, index) => ({ text, number: offset + index + 1, code: code.has(index + 1) }))
    .filter(({ text }, index) => text.trim() !== '' || (before[index]?.trim() === '' && index < after.length - 1));
  const headings = nodes.flatMap((node) =>
    node.type === 'heading' ? [{ depth: node.depth, number: offset + (node.position?.start.line ?? 0) }] : [],
  );
  const sections = headings.flatMap(({ depth, number }) => {
    const end = headings.find((each) => each.number > number && each.depth <= depth)?.number ?? Infinity;
    const heading = body.find((line) => line.number === number);
    return heading ? [{ heading, lines: body.filter((line) => line.number > number && line.number < end) }] : [];
  });
  const header = head.split('\n', offset).map((text, index) => ({ text, number: index + 1, code: false }));
  return { fields: definition.fields, text: head + after.join('\n'), header, body, sections };
}

/** The first section with such a heading that has any content. */
export function sectionOf(page: Page, title: RegExp): Section | undefined {
  return page.sections.find(({ heading, lines }) => title.test(heading.text) && lines.some(({ text }) => text.trim()));
}

export function proseLine(page: Page, pattern: RegExp): Line | undefined {
  return page.body.find(({ text, code }) => !code && pattern.test(text));
}

export function fieldLine(page: Page, key: string): Line | undefined {
  return page.header.find(({ text }) => text.startsWith(`${key}:`));
}
