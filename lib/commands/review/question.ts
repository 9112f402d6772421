import { join } from 'node:path';
import type { Question } from '../../llm/ask.ts';
import { reviewReplySchema } from '../../model/review.ts';
import { splitFrontmatter } from '../../system/frontmatter.ts';
import { hashOf } from '../../system/hash.ts';
import { installRoot } from '../../system/install.ts';
import { readText } from '../../system/text.ts';
import type { PacketContents } from './packet.ts';

/** In characters, for the whole packet. It keeps a review to one request of at most about 60,000 tokens of prose. */
const BUDGET = 240_000;
const TIMEOUT_MS = 300_000;

/** The evaluator's instructions and the packet's files. It has no tools, and is told nothing else. */
export function reviewQuestion(packet: PacketContents, model: string): Question {
  const agent = join(installRoot, 'agents', 'output-evaluator.md');
  const files = packet.files.flatMap(({ name, text }) => (text === null ? [] : { name, text }));
  const rank = (name: string): number => ['skill/SKILL.md', 'packet.md'].indexOf(name);
  files.sort((a, b) => rank(b.name) - rank(a.name));
  const longest = fairShare(files.map(({ text }) => text.length));
  const shown = files.map(({ name, text }) => {
    // The API refuses half of a surrogate pair.
    const kept = text.slice(0, longest).replace(/[\uD800-\uDBFF]$/, '');
    return { name, body: text.length > longest ? `${kept}\n[The rest of this file is left out.]` : text };
  });
  // No file can hold a hash of its own text, so none can pass for the start of another.
  const mark = hashOf(files.flatMap(({ name, text }) => (name === 'packet.md' ? [] : text)).join('')).slice(0, 12);
  return {
    model,
    system: splitFrontmatter(readText(agent), agent).body.trim(),
    shared: `The whole packet follows, with any file that it says to read elsewhere. Each file begins after a line "##### ${mark} <its path>".`,
    parts: [{ type: 'text', text: shown.map(({ name, body }) => `##### ${mark} ${name}\n${body}`).join('\n\n') }],
    schema: reviewReplySchema,
    timeoutMs: TIMEOUT_MS,
  };
}

/** The length to which the longest files are cut so that all fit the budget. */
function fairShare(lengths: number[]): number {
  let left = BUDGET;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}
