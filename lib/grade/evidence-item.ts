import type { Picture } from '../documents/read.ts';

/** One piece of what the judge is shown. */
export interface EvidenceItem {
  /** A fact in our own words, such as "File created: a.md". The judge may quote it. */
  label: string;
  /** Shown after the label, and never a valid quote. */
  aside?: string;
  text: string;
  /**
   * Absent for the trial's own work. An `input` is context, and cannot be quoted. What a tool `printed` can, unless it
   * only repeats an input or the target.
   */
  role?: 'input' | 'printed';
  /** The file that it shows, from the workspace's root. */
  path?: string;
  pictures?: Picture[];
  /** What is missing from it, and why. */
  cut?: string;
  /** The cut takes nothing from its words, so it still shows that a phrase is not there. */
  wholeText?: boolean;
  /** Set for a document, whose looks are never shown. */
  document?: true;
  /** Set for a file of a kind that nothing here can read. */
  binary?: true;
}

/** How the label of a file that the trial created or changed begins. */
export function fileLabel(change: string): string {
  return `File ${change}`;
}

export function headingOf({ label, aside = '', cut }: EvidenceItem): string {
  return `${label}${aside}${cut ? ` (${cut})` : ''}`;
}

export function renderItems(items: EvidenceItem[]): string {
  return items.map((item) => `=== ${headingOf(item)} ===\n${item.text}`).join('\n\n');
}

export function bytesOf(item: EvidenceItem): number {
  return Buffer.byteLength(headingOf(item)) + Buffer.byteLength(item.text);
}
