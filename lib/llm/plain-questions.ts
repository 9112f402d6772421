import type { Answer } from '../model/trial.ts';

export interface Closing {
  /** The questions at the end of a reply. */
  questions: string[];
  /** Whether the reply does nothing but ask them. */
  waiting: boolean;
}

/** Only this much of a reply's end is searched. */
const TAIL_CHARS = 6000;
/** The most that may stand between two questions or after the last: a few options, or "Then I will draft it." */
const GAP_CHARS = 300;
const MAX_LEAD_IN_CHARS = 600;

const QUESTION = /[?？؟][*_)]*$/;
const SENTENCE_END = /(?<=[.!?؟][*_)]{0,3})\s+|(?<=[。！？])/;
const COURTESY =
  /\b(anything|something) else\b|\bany (other|more|further) questions\b|\bth(is|at) help\b|\bmake sense\b/i;
const PLEASANTRY =
  /^(sure|ok(ay)?|great|thanks|thank you|got it|of course|certainly|absolutely|hi|hello|(i['’]d be |i['’]m )?(happy|glad) to( help)?|i can (help|do that))( with (that|this))?\W*$/i;
const NEEDS_INPUT =
  /\bbefore (i|we) \w|\bi(['’]ll|['’]d| will| would| just| first| still)? need (to (know|ask|understand|confirm)|a (few|couple|bit|little)|some|more|one|two|your?)\b|\b(a few|a couple of|some|one|two|three|first|next|last|quick|clarifying)( \w+)? questions?\b|^question \d|\bto get started\b|\b(you|please) (clarify|tell me)\b/i;
/** Questions can be the very thing that was asked for. */
const DELIVERS = /^here(['’]s| is| are)\b(?!.*\b(before|need)\b)/i;

function sentencesOf(reply: string): string[] {
  let inFence = false;
  return reply.split('\n').flatMap((raw) => {
    const line = raw.trim();
    const isFence = /^(```|~~~)/.test(line);
    if (isFence) inFence = !inFence;
    // Code, quotations and tables are content, whatever marks they hold.
    if (inFence || isFence || /^[>|]/.test(line)) return [`${line}.`];
    return line
      .replace(/^(?:[-*+•]|\d+[.)]|#+)\s+/, '')
      .slice(-TAIL_CHARS)
      .replaceAll('**', '')
      .split(SENTENCE_END)
      .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));
  });
}

/**
 * Finds the questions that close a reply. `waiting` errs towards false, since finished work must not be taken for a
 * question: all that precedes the questions must be a pleasantry, or a short lead-in that announces them.
 */
export function closingQuestions(reply: string): Closing {
  const sentences = sentencesOf(reply);
  let first = sentences.length;
  for (let index = first - 1, gap = 0; index >= 0 && gap <= GAP_CHARS; index--) {
    const sentence = sentences[index] ?? '';
    if (QUESTION.test(sentence)) [first, gap] = [index, 0];
    else gap += sentence.length;
  }
  const questions = sentences.slice(first).filter((sentence) => QUESTION.test(sentence));
  const leadIn = sentences.slice(0, first).filter((sentence) => !PLEASANTRY.test(sentence));
  const announced =
    leadIn.join(' ').length <= MAX_LEAD_IN_CHARS &&
    leadIn.some((each) => NEEDS_INPUT.test(each) && !DELIVERS.test(each));
  // "Why does it fail? The cache is stale." answers its own question.
  const onlyAsks =
    sentences.slice(first).every((each) => QUESTION.test(each) || PLEASANTRY.test(each) || isAside(each, reply)) &&
    (leadIn.length === 0 ||
      (leadIn.length === 1 &&
        /[:：]$/.test(leadIn[0] ?? '') &&
        questions.length === 1 &&
        !DELIVERS.test(leadIn[0] ?? '')));
  const asks = questions.some((question) => !COURTESY.test(question));
  return { questions, waiting: asks && reply.length <= TAIL_CHARS && (announced || onlyAsks) };
}

export function isCourtesy(question: string): boolean {
  return COURTESY.test(question);
}

/** An example, a promise of what comes next, or an option in a list. */
function isAside(sentence: string, reply: string): boolean {
  if (/^(\(|e\.g\.|for (example|instance)|once |then |let me know|tell me|i['’]ll |i will )/i.test(sentence))
    return true;
  return sentence.length <= 40 && !sentence.endsWith('.') && reply.includes(`- ${sentence}`);
}

/** What a trial's last reply is waiting to be told, leaving out what it has been told already. */
export function awaitedQuestion(reply: string, given: Answer[]): string | null {
  const { questions, waiting } = closingQuestions(reply);
  const open = questions.filter((each) => !COURTESY.test(each) && !given.some(({ question }) => question === each));
  return waiting && open.length > 0 ? open.join(' ') : null;
}
