import { join } from 'node:path';
import { homeOf } from '../../system/caller.ts';
import { isRecord } from '../../system/documents.ts';
import { tryReadJson } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { isSecret } from '../../system/secrets.ts';
import type { ManagedPolicy } from './events.ts';
import { PROVIDERS, providerIn } from './providers.ts';

/** The part of the user's set-up that comes along into a trial: how to reach the model, and who pays. */
export interface Credentials {
  /** In words, for the plan. */
  payer: string;
  env: Env;
  /** Claude Code settings that supply or refresh credentials. */
  settings: Record<string, unknown>;
  /**
   * How much of the user's home Claude Code needs in order to log in: `none`; `login`, only the stored login;
   * `home`, for a helper or a cloud SDK; `keychain`, the home and the stored login; `config`, its own configuration too.
   */
  needs: 'none' | 'login' | 'home' | 'keychain' | 'config';
  /** Set where the key is one that Claude Code stored for its own use. */
  fromLogin?: boolean;
  configDir: string;
  /** Trials from different endpoints are never reused for each other. */
  endpoint: string;
  secrets: string[];
}

export const SCRIPTED_ENDPOINT = 'scripted';

const PASSED =
  /^(ANTHROPIC_(?!MODEL$)|CLAUDE_CODE_(OAUTH_TOKEN|USE_GATEWAY|SKIP_\w+_AUTH|CLIENT_|CERT_STORE|PROXY_RESOLVES_HOSTS|MAX_RETRIES|API_KEY_HELPER|ATTRIBUTION_HEADER|DISABLE_EXPERIMENTAL_BETAS)|(API_TIMEOUT_MS|NODE_EXTRA_CA_CERTS|(HTTPS?|NO|ALL)_PROXY)$)/i;
const SETTINGS = ['apiKeyHelper', 'awsAuthRefresh', 'awsCredentialExport', 'gcpAuthRefresh', 'modelOverrides'];
/** In the order in which Claude Code prefers them. */
const KEY_VARIABLES = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'];

export function configDirOf(callerEnv: Env): string {
  return callerEnv.CLAUDE_CONFIG_DIR || join(homeOf(callerEnv), '.claude');
}

/** Reads files and variables only, so a dry run may call it. A run adds the managed policy, once that is known. */
export function readCredentials(callerEnv: Env, policy?: ManagedPolicy): Credentials {
  const configDir = configDirOf(callerEnv);
  const file = tryReadJson(join(configDir, 'settings.json'));
  const user: Record<string, unknown> = {
    ...(isRecord(file) ? file : {}),
    ...(policy?.apiKeyHelper ? { apiKeyHelper: policy.apiKeyHelper } : {}),
  };
  const fromSettings = Object.entries(isRecord(user.env) ? user.env : {}).map(([name, value]) => [name, String(value)]);
  const all: Env = { ...callerEnv, ...Object.fromEntries(fromSettings), ...policy?.env };
  const provider = providerIn(all);
  const isPassed = (name: string): boolean =>
    PASSED.test(name) || (!!provider && (provider.variables.test(name) || PROVIDERS.some(({ flag }) => flag === name)));
  const passed = Object.entries(all).filter(([name, value]) => value && isPassed(name));
  const env: Env = Object.fromEntries(passed);
  const settings = Object.fromEntries(Object.entries(user).filter(([key]) => SETTINGS.includes(key)));

  const key = KEY_VARIABLES.find((name) => env[name]);
  const [payer, needs] = ((): [string, Credentials['needs']] => {
    if (provider) return [provider.name, 'home'];
    if (key) return [key, 'none'];
    if (settings.apiKeyHelper) return ['your apiKeyHelper', 'home'];
    if (env.CLAUDE_CODE_OAUTH_TOKEN) return ['CLAUDE_CODE_OAUTH_TOKEN', 'none'];
    return ['your Claude Code login', process.platform === 'linux' ? 'login' : 'keychain'];
  })();
  if (key) delete settings.apiKeyHelper;
  const gateway =
    env.ANTHROPIC_BASE_URL && URL.canParse(env.ANTHROPIC_BASE_URL) ? new URL(env.ANTHROPIC_BASE_URL) : null;
  const secretNames = /KEY$|TOKEN|SECRET|PASSPHRASE|HEADER|_PROXY$|_URL$/i;
  return {
    payer: gateway ? `${payer}, through ${gateway.host}` : payer,
    env,
    settings,
    needs,
    configDir,
    endpoint: [provider?.name, gateway && gateway.origin + gateway.pathname].filter(Boolean).join(' ') || 'anthropic',
    secrets: [
      // A key of a few letters is a stand-in for a gateway that needs none; hiding it would mangle ordinary words.
      ...passed.flatMap(([name, value = '']) =>
        secretNames.test(name) && isSecret(name, value) && value.length >= 8 ? [value] : [],
      ),
      ...storedTokens(configDir),
      ...[consoleKey(callerEnv) ?? []].flat(),
    ],
  };
}

function storedTokens(configDir: string): string[] {
  const stored = JSON.stringify(tryReadJson(join(configDir, '.credentials.json')) ?? {});
  return [...stored.matchAll(/Token":"([^"]{8,})"/g)].map((match) => match[1] ?? '');
}

/** The key that a Console login leaves among Claude Code's other state. It is never refreshed, so it may be passed on. */
export function consoleKey(callerEnv: Env): string | undefined {
  const state = tryReadJson(join(callerEnv.CLAUDE_CONFIG_DIR || homeOf(callerEnv), '.claude.json'));
  return (isRecord(state) && typeof state.primaryApiKey === 'string' && state.primaryApiKey) || undefined;
}

/** For a scripted model on loopback. Nothing of the user's comes along. */
export function scriptedCredentials(url: string, callerEnv: Env): Credentials {
  return {
    payer: 'nobody: the model is scripted',
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'scripted-model-key',
      CLAUDE_CODE_MAX_RETRIES: callerEnv.CLAUDE_CODE_MAX_RETRIES,
    },
    settings: {},
    needs: 'none',
    configDir: configDirOf(callerEnv),
    endpoint: SCRIPTED_ENDPOINT,
    secrets: [],
  };
}

/** How often a failed request is sent again. Never 0: a 429 that was not retried is taken for a usage limit. */
export function maxRetries(credentials: Credentials): number {
  const asked = Number.parseInt(credentials.env.CLAUDE_CODE_MAX_RETRIES ?? '', 10);
  return Number.isNaN(asked) ? 4 : Math.max(1, asked);
}
