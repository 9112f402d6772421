import type { AskContext, ModelReply, Question } from '../../llm/ask.ts';
import { askThroughCli } from './ask-cli.ts';
import type { Credentials } from './credentials.ts';
import type { Claude } from './environment.ts';

/** The variables that the SDK's route honours, or that change nothing in a question. Any other needs Claude Code. */
const PLAIN =
  /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL|\w*MODEL\w*)|CLAUDE_CODE_(MAX_RETRIES|ATTRIBUTION_HEADER|OAUTH_TOKEN|CERT_STORE)|API_TIMEOUT_MS|NO_PROXY|NODE_EXTRA_CA_CERTS)$/i;

export function suitsSdk({ env, settings, needs, fromLogin }: Credentials): boolean {
  const isPlain = Object.keys(env).every((name) => PLAIN.test(name)) && !settings.modelOverrides;
  return Boolean(env.ANTHROPIC_API_KEY) && needs === 'none' && !fromLogin && isPlain;
}

/**
 * Puts one run's questions to a model. With an API key the SDK is tried first, since it is the cheaper. If it is turned
 * away before it has ever had an answer, Claude Code is asked, and once that has worked it takes every question.
 */
export class Asker {
  #working: 'sdk' | 'cli' | null = null;

  /** `effort` is what Claude Code would ask of this model. */
  async ask(claude: Claude, question: Question, effort: string | null, context: AskContext): Promise<ModelReply> {
    if (this.#working === 'cli' || !suitsSdk(claude.credentials)) return askThroughCli(claude, question, context);
    const { askThroughSdk } = await import('./ask-sdk.ts');
    const mayGiveWay = this.#working === null;
    const { turnedAway, ...reply } = await askThroughSdk(claude.credentials, question, { effort, mayGiveWay }, context);
    if (reply.value !== undefined) this.#working ??= 'sdk';
    if (!turnedAway || this.#working === 'sdk') return reply;
    const second = await askThroughCli(claude, question, context);
    if (second.value !== undefined) this.#working ??= 'cli';
    const costUsd = reply.costUsd === null || second.costUsd === null ? null : reply.costUsd + second.costUsd;
    return { ...second, costUsd };
  }
}
