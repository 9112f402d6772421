export interface Picture {
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  bytes: Buffer;
}

export type DocumentFormat = 'docx' | 'xlsx' | 'pptx' | 'pdf';

export type Content =
  | { kind: 'text'; text: string }
  | { kind: 'document'; format: DocumentFormat; text: string; pictures: Picture[] }
  | { kind: 'picture'; picture: Picture }
  | { kind: 'binary' };

/** What the reader of one format gives: blocks of text, and the bytes of each embedded picture. */
export interface Extracted {
  blocks: string[];
  media: Buffer[];
}
