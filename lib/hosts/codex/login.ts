import * as z from 'zod';
import { refuse } from '../../model/problem.ts';
import { tryParseJson } from '../../system/attempt.ts';
import type { Credentials } from './credentials.ts';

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
