import { posix } from 'node:path';
import escapeRegExp from 'escape-string-regexp';
import type { Transcript } from '../model/transcript.ts';

/** Whether a text holds a path or name whole: "a.md" is not in "data.md" or "a.md.bak". */
export function mentions(text: string, name: string): boolean {
  return text.includes(name) && new RegExp(`(?<![\\w.-])${escapeRegExp(name)}(?![\\w-]|\\.\\w)`).test(text);
}

/** Tells whether a reply, a command or a call that writes names a file. */
export function namedIn(transcript: Transcript): (path: string) => boolean {
  const words = transcript.map((step) => {
    if (step.kind !== 'tool') return step.kind === 'assistant' ? step.text : '';
    return step.role === 'shell' ? String(step.input.command) : step.role === 'write' ? step.path : '';
  });
  const text = words.join('\n');
  return (path) => mentionsFile(text, path);
}

export function mentionsFile(text: string, path: string): boolean {
  const name = posix.basename(path);
  // A program called `report` is not meant by every sentence about a report.
  return /^[a-z]+$/.test(name) ? mentions(text, `/${name}`) || text.includes(`\`${name}\``) : mentions(text, name);
}
