import { posix } from 'node:path';
import escapeRegExp from 'escape-string-regexp';

/** Whether a text holds a path or name whole: "a.md" is not in "data.md" or "a.md.bak". */
export function mentions(text: string, name: string): boolean {
  return text.includes(name) && new RegExp(`(?<![\\w.-])${escapeRegExp(name)}(?![\\w-]|\\.\\w)`).test(text);
}

export function mentionsFile(text: string, path: string): boolean {
  const name = posix.basename(path);
  // A program called `report` is not meant by every sentence about a report.
  return /^[a-z]+$/.test(name) ? mentions(text, `/${name}`) || text.includes(`\`${name}\``) : mentions(text, name);
}
