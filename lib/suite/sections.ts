export interface Line {
  text: string;
  number: number;
  /** Inside a code fence, or one of its delimiters. */
  fenced: boolean;
}

export interface Section {
  /** In lower case, with single spaces and no closing colon. */
  name: string;
  heading: Line;
  lines: Line[];
}

export interface Outline {
  /** The lines before the first section. */
  preamble: Line[];
  sections: Section[];
}

const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})(.*)$/;

/**
 * Splits Markdown at `##` headings that stand outside code fences. A full Markdown parser would be wrong here: it
 * hides a heading that follows a tag such as `</example>`, which prompts often end with.
 */
export function outline(body: string, firstLine: number): Outline {
  const result: Outline = { preamble: [], sections: [] };
  for (const line of markFences(body.split('\n'), firstLine)) {
    const title = line.fenced ? undefined : /^ {0,3}##\s+(\S.*)$/.exec(line.text)?.[1];
    if (title === undefined) (result.sections.at(-1)?.lines ?? result.preamble).push(line);
    else result.sections.push({ name: sectionName(title), heading: line, lines: [] });
  }
  return result;
}

function sectionName(title: string): string {
  const words = title.toLowerCase().split(/[\s#*:：]+/);
  return words.filter(Boolean).join(' ');
}

/** A fence that is never closed is taken as plain text, so that it cannot swallow the rest of the test. */
function markFences(texts: string[], firstLine: number): Line[] {
  const lines = texts.map((text, index) => ({ text, number: firstLine + index, fenced: false }));
  const shortestUnclosed: Record<string, number> = {};
  for (let open = 0; open < texts.length; open++) {
    const marker = FENCE.exec(texts[open] ?? '')?.[1];
    if (!marker || marker.length >= (shortestUnclosed[marker.charAt(0)] ?? Infinity)) continue;
    let close = open + 1;
    while (close < texts.length && !closes(texts[close] ?? '', marker)) close++;
    if (close === texts.length) shortestUnclosed[marker.charAt(0)] = marker.length;
    else {
      for (const line of lines.slice(open, close + 1)) line.fenced = true;
      open = close;
    }
  }
  return lines;
}

function closes(text: string, marker: string): boolean {
  const match = FENCE.exec(text);
  return match?.[1]?.startsWith(marker) === true && match[2]?.trim() === '';
}

/** The format keeps the last of several sections with one name. */
export function findSection(parts: Outline, name: string): Section | undefined {
  return parts.sections.findLast((section) => section.name === name);
}

export function textOf(section: Section | undefined): string {
  return (section?.lines ?? [])
    .map((line) => line.text)
    .join('\n')
    .trim();
}

/** The content of a section's first fence, or all its text if it has none at its start or after a line of prose. */
export function unfenced(section: Section | undefined): string {
  const lines = section?.lines ?? [];
  const open = lines.findIndex((line) => line.fenced);
  const marker = FENCE.exec(lines[open]?.text ?? '')?.[1];
  const close = lines.findIndex((line, index) => index > open && marker && closes(line.text, marker));
  const heredoc = lines.slice(0, open).some((line) => line.text.includes('<<'));
  if (open === -1 || heredoc) return textOf(section);
  return lines
    .slice(open + 1, close)
    .map((line) => line.text)
    .join('\n');
}

export function titleOf(parts: Outline): string | undefined {
  return parts.preamble
    .map((line) => (line.fenced ? undefined : /^#\s+(\S.*)$/.exec(line.text)?.[1]))
    .find(Boolean)
    ?.trim();
}
