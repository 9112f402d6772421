import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { Extracted } from './content.ts';

const lines = z.union([z.string(), z.array(z.string()).transform((each) => each.join(''))]);
const outputSchema = z.object({
  text: lines.optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  data: z.record(z.string(), z.unknown()).default({}),
});
const cellSchema = z.object({
  cell_type: z.string(),
  source: lines,
  execution_count: z.number().nullish(),
  outputs: z.array(outputSchema).default([]),
  attachments: z.record(z.string(), z.record(z.string(), z.unknown())).default({}),
});
const notebookSchema = z.object({ cells: z.array(cellSchema) });

const BITMAP = /^image\/(png|jpeg|gif|webp)$/;
/** What only a browser can draw. */
const DRAWN = /svg|pdf|plotly|vega|bokeh|widget/;

/** The cells of a Jupyter notebook, with their outputs. Throws for any other text. */
export function readNotebook(json: string): Extracted {
  const media: Buffer[] = [];
  const undrawn = new Set<number>();
  const blocks = notebookSchema.parse(JSON.parse(json)).cells.flatMap((cell, index) => {
    // One result comes in several forms, of which one is shown.
    const shown = (data: Record<string, unknown>): string => {
      const form = (type = ''): string => lines.safeParse(data[type]).data ?? '';
      const bitmap = Object.keys(data).find((type) => BITMAP.test(type));
      if (bitmap) media.push(Buffer.from(form(bitmap), 'base64'));
      else if (Object.keys(data).some((type) => DRAWN.test(type))) undrawn.add(index + 1);
      if (bitmap) return '[picture]';
      const plain = form('text/plain');
      return form('text/markdown') || (/^<.*>$/.test(plain) && form('text/html')) || plain || form('text/html');
    };
    const outputs = cell.outputs.map(({ text, ename, evalue, data }) =>
      stripVTControlCharacters(ename ? `[error] ${ename}: ${evalue}` : `[output] ${text ?? shown(data)}`).trimEnd(),
    );
    const run = cell.cell_type !== 'code' ? '' : cell.execution_count ? `, run ${cell.execution_count}` : ', never run';
    return [
      `[cell ${index + 1}: ${cell.cell_type}${run}]\n${cell.source}`,
      ...Object.values(cell.attachments).map(shown),
      ...outputs,
    ];
  });
  const what = `what a browser would draw for cell ${[...undrawn].join(', ')} is not shown`;
  return { blocks, media, gaps: undrawn.size > 0 ? [{ hides: 'pictures', what }] : [] };
}
