import type { Element } from '@xmldom/xmldom';
import { chartText, pictureMark, plainText, table } from './blocks.ts';
import type { Extracted } from './content.ts';
import { childrenOf, descendants, mediaOf, type PackageParts, relationsOf, unpack, xmlAt } from './package.ts';

const PRESENTATION = 'ppt/presentation.xml';

export async function readSlides(bytes: Buffer): Promise<Extracted> {
  const parts = unpack(bytes);
  const relations = relationsOf(parts, PRESENTATION);
  // The presentation's list gives the order. The names of the parts do not change when a slide is moved.
  const blocks = descendants(xmlAt(parts, PRESENTATION), 'sldId')
    .filter((slide) => slide.hasAttribute('r:id'))
    .flatMap((slide, index) => {
      const relation = relations.find(({ id }) => id === slide.getAttribute('r:id'));
      if (!relation) throw new Error(`it lacks slide ${index + 1}`);
      return slideBlocks(parts, relation.path, index + 1);
    });
  return { blocks, media: mediaOf(parts) };
}

function slideBlocks(parts: PackageParts, path: string, number: number): string[] {
  const slide = xmlAt(parts, path);
  const relations = relationsOf(parts, path);
  const related = (type: string) =>
    relations.filter((each) => each.type === type).map((each) => xmlAt(parts, each.path));
  const notes = related('notesSlide')
    .flatMap((page) => descendants(page, 'sp'))
    .filter((shape) => !/^(sldNum|sldImg|hdr|ftr|dt)$/.test(placeholderOf(shape) ?? ''))
    .map(plainText)
    .join('')
    .trim();
  return [
    `# Slide ${number}${/^(0|false)$/.test(slide.getAttribute('show') ?? '') ? ' (hidden)' : ''}`,
    ...shapeBlocks(slide),
    ...related('chart').map(chartText),
    ...related('diagramData').map((diagram) => plainText(diagram).trim()),
    notes && `[speaker notes] ${notes}`,
  ];
}

function shapeBlocks(element: Element): string[] {
  switch (element.localName) {
    case 'sp':
      return [shapeText(element)];
    case 'pic':
      return [pictureMark(descendants(element, 'cNvPr')[0]?.getAttribute('descr'))];
    case 'tbl':
      return [table(childrenOf(element, 'tr').map((row) => childrenOf(row, 'tc').map(plainText)))];
    case 'Fallback':
      return [];
    default:
      return childrenOf(element).flatMap(shapeBlocks);
  }
}

function shapeText(shape: Element): string {
  const placeholder = placeholderOf(shape);
  const paragraphs = descendants(shape, 'p').filter((paragraph) => plainText(paragraph).trim());
  const lines = paragraphs.map((paragraph) => {
    const has = (name: string): boolean => descendants(paragraph, name).length > 0;
    const text = plainText(paragraph).trim();
    if (placeholder === 'title' || placeholder === 'ctrTitle') return `## ${text}`;
    // A body placeholder takes its bullets from the slide master.
    const inherits = (placeholder === 'body' || placeholder === 'obj') && !has('buNone');
    if (!inherits && !has('buChar') && !has('buAutoNum')) return text;
    const level = Number(childrenOf(paragraph, 'pPr')[0]?.getAttribute('lvl') ?? 0);
    return `${'  '.repeat(Math.min(level, 8))}${has('buAutoNum') ? '#.' : '-'} ${text}`;
  });
  return lines.join('\n');
}

function placeholderOf(shape: Element): string | undefined {
  const [placeholder] = descendants(shape, 'ph');
  return placeholder && (placeholder.getAttribute('type') ?? 'obj');
}
