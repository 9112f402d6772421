import { resolve } from 'node:path';
import type { CheckedOpinion, Opinion, ReviewEvidence } from '../../model/review.ts';
import { isFile, isWithin, realPath } from '../../system/paths.ts';
import { findQuote } from '../../system/quotes.ts';
import { excerpt, readText } from '../../system/text.ts';
import type { SkillFile } from './skill-files.ts';

/** Why an item of evidence does not stand, or null. Only the files that the packet lists can be cited. */
function faultIn(
  { type, reference, summary, quote }: ReviewEvidence,
  packet: string,
  files: SkillFile[],
): string | null {
  if (type === 'command') return 'It cites a command, and the evaluator can run none.';
  const words = quote ?? (type === 'quote' ? summary : undefined);
  if (words === undefined && (type === 'reasoned' || (type === 'absence' && !reference))) return null;
  const [, name = '', line = '1'] = /^(.*?)(?:(?::|#L)(\d+)(?:-L?\d+)?)?$/s.exec(reference) ?? [];
  const cited = resolve(packet, name);
  const original = files.find((each) => [resolve(packet, each.name), each.onDisk].includes(cited))?.onDisk;
  const file = original ?? realPath(cited);
  if (!(original || isWithin(realPath(packet), file)) || !isFile(file))
    return `It cites "${reference}", which is not in the packet.`;
  const text = readText(file);
  if (words !== undefined) return findQuote(text, words) ? null : `"${excerpt(words, 80)}" is not in ${name}.`;
  return Number(line) > text.split('\n').length ? `${name} has no line ${line}.` : null;
}

/** One false citation spoils an opinion. A pass must quote something; a failure may point at what is absent. */
export function checkOpinion(opinion: Opinion, packet: string, files: SkillFile[]): CheckedOpinion {
  const { evidence, passed } = opinion;
  const quoted = evidence.some(({ type, quote }) => type === 'quote' || quote !== undefined);
  const lacking = passed ? !quoted && 'It passes with no quote.' : evidence.length === 0 && 'It gives no evidence.';
  const faults = [...evidence.map((each) => faultIn(each, packet, files)), lacking].filter(Boolean);
  return { ...opinion, unverified: faults.join(' ') || null };
}
