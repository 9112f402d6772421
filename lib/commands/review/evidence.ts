import { resolve } from 'node:path';
import type { CheckedOpinion, Opinion, Review, ReviewEvidence, ReviewReply } from '../../model/review.ts';
import { isWithin } from '../../system/paths.ts';
import { findQuote } from '../../system/quotes.ts';
import { excerpt } from '../../system/text.ts';
import type { PacketContents } from './packet.ts';

/** The file, or the files of the folder. A skill names its own files from its own folder, and so may a review. */
function citedFiles(name: string, { folder, files }: PacketContents): PacketContents['files'] {
  const below = (path: string): PacketContents['files'] =>
    files.filter(
      (each) => each.onDisk === path || (isWithin(folder, path) && isWithin(path, resolve(folder, each.name))),
    );
  const found = [resolve(folder, name), resolve(folder, 'skill', name)].map(below);
  return (name.trim() && found.find((each) => each.length > 0)) || [];
}

/** Why an item of evidence does not stand, or null. Only what the packet holds or lists can be cited. */
function faultIn({ type, reference, summary, quote }: ReviewEvidence, packet: PacketContents): string | null {
  if (type === 'command') return 'It cites a command, and the evaluator can run none.';
  const words = quote || (type === 'quote' ? summary : undefined);
  // What is absent may be a whole file.
  if (words === undefined && (type === 'reasoned' || type === 'absence')) return null;
  const [, name = '', line = '1'] = /^(.*?)(?:(?::|#L)(\d+)(?:-L?\d+)?)?$/s.exec(reference) ?? [];
  const texts = citedFiles(name, packet).map(({ text }) => text ?? '');
  if (texts.length === 0) return `It cites "${reference}", which is not in the packet.`;
  if (words !== undefined)
    return texts.some((text) => findQuote(text, words)) ? null : `"${excerpt(words, 80)}" is not in ${name}.`;
  return texts.some((text) => Number(line) <= text.split('\n').length) ? null : `${name} has no line ${line}.`;
}

/** One false citation spoils an opinion. A pass must quote something; a failure may point at what is absent. */
function checkOpinion(opinion: Opinion, packet: PacketContents): CheckedOpinion {
  const { evidence, passed } = opinion;
  const quoted = evidence.some(({ type, quote }) => type === 'quote' || quote);
  const lacking = passed ? !quoted && 'It passes with no quote.' : evidence.length === 0 && 'It gives no evidence.';
  const faults = [...evidence.map((each) => faultIn(each, packet)), lacking].filter(Boolean);
  return { ...opinion, unverified: faults.join(' ') || null };
}

export function checkedReview(skill: string, reply: ReviewReply, packet: PacketContents): Review {
  return {
    skill,
    opinions: reply.criteria.map((opinion) => checkOpinion(opinion, packet)),
    review_points: reply.remaining_human_review_points,
    recommended_next_action: reply.recommended_next_action,
  };
}
