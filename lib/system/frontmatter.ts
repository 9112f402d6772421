import matter from 'gray-matter';
import { refuse } from '../model/problem.ts';

export interface Frontmatter {
  /** The text between the delimiters; null if the file has none. */
  header: string | null;
  headerLine: number;
  body: string;
  bodyLine: number;
}

/** gray-matter only splits here. Left to itself it would run `---js` headers, and cache a failed parse as empty data. */
const SPLIT_ONLY = { engines: { yaml: () => ({}), javascript: () => ({}), json: () => ({}) } };
/** Stands for a blank line, since gray-matter takes quadratic time over a run of them. No text that we read holds it. */
const BLANK = '\0';

/** Splits a suite file's frontmatter from its body. Skills and agents follow Claude Code's own rules instead. */
export function splitFrontmatter(text: string, file: string): Frontmatter {
  const lines = text.split('\n');
  const open = lines.findIndex((line) => line.trim() !== '');
  const opener = /^\s*---([a-z]*)\s*$/i.exec(lines[open] ?? '');
  if (!opener) return { header: null, headerLine: 1, body: text, bodyLine: 1 };

  const place = { file, line: open + 1 };
  if (opener[1] && !/^ya?ml$/i.test(opener[1])) {
    refuse(
      'FRONTMATTER_LANGUAGE',
      place,
      `Frontmatter in "${opener[1]}" is not supported.`,
      'Open it with a bare `---`.',
    );
  }
  const close = lines.findIndex((line, index) => index > open && line.startsWith('---'));
  if (close === -1 || !/^---\s*$/.test(lines[close] ?? '')) {
    refuse(
      'FRONTMATTER_UNCLOSED',
      place,
      'The frontmatter is never closed.',
      'End it with a line that holds only `---`.',
    );
  }
  const header = lines.slice(open + 1, close).map((line) => (line.trim() ? line : BLANK));
  const parts = matter(['---', ...header, '---', ...lines.slice(close + 1)].join('\n'), SPLIT_ONLY);
  return {
    header: parts.matter.replace(/^\n/, '').replaceAll(BLANK, ''),
    headerLine: open + 2,
    body: parts.content,
    bodyLine: close + 2,
  };
}
