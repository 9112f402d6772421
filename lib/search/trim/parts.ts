import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import type { Part } from '../../model/trimming.ts';
import { estimatedTokens } from '../../system/text.ts';
import { parseDefinition } from '../../target/header.ts';
import { INLINE_SHELL } from '../../target/plugin.ts';
import type { Document } from '../improve/documents.ts';

/** Whole lines of a file, less the last one's end. `depth` is a heading's. */
interface Block {
  start: number;
  end: number;
  type: string;
  depth?: number;
}

/** These hold a document together, and tell a model nothing. */
const STRUCTURE = ['heading', 'definition', 'footnoteDefinition', 'thematicBreak'];

/** The blocks below the frontmatter. Each item of a list is one, and a code block or table goes with the line that announces it. */
function blocksOf(text: string): Block[] {
  const { text: plain, body } = parseDefinition(text);
  const head = plain.slice(0, plain.length - body.length).split('\n');
  const lines = [...text.matchAll(/(?<=^\uFEFF|^(?!\uFEFF)|\n)[^\n]*?(?=\r?\n|$)/g)].slice(head.length - 1);
  const tree = fromMarkdown(body.replaceAll('\r', ' '), { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
  const blocks: Block[] = [];
  for (const node of tree.children.flatMap((each) => (each.type === 'list' ? each.children : [each]))) {
    const own = lines.slice((node.position?.start.line ?? 1) - 1, node.position?.end.line);
    const [first, last] = [own[0], own.findLast(([line]) => line.trim())];
    // The frontmatter can end in the middle of a line.
    if (!first || !last || (first === lines[0] && head.at(-1))) continue;
    const [before, end] = [blocks.at(-1), last.index + last[0].length];
    const isAnnounced = before?.type === 'paragraph' && /[:：][*_\s]*$/.test(text.slice(before.start, before.end));
    if (before && (first.index < before.end || (isAnnounced && ['code', 'table'].includes(node.type))))
      Object.assign(before, { end, type: node.type });
    else blocks.push({ start: first.index, end, type: node.type, depth: 'depth' in node ? node.depth : undefined });
  }
  return blocks;
}

export function partsOf({ path, text }: Document): Part[] {
  return blocksOf(text)
    .filter(({ type }) => !STRUCTURE.includes(type))
    .map(({ start, end }) => {
      const own = text.slice(start, end);
      const line = text.slice(0, start).split('\n').length;
      return { text: own, file: path, line, start, end, tokens: estimatedTokens(own) };
    });
}

/** Whether it holds any of a command that runs as the skill loads. The host looks for those with no regard to Markdown. */
export function holdsShell({ start, end }: Part, { text }: Document): boolean {
  const commands = [...text.replace(/^\uFEFF/, '\n').matchAll(INLINE_SHELL)];
  return commands.some(({ index, 0: command }) => index < end && start < index + command.length);
}

/** The document less these parts, and less the headings that they leave empty. Every other byte stays as it was. */
export function withoutParts(document: Document, parts: Part[]): Document {
  const { path, text } = document;
  const starts = new Set(parts.filter(({ file }) => file === path).map(({ start }) => start));
  const blocks = starts.size > 0 ? blocksOf(text) : [];
  const goes = ({ start, depth }: Block, index: number): boolean => {
    if (!depth) return starts.has(start);
    const next = blocks.findIndex((each, at) => at > index && (each.depth ?? Infinity) <= depth);
    const section = blocks.slice(index + 1, next < 0 ? undefined : next);
    const isEmptied = section.length > 0 && section.every((each, at) => goes(each, index + 1 + at));
    return isEmptied && !text.slice(start, section[0]?.start).includes('!`');
  };
  let [kept, gap, isFirst] = [text.slice(0, blocks[0]?.start), '', true];
  for (const [index, block] of blocks.entries()) {
    const after = text.slice(block.end, blocks[index + 1]?.start);
    if (!goes(block, index)) [kept, gap, isFirst] = [kept + gap + text.slice(block.start, block.end), after, false];
    // Of the gaps around it the widest stays, so that no list runs into the next paragraph. The file ends as it did.
    else if (!isFirst && (after.length > gap.length || index === blocks.length - 1)) gap = after;
  }
  return { ...document, text: kept + gap };
}
