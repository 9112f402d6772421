import { refuse } from '../model/problem.ts';

export interface Frontmatter {
  /** The text between the delimiters; null if the file has none. */
  header: string | null;
  headerLine: number;
  body: string;
  bodyLine: number;
}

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
  const [header, body] = [lines.slice(open + 1, close).join('\n'), lines.slice(close + 1).join('\n')];
  return { header, headerLine: open + 2, body, bodyLine: close + 2 };
}
