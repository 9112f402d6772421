import { convertBinary } from '@borgar/xlsx-convert';
import { format } from 'numfmt';
import { plural } from '../system/text.ts';
import { chartsOf, table } from './blocks.ts';
import type { Extracted, Gap } from './content.ts';
import { limitCount, MAX_CELLS } from './limits.ts';
import { mediaOf, repack, unpack } from './package.ts';

type Workbook = Awaited<ReturnType<typeof convertBinary>>;
type Sheet = Workbook['sheets'][number];
type Cell = Sheet['cells'][string];

export async function readExcel(bytes: Buffer): Promise<Extracted> {
  const parts = unpack(bytes);
  const workbook = await convertBinary(repack(parts), 'workbook.xlsx', { cellFormulas: true });
  const sheets = workbook.sheets.flatMap((sheet) => [
    `# Sheet: ${sheet.name}${sheet.hidden ? ' (hidden)' : ''}`,
    grid(sheet, workbook),
    ...[...(sheet.notes ?? []), ...(sheet.comments ?? [])].map(({ ref, text }) => `[note on ${ref}] ${text}`),
  ]);
  const count = workbook.sheets
    .flatMap(({ cells }) => Object.values(cells))
    .filter((cell) => isUncalculated(cell, workbook)).length;
  const gaps: Gap[] = count > 0 ? [{ hides: 'values', what: `${plural(count, 'formula')} not calculated` }] : [];
  return { blocks: [...sheets, ...chartsOf(parts)], media: mediaOf(parts), gaps };
}

/** Libraries store no value or a made-up one, and ask the spreadsheet program to work it out on opening the file. */
function isUncalculated({ v: value, f: formula }: Cell, workbook: Workbook): boolean {
  return (
    formula !== undefined &&
    (value === undefined || value === null || workbook.calculationProperties?.fullCalcOnLoad === true)
  );
}

/** The rows and columns that hold something, under their own numbers and letters so that formulas can be followed. */
function grid(sheet: Sheet, workbook: Workbook): string {
  const entries = Object.entries(sheet.cells).map(([address, cell]) => [address, cellText(cell, workbook)] as const);
  const texts = new Map(entries.filter(([, text]) => text !== ''));
  if (texts.size === 0) return '';
  const labels = (other: RegExp): string[] =>
    [...new Set([...texts.keys()].map((address) => address.replace(other, '')))].sort(
      (a, b) => a.length - b.length || (a < b ? -1 : 1),
    );
  const [columns, rows] = [labels(/\d+/), labels(/\D+/)];
  limitCount(columns.length * rows.length, MAX_CELLS, 'cells in a sheet');
  return table([
    ['', ...columns],
    ...rows.map((row) => [row, ...columns.map((column) => texts.get(column + row) ?? '')]),
  ]);
}

function cellText(cell: Cell, workbook: Workbook): string {
  const { v: value, f: formula, s: style } = cell;
  const pattern = workbook.styles?.[style ?? 0]?.numberFormat ?? 'General';
  // General would round a long number to fit a column.
  const isFormatted = typeof value === 'number' && pattern !== 'General';
  const shown = isFormatted ? format(pattern, value, { throws: false, nbsp: false }).trim() : String(value ?? '');
  if (formula === undefined) return shown;
  if (isUncalculated(cell, workbook)) return `=${formula} (not calculated${value ? `; last stored as ${shown}` : ''})`;
  return shown === '' ? `=${formula}` : `${shown} (=${formula})`;
}
