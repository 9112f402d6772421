import { bytesOf, type EvidenceItem } from './evidence-item.ts';
import { type CriterionReading, castVote, idOf, type JudgeRequest, type Vote } from './vote.ts';

/** About 100,000 tokens at worst, which leaves room for the inputs in the smallest context of a current model. */
const PART_BYTES = 300_000;
const SMALLEST_PART_BYTES = 10_000;
/** Pieces overlap, so that a sentence which is cut stands whole in one of them. */
const OVERLAP = 500;
const SMALLEST_PIECE_BYTES = 4000;
const PARTS_AT_ONCE = 4;
const TOO_LONG = /too long|too large|exceeds? .*(context|maximum)|context (length|window)/i;

const isInput = ({ role }: EvidenceItem): boolean => role === 'input';

/** Divides evidence into as few parts as possible, each of which fits one call. Nothing is left out. */
export function splitEvidence(items: EvidenceItem[], limitBytes: number): EvidenceItem[][] {
  const parts: EvidenceItem[][] = [[]];
  let room = limitBytes;
  for (let item of items) {
    while (bytesOf(item) > room) {
      if (room >= SMALLEST_PIECE_BYTES && Buffer.byteLength(item.text) > room) {
        const { text } = item;
        const head = Buffer.from(text.slice(0, room))
          .toString('utf8', 0, room)
          .replace(/\uFFFD$/, '');
        const start = head.length - OVERLAP;
        // Never between the two halves of a character.
        const rest = text.slice(/[\udc00-\udfff]/.test(text.charAt(start)) ? start - 1 : start);
        parts.at(-1)?.push({ ...item, text: head, aside: `${item.aside ?? ''} (goes on in the next part)` });
        item = { ...item, text: rest, aside: ' (continued)', pictures: undefined };
      } else if (room === limitBytes) break;
      parts.push([]);
      room = limitBytes;
    }
    parts.at(-1)?.push(item);
    room -= bytesOf(item);
  }
  return parts;
}

/** One vote on evidence of any length. If the model still finds a part too long, the parts are made smaller. */
export async function readEvidence(
  request: JudgeRequest,
  items: EvidenceItem[],
  limitBytes = PART_BYTES,
): Promise<Vote> {
  const work = items.filter((item) => !isInput(item));
  const parts = splitEvidence(work, limitBytes);
  const vote = parts.length > 1 ? await readInParts(request, parts, items) : await castVote(request, items);
  if (!('error' in vote && vote.failure && TOO_LONG.test(vote.failure.message))) return vote;
  const bytes = work.reduce((total, item) => total + bytesOf(item), 0);
  const smaller = Math.min(limitBytes, bytes) >> 1;
  return smaller < SMALLEST_PART_BYTES ? vote : readEvidence(request, items, smaller);
}

/**
 * The judge reports on each part, and then decides from the reports. Code cannot join them: "mentions X" holds if any
 * part shows it, "never does X" only if all do, and "covers X and Y" may take two parts.
 */
async function readInParts(request: JudgeRequest, parts: EvidenceItem[][], all: EvidenceItem[]): Promise<Vote> {
  const reports: CriterionReading[][] = [];
  for (let start = 0; start < parts.length; start += PARTS_AT_ONCE) {
    const readings = parts.slice(start, start + PARTS_AT_ONCE).map((part, index) => {
      const note = `This is part ${start + index + 1} of ${parts.length} of the evidence. Judge by this part alone. In each explanation, say what it shows for or against the criterion, or that it has no bearing, and quote whatever bears on it.`;
      return castVote(request, [...part, ...all.filter(isInput)], note);
    });
    for (const vote of await Promise.all(readings)) {
      if ('error' in vote) return vote;
      reports.push(vote.findings);
    }
  }
  // Only checked passages stand as text, so only they can be quoted in the decision.
  const findings = request.graders.flatMap((grader, index) =>
    reports.flatMap((report, part): EvidenceItem[] => {
      const { result, explanation, quotes = [], unverified } = report[index] ?? { result: 'fail', explanation: '' };
      const finding = `${result.toUpperCase()}${unverified ? ', with no true quote' : ''}. ${explanation.replace(/\s+/g, ' ')}`;
      const aside = `${idOf(request, grader)} by part ${part + 1} alone: ${finding}`;
      return [{ label: '', aside, text: unverified ? '' : quotes.join('\n') }];
    }),
  );
  const cuts = all.filter(({ cut }) => cut).map((item) => ({ ...item, text: '', pictures: undefined }));
  const note = `The evidence was too long for one reading. In its place you have what a reading of each of its ${parts.length} parts found, with passages from it. Decide each criterion for the work as a whole: something required may stand in any part, and something forbidden must stand in none. Quote from the passages.`;
  return castVote(request, [...findings, ...cuts], note);
}
