import { join } from 'node:path';
import { Lab, type LabSetup } from '../../engine/lab.ts';
import { openResources } from '../../engine/resources.ts';
import { estimatedInputTokens, type Question } from '../../llm/ask.ts';
import { priceOf } from '../../llm/prices.ts';
import { DEFAULT_SETTINGS } from '../../model/case.ts';
import { type Spending, totalCostUsd } from '../../model/manifest.ts';
import { judgeModelOf } from '../../model/model-name.ts';
import type { RunOptions } from '../../model/options.ts';
import { refuse } from '../../model/problem.ts';
import { type Review, type ReviewReply, reviewReplySchema } from '../../model/review.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import { describeFailure } from '../../model/trial.ts';
import { type CommandContext, hostWithJudge } from '../../runs/context.ts';
import { otherRuns } from '../../runs/history.ts';
import { writeScorecard } from '../../runs/outputs.ts';
import { withReview } from '../../score/review.ts';
import type { RunFolder } from '../../store/store.ts';
import { splitFrontmatter } from '../../system/frontmatter.ts';
import { hashOf, hashValue } from '../../system/hash.ts';
import { installRoot } from '../../system/install.ts';
import { readText } from '../../system/text.ts';
import { checkedReview } from './evidence.ts';
import type { PacketContents } from './packet.ts';
import { packetOf } from './review.ts';

const ATTEMPTS = 2;
/** Four criteria with their evidence, and the thinking before them. */
const REPLY_TOKENS = 4000;

export interface ReviewForecast {
  model: string;
  costUsd: number | null;
  /** Null in a rehearsal. */
  payer: string | null;
}

/**
 * Has the run's judge model act as `output-evaluator` on its packet, and adds its review and its cost to the scorecard.
 * A packet that the same model has already reviewed is not paid for again.
 */
export async function askForReview(
  run: RunFolder,
  context: CommandContext,
  onForecast: (forecast: ReviewForecast) => void,
): Promise<{ scorecard: Scorecard; review: Review }> {
  const { skill, packet } = packetOf(run, context.store);
  let card = run.scorecard();
  const { options } = run.manifest();
  const setup = setupFor(run, options, context);
  await using resources = await openResources(setup);
  const opening = { known_cost_usd: card.known_cost_usd, cost_unknown: false, assumed_cost_usd: 0 };
  const onPay = (spending: Spending): void => {
    const cost_usd = card.cost_usd === null ? null : totalCostUsd(spending);
    card = { ...card, cost_usd, known_cost_usd: spending.known_cost_usd };
    // A request that gave no review has been paid for too.
    run.write('scorecard.json', card);
  };
  const lab = new Lab(setup, resources, { runId: run.id, opening, onPay, onEvent() {}, onUse() {} });
  const { model } = await lab.identify(judgeModelOf(options, DEFAULT_SETTINGS.judgeModel));
  const question = reviewQuestion(packet, model);
  // The files whole, since where the question cuts a long one depends on the length of the run's id.
  const content = JSON.stringify(packet.files.map(({ name, text }) => [name, text])).replaceAll(run.id, '');
  const key = hashValue([model, question.system, content, card.scripted]);

  const ask = async (): Promise<Review> => {
    const usage = { input_tokens: estimatedInputTokens(question), output_tokens: REPLY_TOKENS };
    const payer = setup.scripted ? null : resources.account.payer;
    onForecast({ model, costUsd: setup.scripted ? 0 : priceOf(model, usage), payer });
    const reply = await replyTo(question, lab, run);
    const total = totalCostUsd(lab.spending);
    const cost_usd = total === null ? null : total - opening.known_cost_usd;
    return { ...checkedReview(skill, reply, packet), asked: { model, key, cost_usd, reused: false } };
  };
  const stored = storedReview(run, card, key);
  const review = stored ? { ...stored, asked: { model, key, cost_usd: 0, reused: true } } : await ask();
  const scorecard = withReview(card, review);
  await writeScorecard({ scorecard, run });
  return { scorecard, review };
}

/** It makes no trial, so it needs no isolation. The run's own cost limit still holds. */
function setupFor(run: RunFolder, options: RunOptions, context: CommandContext): LabSetup {
  return {
    host: hostWithJudge(options, context),
    pool: run.pool(),
    needsModel: true,
    scripted: options.modelScript !== undefined,
    isolation: { ...options, variables: {}, suitePaths: [], hidden: [], toolchains: [] },
    placement: options,
    reuse: 'reuse',
    concurrency: 1,
    maxCostUsd: options.maxCostUsd,
    callerEnv: context.env,
    signal: context.signal,
  };
}

function storedReview(run: RunFolder, card: Scorecard, key: string): Review | undefined {
  if (card.review?.asked?.key === key) return card.review;
  for (const other of otherRuns(run)) if (other.card.review?.asked?.key === key) return other.card.review;
  return undefined;
}

async function replyTo(question: Question, lab: Lab, run: RunFolder): Promise<ReviewReply> {
  const fail = (cause: string): never =>
    refuse(
      'REVIEW_FAILED',
      null,
      `No review: ${cause}`,
      `The scores stand. To try again: skill-lab review ${run.id} --ask`,
    );
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const { value, failure } = await lab.ask(question);
    if (failure) fail(lab.stop?.message ?? describeFailure(failure));
    const reply = reviewReplySchema.safeParse(value).data;
    if (reply) return reply;
  }
  return fail(`${question.model} gave a malformed reply ${ATTEMPTS} times.`);
}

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
