// Of the user's Codex, only the way to the model comes along: the provider, the login, and the choice of model and effort.

import { join } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import * as z from 'zod';
import { refuse } from '../../model/problem.ts';
import { tryParseJson } from '../../system/attempt.ts';
import { homeOf } from '../../system/caller.ts';
import { tryReadJson } from '../../system/files.ts';
import { isFile } from '../../system/paths.ts';
import type { Env } from '../../system/process.ts';
import { readText } from '../../system/text.ts';

export interface Credentials {
  payer: string;
  endpoint: string;
  /** Keys of config.toml. */
  config: Record<string, unknown>;
  /** For Codex itself. A trial's shell sees none of them. */
  env: Env;
  /** The model and the effort that the user's Codex starts with. */
  model?: string;
  effort?: string;
  apiKey?: string;
  /** The user's auth.json. It is linked, since a copy would spend the refresh token of the original. */
  loginFile?: string;
  secrets: Record<string, string>;
  /** What the user must do before Codex can reach a model. */
  lacking?: { message: string; fix: string };
}

const text = z.string().optional().catch(undefined);
const table = z.record(z.string(), z.string()).catch({});
const providerSchema = z.looseObject({
  base_url: text,
  env_key: text,
  experimental_bearer_token: text,
  requires_openai_auth: z.boolean().optional().catch(undefined),
});
const configSchema = z.looseObject({
  model: text,
  model_reasoning_effort: text,
  model_provider: text,
  model_providers: z.record(z.string(), providerSchema).catch({}),
  openai_base_url: text,
  cli_auth_credentials_store: text,
});
const loginSchema = z.object({ OPENAI_API_KEY: text, tokens: z.record(z.string(), z.unknown()).nullish() });

const CARRIED = ['openai_base_url', 'chatgpt_base_url', 'forced_login_method', 'forced_chatgpt_workspace_id'];
const CONNECTION =
  /^((HTTPS?|ALL|NO)_PROXY|CODEX_(CA_CERTIFICATE|REFRESH_TOKEN_URL_OVERRIDE)|OPENAI_(ORGANIZATION|PROJECT))$/i;

export function codexHome(env: Env): string {
  return env.CODEX_HOME || join(homeOf(env), '.codex');
}

function readConfig(file: string): z.infer<typeof configSchema> {
  try {
    return configSchema.parse(isFile(file) ? parse(readText(file)) : {});
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const fix = 'Correct it: Skill Lab reads the provider from this file.';
    return refuse('CODEX_CONFIG', { file, line: error.line }, `${error.message.split('\n')[0]}.`, fix);
  }
}

function variablesWhere(env: Env, isWanted: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && isWanted(name) ? [[name, value]] : [])),
  );
}

export function readCredentials(callerEnv: Env): Credentials {
  const own = readConfig(join(codexHome(callerEnv), 'config.toml'));
  const name = own.model_provider ?? 'openai';
  const provider = own.model_providers[name];
  const named = [provider?.env_key ?? [], Object.values(table.parse(provider?.env_http_headers))].flat();
  const isCloudKey = (variable: string): boolean => name === 'amazon-bedrock' && variable.startsWith('AWS_');
  const keys = variablesWhere(
    callerEnv,
    (each) => named.includes(each) || (isCloudKey(each) && /KEY|TOKEN/.test(each)),
  );
  const inFile = Object.entries({ ...table.parse(provider?.http_headers), token: provider?.experimental_bearer_token });
  const base = {
    config: {
      ...Object.fromEntries(CARRIED.flatMap((key) => (own[key] === undefined ? [] : [[key, own[key]]]))),
      model_provider: name,
      ...(provider ? { model_providers: { [name]: provider } } : {}),
    },
    env: { ...variablesWhere(callerEnv, (each) => CONNECTION.test(each) || isCloudKey(each)), ...keys },
    model: own.model,
    effort: own.model_reasoning_effort,
    secrets: { ...keys, ...variablesWhere(Object.fromEntries(inFile), (each) => /auth|key|token|secret/i.test(each)) },
  };
  const endpoint = provider?.base_url ?? own.openai_base_url ?? name;
  if (name === 'openai' || provider?.requires_openai_auth) {
    const login = openAiLogin(callerEnv, own.cli_auth_credentials_store);
    return { ...base, ...login, endpoint, secrets: { ...base.secrets, ...login.secrets } };
  }
  const variable = provider?.env_key;
  const lacking = {
    message: `Your Codex provider ${name} needs ${variable}, which is not set.`,
    fix: `Set ${variable}.`,
  };
  return {
    ...base,
    endpoint,
    payer: `your Codex provider ${name}`,
    ...(variable && !keys[variable] ? { lacking } : {}),
  };
}

function openAiLogin(callerEnv: Env, store: string | undefined): Omit<Credentials, 'endpoint' | 'config' | 'env'> {
  const apiKey = callerEnv.CODEX_API_KEY;
  if (apiKey) return { payer: 'CODEX_API_KEY', apiKey, secrets: { CODEX_API_KEY: apiKey } };
  const loginFile = join(codexHome(callerEnv), 'auth.json');
  const login = loginSchema.safeParse(tryReadJson(loginFile)).data;
  const tokens = Object.entries({ ...login?.tokens, key: login?.OPENAI_API_KEY }).filter(
    (entry): entry is [string, string] => /token$|^key$/.test(entry[0]) && typeof entry[1] === 'string',
  );
  const payer = login?.tokens ? 'your ChatGPT subscription' : "Codex's stored API key";
  if (tokens.length > 0) return { payer, loginFile, secrets: Object.fromEntries(tokens) };
  const lacking =
    store === 'keyring' || store === 'auto'
      ? {
          message: "Codex keeps your login in the system's keyring, where a trial's own configuration cannot find it.",
          fix: 'Set cli_auth_credentials_store = "file" in its config.toml, and run `codex login`.',
        }
      : { message: 'Codex is not logged in.', fix: 'Run `codex login`, or set CODEX_API_KEY.' };
  return { payer: 'nobody yet', secrets: {}, lacking };
}

/** For a model on loopback. Nothing of the user's is read. */
export function scriptedCredentials(url: string): Credentials {
  const provider = { name: 'scripted', base_url: `${url}/v1`, request_max_retries: 0, stream_max_retries: 0 };
  return {
    payer: 'nobody: the model is scripted',
    endpoint: 'scripted',
    config: { model_provider: 'scripted', model_providers: { scripted: provider } },
    env: {},
    secrets: {},
  };
}

/** Codex renews a token this near its end as it starts. */
const RENEWS_ITSELF_MS = 5 * 60_000;
const RENEW_WITHIN_MS = 12 * 3_600_000;

export function refuseLoggedOut({ lacking }: Credentials): void {
  if (lacking) refuse('NO_LOGIN', null, lacking.message, lacking.fix);
}

/** A refresh token works once, so one that will soon be needed is used before any sessions run side by side. */
export function expiresSoon({ loginFile, secrets }: Credentials): boolean {
  const claims = loginFile && secrets.access_token?.split('.')[1];
  if (!claims) return false;
  const token = z.object({ exp: z.number() }).safeParse(tryParseJson(Buffer.from(claims, 'base64url').toString()));
  const leftMs = (token.data?.exp ?? 0) * 1000 - Date.now();
  return leftMs > RENEWS_ITSELF_MS && leftMs < RENEW_WITHIN_MS;
}
