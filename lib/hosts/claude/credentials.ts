import { join } from 'node:path';
import { isRecord } from '../../system/documents.ts';
import { tryReadJson } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { isSecret } from '../../system/secrets.ts';
import { homeOf } from '../../workspace/environment.ts';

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
  configDir: string;
  /** Trials from different endpoints are never reused for each other. */
  endpoint: string;
  secrets: string[];
}

const PASSED =
  /^(ANTHROPIC_(?!MODEL$)|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)|SKIP_\w+_AUTH|CLIENT_|MAX_RETRIES|API_KEY_HELPER|ATTRIBUTION_HEADER|DISABLE_EXPERIMENTAL_BETAS)|API_TIMEOUT_MS$|(HTTPS?|NO|ALL)_PROXY$)/i;
const PROVIDERS = [
  { flag: 'CLAUDE_CODE_USE_BEDROCK', name: 'Amazon Bedrock', variables: /^AWS_/ },
  {
    flag: 'CLAUDE_CODE_USE_VERTEX',
    name: 'Google Vertex AI',
    variables: /^(GOOGLE_|GCLOUD_|CLOUDSDK_|CLOUD_ML_|VERTEX_)/,
  },
  { flag: 'CLAUDE_CODE_USE_FOUNDRY', name: 'Microsoft Foundry', variables: /^AZURE_/ },
];
const SETTINGS = ['apiKeyHelper', 'awsAuthRefresh', 'awsCredentialExport', 'gcpAuthRefresh', 'modelOverrides'];
/** In the order in which Claude Code prefers them. */
const KEY_VARIABLES = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'];

export function configDirOf(callerEnv: Env): string {
  return callerEnv.CLAUDE_CONFIG_DIR || join(homeOf(callerEnv), '.claude');
}

/** Reads files and variables only, so a dry run may call it. */
export function readCredentials(callerEnv: Env): Credentials {
  const configDir = configDirOf(callerEnv);
  const file = tryReadJson(join(configDir, 'settings.json'));
  const user = isRecord(file) ? file : {};
  const fromSettings = Object.entries(isRecord(user.env) ? user.env : {}).map(([name, value]) => [name, String(value)]);
  const all: Env = { ...callerEnv, ...Object.fromEntries(fromSettings) };
  const provider = PROVIDERS.find(({ flag }) => /^(1|true)$/i.test(all[flag] ?? ''));
  const passed = Object.entries(all).filter(
    ([name, value]) => value && (PASSED.test(name) || provider?.variables.test(name)),
  );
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
  const secretNames = /KEY$|TOKEN|SECRET|PASSPHRASE|HEADERS|_PROXY$|_URL$/i;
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
    ],
  };
}

function storedTokens(configDir: string): string[] {
  const stored = JSON.stringify(tryReadJson(join(configDir, '.credentials.json')) ?? {});
  return [...stored.matchAll(/Token":"([^"]{8,})"/g)].map((match) => match[1] ?? '');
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
    endpoint: 'scripted',
    secrets: [],
  };
}

/** How often a failed request is sent again. Never 0: a 429 that was not retried is taken for a usage limit. */
export function maxRetries(credentials: Credentials): number {
  const asked = Number.parseInt(credentials.env.CLAUDE_CODE_MAX_RETRIES ?? '', 10);
  return Number.isNaN(asked) ? 4 : Math.max(1, asked);
}
