import { fromMarkdown } from 'mdast-util-from-markdown';
import { listFolder } from '../../lib/system/files.ts';
import { ROOT } from '../../scripts/harness.ts';
import { read } from './project.ts';

export const PAGES = [
  'README.md',
  ...listFolder(`${ROOT}/docs`).flatMap(({ name }) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

const TREES = new Map(PAGES.map((page) => [page, fromMarkdown(read(ROOT, page))]));

const descend = (node) => [node, ...(node.children ?? []).flatMap(descend)];

export function nodesOf(page, ...types) {
  return descend(TREES.get(page)).filter(({ type }) => types.includes(type));
}

export function textOf(node) {
  return descend(node)
    .map(({ value = '' }) => value)
    .join('');
}

/** A page's code blocks. One that follows a paragraph of nothing but a path is the content of that file. */
export function blocksOf(page) {
  return TREES.get(page).children.flatMap(({ type, lang, value }, index, siblings) => {
    const [only, more] = siblings[index - 1]?.type === 'paragraph' ? siblings[index - 1].children : [];
    const path = only?.type === 'inlineCode' && !more ? only.value : null;
    return type === 'code' ? [{ lang, text: `${value}\n`, path }] : [];
  });
}

/** The cells of every row in a text's tables. */
export function rowsOf(text) {
  return text
    .split('\n')
    .filter((line) => line.startsWith('| '))
    .map((line) => line.slice(2, -2).split(' | '));
}

export function flagsIn(text) {
  return text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? [];
}
