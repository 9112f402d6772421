import type { Verdict } from '../model/grader.ts';
import { type Ballot, castBallot, type Hearing } from './ballot.ts';
import type { Exhibit } from './exhibits.ts';

/** About 100,000 tokens at worst, which leaves room in the smallest context of a current model. */
export const PART_BYTES = 300_000;
const SMALLEST_PART_BYTES = 10_000;
/** Pieces overlap, so that a sentence which is cut stands whole in one of them. */
const OVERLAP = 500;
const PARTS_AT_ONCE = 4;
const TOO_LONG = /too long|too large|exceeds? .*(context|maximum)|context (length|window)/i;

const sizeOf = ({ label, text }: Exhibit): number => Buffer.byteLength(label) + Buffer.byteLength(text);

function cut(exhibit: Exhibit, limitBytes: number): Exhibit[] {
  const { text } = exhibit;
  if (sizeOf(exhibit) <= limitBytes) return [exhibit];
  const pieces: string[] = [];
  // Never between the two halves of a character.
  const edge = (offset: number): number => (/[\udc00-\udfff]/.test(text.charAt(offset)) ? offset - 1 : offset);
  for (let start = 0, end = 0; end < text.length; start = edge(end - OVERLAP)) {
    const bytes = Buffer.byteLength(text.slice(start, start + limitBytes));
    end = edge(start + (bytes <= limitBytes ? limitBytes : Math.floor(limitBytes / 3)));
    pieces.push(text.slice(start, end));
  }
  return pieces.map((piece, index) => ({
    ...exhibit,
    label: `${exhibit.label} (piece ${index + 1} of ${pieces.length})`,
    text: piece,
  }));
}

/** Divides evidence into parts that each fit one call. Nothing is left out. */
export function splitEvidence(exhibits: Exhibit[], limitBytes: number): Exhibit[][] {
  const parts: Exhibit[][] = [[]];
  let used = 0;
  for (const piece of exhibits.flatMap((exhibit) => cut(exhibit, limitBytes))) {
    if (used > 0 && used + sizeOf(piece) > limitBytes) {
      parts.push([]);
      used = 0;
    }
    parts.at(-1)?.push(piece);
    used += sizeOf(piece);
  }
  return parts;
}

/** One vote on evidence of any length. If the model still finds a part too long, the parts are made smaller. */
export async function readEvidence(hearing: Hearing, exhibits: Exhibit[], limitBytes = PART_BYTES): Promise<Ballot> {
  const parts = splitEvidence(exhibits, limitBytes);
  const ballot = parts.length > 1 ? await readInParts(hearing, parts) : await castBallot(hearing, exhibits);
  if (!('error' in ballot && ballot.failure && TOO_LONG.test(ballot.failure.message))) return ballot;
  const smaller =
    Math.min(
      limitBytes,
      exhibits.reduce((total, exhibit) => total + sizeOf(exhibit), 0),
    ) >> 1;
  return smaller < SMALLEST_PART_BYTES ? ballot : readEvidence(hearing, exhibits, smaller);
}

/**
 * The judge reports on each part, and then decides from the reports. Code cannot join them: "mentions X" holds if any
 * part shows it, "never does X" only if all do, and "covers X and Y" may take two parts.
 */
async function readInParts(hearing: Hearing, parts: Exhibit[][]): Promise<Ballot> {
  const reports: Verdict[][] = [];
  for (let start = 0; start < parts.length; start += PARTS_AT_ONCE) {
    const readings = parts.slice(start, start + PARTS_AT_ONCE).map((part, index) => {
      const note = `This is part ${start + index + 1} of ${parts.length} of the evidence. Judge by this part alone. In your reasoning, say what it shows for or against each criterion, or that it has no bearing, and quote whatever bears on it.`;
      return castBallot(hearing, part, note);
    });
    for (const ballot of await Promise.all(readings)) {
      if ('error' in ballot) return ballot;
      reports.push(ballot.verdicts);
    }
  }
  // Only checked passages stand as text, so only they can be quoted in the decision.
  const findings = hearing.graders.flatMap((_, index) =>
    reports.flatMap((verdicts, part): Exhibit[] => {
      const { result, explanation, quotes = [], unverified } = verdicts[index] ?? { result: 'fail', explanation: '' };
      const finding = `${result.toUpperCase()}${unverified ? ', with no true quote' : ''}. ${explanation.replace(/\s+/g, ' ')}`;
      return [
        { label: `c${index + 1} by part ${part + 1} alone: ${finding}`, text: unverified ? '' : quotes.join('\n') },
      ];
    }),
  );
  const note = `The evidence was too long for one reading. Above is what a reading of each of its ${parts.length} parts found, with passages from it. Decide each criterion for the work as a whole: something required may stand in any part, and something forbidden must stand in none. Quote from the passages.`;
  return castBallot(hearing, findings, note);
}
