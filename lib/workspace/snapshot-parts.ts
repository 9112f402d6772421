// A host opens every manifest, skill and agent as it starts, and uses only a part of each in every session.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import type { Snapshot } from '../model/trial.ts';
import { isRecord } from '../system/documents.ts';
import { tryReadJson } from '../system/files.ts';
import { hashOf, hashOfFile, hashValue } from '../system/hash.ts';
import { parseDefinition } from '../target/header.ts';

type Parts = Pick<Snapshot[string], 'head' | 'front' | 'body'>;

export const MANIFEST_PATH = /^\.[a-z]+-plugin\/plugin\.json$/;
/** These keys act on no session. Any other counts, and a preflight checks that these are still not sent. */
const INERT_IN_MANIFEST = ['version', 'description', 'author', 'homepage', 'repository', 'license', 'keywords'];
const INERT_IN_HEADER = /^(metadata|version):.*\r?\n([ \t].*\r?\n|\r?\n)*/gm;
const FRONTMATTER = /^\uFEFF?---[^\S\n]*\n[\s\S]*?\n---[^\S\n]*\n/;
/** A host may refuse a file for its size. */
const LARGE_BODY_CHARS = 100_000;

/** The frontmatter as it was saved, with its dashes. Where there is none, all of the file may stand in a listing. */
export function frontOf(text: string): string {
  return FRONTMATTER.exec(text)?.[0] ?? text;
}

export function manifestParts(file: string): Parts {
  const manifest = tryReadJson(file);
  if (!isRecord(manifest)) return {};
  const acting = Object.entries(manifest).filter(([key]) => !INERT_IN_MANIFEST.includes(key));
  return { head: hashValue(Object.fromEntries(acting)), front: hashOfFile(file) };
}

export function definitionParts(file: string): Parts {
  const bytes = readFileSync(file);
  const text = bytes.toString();
  const front = frontOf(text);
  const body = text.slice(front.length);
  const { metadata: _metadata, version: _version, ...fields } = parseDefinition(text).fields;
  // With no description, the start of the body may stand in the listing.
  const bodyCounts = !fields.description || !body.trim() || body.length > LARGE_BODY_CHARS || !isUtf8(bytes);
  return {
    head: hashValue([front.replace(INERT_IN_HEADER, ''), fields, bodyCounts && hashOf(bytes)]),
    front: hashOf(front),
    body: hashOf(body),
  };
}
