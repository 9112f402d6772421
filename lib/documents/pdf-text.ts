import { table } from './blocks.ts';

/** A run of text as PDF.js gives it. The last two numbers of `transform` are its place on the page. */
export interface TextItem {
  str: string;
  width: number;
  height: number;
  transform: number[];
  hasEOL: boolean;
}

interface Line {
  cells: string[];
  size: number;
}

const HEADING_RATIO = 1.2;

/** A PDF places letters and has no structure, so large type is taken for a heading, and wide gaps for a table's row. */
export function pageText(items: TextItem[]): string {
  const lines = linesOf(items);
  const sizes = lines.flatMap(({ cells, size }) => Array<number>(cells.join('').length).fill(size));
  const bodySize = sizes.sort((a, b) => a - b)[sizes.length >> 1] ?? 0;
  return lines
    .map(({ cells, size }) => {
      if (cells.length > 1) return table([cells]);
      return `${size >= bodySize * HEADING_RATIO ? '# ' : ''}${cells.join('').trim()}`;
    })
    .join('\n');
}

function linesOf(items: TextItem[]): Line[] {
  const lines: Line[] = [];
  let line: Line | undefined;
  let end = { x: 0, y: 0 };
  for (const { str, width, height, transform, hasEOL } of items) {
    const [x = 0, y = 0] = transform.slice(4);
    if (str.trim()) {
      if (!line || Math.abs(y - end.y) > Math.max(height, line.size)) {
        line = { cells: [''], size: height };
        lines.push(line);
      } else if (x - end.x > height && !isListMarker(line)) line.cells.push('');
      end = { x: x + width, y };
    }
    if (line) line.cells.push(`${line.cells.pop()}${str}`);
    if (hasEOL) line = undefined;
  }
  return lines;
}

function isListMarker({ cells }: Line): boolean {
  return cells.length === 1 && /^([^\p{L}\p{N}]|\w{1,2}[.)])$/u.test(cells.join('').trim());
}
