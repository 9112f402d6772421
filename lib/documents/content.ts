export interface Picture {
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  bytes: Buffer;
}

export type DocumentFormat = 'docx' | 'xlsx' | 'pptx' | 'pdf';

/** A part of a document that cannot be shown. */
export interface Gap {
  hides: 'text' | 'values' | 'pictures';
  /** A clause, such as "2 pictures are not shown". */
  what: string;
}

export interface Readable {
  text: string;
  pictures: Picture[];
  gaps: Gap[];
  /** The paragraphs with tracked changes, which `text` has as accepted. */
  changes: string[];
}

export type Content =
  | { kind: 'text'; text: string }
  | ({ kind: 'document'; format: DocumentFormat } & Readable)
  | { kind: 'picture'; picture: Picture }
  | { kind: 'binary' };

/** What the reader of one format gives: blocks of text, and the bytes of each embedded picture. */
export interface Extracted extends Partial<Pick<Readable, 'gaps' | 'changes'>> {
  blocks: string[];
  media: Buffer[];
}
