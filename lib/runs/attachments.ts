import { readPicture } from '../documents/picture.ts';
import { documentFormat, readContent } from '../documents/read.ts';
import { messageOf } from '../model/problem.ts';
import type { Attachment, FileView } from '../model/trial-view.ts';
import type { Pool } from '../store/pool.ts';
import { relativePath } from '../system/paths.ts';

export interface AttachmentBudget {
  fileBytes: number;
  pageBytes: number;
  /** Reading one takes tens of milliseconds. */
  documents: number;
}

export const ATTACHMENT_BUDGET: AttachmentBudget = { fileBytes: 5_000_000, pageBytes: 20_000_000, documents: 100 };

const megabytes = (bytes: number): string => `${bytes / 1_000_000} MB`;

/** Reads the trials' files for one page, until its budget is spent. */
export class Attachments {
  readonly #pool: Pool;
  readonly #budget: AttachmentBudget;
  readonly #documents = new Map<string, Attachment>();
  #bytes = 0;
  #leftOut = 0;

  constructor(pool: Pool, budget = ATTACHMENT_BUDGET) {
    this.#pool = pool;
    this.#budget = budget;
  }

  async read({ hash, path, size, unread }: FileView): Promise<Attachment> {
    if (!hash) return unread ? { notice: `Its content was not kept: ${unread}` } : {};
    const document = documentFormat(path) ? await this.#readDocument(hash, path) : {};
    const { fileBytes, pageBytes } = this.#budget;
    if (size > fileBytes || this.#bytes + size > pageBytes) {
      this.#leftOut++;
      const why = size > fileBytes ? `it is over ${megabytes(fileBytes)}` : `its ${megabytes(pageBytes)} are spent`;
      const stored = relativePath(`${this.#pool.root}/..`, this.#pool.objectPath(hash));
      const notice = `The page does not hold this file, since ${why}. The store has it as \`${stored}\`.`;
      return { ...document, notice: [document.notice, notice].filter(Boolean).join(' ') };
    }
    this.#bytes += size;
    const bytes = this.#pool.getObject(hash);
    return { ...document, ...pictureIn(bytes, path), base64: bytes.toString('base64') };
  }

  /** One sentence for the whole page, if any file was left out. */
  notice(): string[] {
    const { fileBytes, pageBytes } = this.#budget;
    const files = this.#leftOut === 1 ? '1 file' : `${this.#leftOut} files`;
    const rule = `It holds files of up to ${megabytes(fileBytes)}, and ${megabytes(pageBytes)} in all, lowest score first.`;
    return this.#leftOut > 0 ? [`${files} cannot be saved or previewed from this page. ${rule}`] : [];
  }

  async #readDocument(hash: string, path: string): Promise<Attachment> {
    const known = this.#documents.get(hash);
    if (known) return known;
    if (this.#documents.size >= this.#budget.documents)
      return { notice: `Its text is not shown, since the page shows that of ${this.#budget.documents} documents.` };
    const document = await readContent(this.#pool.getObject(hash), path).then(
      (content): Attachment => (content.kind === 'document' ? { documentText: content.text } : {}),
      (error): Attachment => ({ notice: messageOf(error) }),
    );
    this.#documents.set(hash, document);
    return document;
  }
}

function pictureIn(bytes: Buffer, path: string): Attachment {
  // In an <img>, a browser runs none of an SVG's scripts and fetches nothing for it.
  if (/\.svg$/i.test(path)) return { picture: 'image/svg+xml' };
  try {
    return { picture: readPicture(bytes)?.mediaType };
  } catch (error) {
    return { notice: `This picture is not shown: ${messageOf(error)}.` };
  }
}
