import { createPatch } from 'diff';
import { pixelsOf } from '../documents/picture.ts';
import { asNotebook, type Readable } from '../documents/read.ts';
import { messageOf } from '../model/problem.ts';
import type { StoredFile } from '../model/trial.ts';
import { plural } from '../system/text.ts';
import type { Evidence } from './evidence.ts';
import { type EvidenceItem, fileLabel } from './evidence-item.ts';

export const UNKNOWN_KIND = 'neither text, a document nor a picture';

/** A file as the judge reads it. One that cannot be read is an item with a `cut` and nothing in it. */
export async function fileItem(file: StoredFile, label: string, evidence: Evidence): Promise<EvidenceItem> {
  const item = { label, path: file.path, text: '' };
  if (file.type === 'link') return { ...item, aside: ` (a link to ${file.hash})` };
  try {
    const content = await evidence.read(file);
    if (content.kind === 'binary')
      return { ...item, binary: true, cut: `not shown: ${file.size} bytes that are ${UNKNOWN_KIND}` };
    const sized = (what: string): EvidenceItem => ({ ...item, aside: ` (${plural(file.size, 'byte')}, ${what})` });
    if (content.kind === 'picture')
      return { ...sized(`a picture of ${pixelsOf(content.picture)}`), pictures: [content.picture] };
    if (content.kind === 'document')
      return {
        ...sized(`a ${content.format} document, whose fonts, colours and layout are not shown`),
        ...shown(content),
      };
    const notebook = asNotebook(content.text, file.path);
    if (notebook) return { ...sized('a notebook, as its cells and their outputs'), ...shown(notebook) };
    const lines = content.text.split('\n');
    return { ...sized(plural(lines.length - Number(lines.at(-1) === ''), 'line')), text: content.text };
  } catch (error) {
    return { ...item, cut: `not shown: ${messageOf(error).replace(/\.$/, '')}` };
  }
}

function shown({ text, pictures, gaps, changes }: Readable): Partial<EvidenceItem> {
  const tracked =
    changes.length > 0 ? ['[The text above has its tracked changes accepted. They are:]', ...changes] : [];
  const cut = gaps.map(({ what }) => what).join('; ') || undefined;
  const wholeText = gaps.every(({ hides }) => hides !== 'text');
  return { text: [text, ...tracked].join('\n\n'), pictures, cut, wholeText, document: true };
}

/** A file that the trial created, changed or deleted, and for a changed one what changed. */
export async function outputItems(file: StoredFile, evidence: Evidence): Promise<EvidenceItem[]> {
  const { path, change, before } = file;
  if (change === 'deleted') return [{ label: `File deleted: ${path}`, text: '', path }];
  const item = await fileItem(file, `${fileLabel(change)}: ${path}`, evidence);
  const earlier = before && item.text ? await fileItem({ ...file, hash: before }, '', evidence) : null;
  const patch = earlier?.text && earlier.text !== item.text && diffOf(earlier.text, item.text, 0);
  return patch ? [item, { label: `What changed in ${path}`, text: patch }] : [item];
}

/** The hunks of a unified diff; undefined if the texts differ too much to compare quickly. */
export function diffOf(before: string, after: string, context: number): string | undefined {
  const patch = createPatch('', before, after, '', '', { context, timeout: 2000 });
  return patch?.slice(patch.indexOf('\n@@') + 1);
}
