import type { AskContext, ModelReply, Question } from '../../llm/ask.ts';
import { askThroughCli } from './ask-cli.ts';
import type { Claude } from './environment.ts';

/** Through the SDK where there is an API key, and otherwise through Claude Code on the user's login. */
export async function askThroughClaude(claude: Claude, question: Question, context: AskContext): Promise<ModelReply> {
  const { env, needs } = claude.credentials;
  // The SDK would ignore a proxy, a client certificate and a gateway's own headers, which Claude Code honours.
  const routed = Object.keys(env).some((name) =>
    /^(HTTPS_PROXY|CLAUDE_CODE_CLIENT_CERT|ANTHROPIC_CUSTOM_HEADERS)$/i.test(name),
  );
  if (!env.ANTHROPIC_API_KEY || needs !== 'none' || routed) return askThroughCli(claude, question, context);
  return (await import('./ask-sdk.ts')).askThroughSdk(claude.credentials, question, context);
}
