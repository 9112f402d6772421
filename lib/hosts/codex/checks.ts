import { refuse } from '../../model/problem.ts';
import type { Env } from '../../system/process.ts';
import type { Checks } from '../host.ts';
import { readsCheck } from '../planted-reads.ts';
import { readCredentials, scriptedCredentials } from './credentials.ts';
import type { Codex } from './home.ts';
import { refuseLoggedOut } from './login.ts';
import { checkedVersion } from './program.ts';

export function codexChecks(find: () => string, callerEnv: Env, newFolder: () => string, tools: Checks): Checks {
  let codex: Codex | undefined;
  return {
    async Codex() {
      const command = find();
      const version = await checkedVersion(command, callerEnv, newFolder());
      codex = { command, version, callerEnv, credentials: scriptedCredentials('') };
      return `${version} at ${command}`;
    },
    async Login() {
      if (!codex) return null;
      const credentials = readCredentials(callerEnv);
      refuseLoggedOut(credentials);
      const { defaultModel } = await import('./connection.ts');
      return `paid by ${credentials.payer}, on ${await defaultModel({ ...codex, credentials }, newFolder())} by default`;
    },
    ...tools,
    async Sandbox() {
      if (!codex) return null;
      const { bareSession, preflight } = await import('./preflight.ts');
      const { fault } = await preflight(codex, bareSession(newFolder()), true);
      return fault ? refuse('NO_SANDBOX', null, fault, '') : 'Codex ran a command in it';
    },
    async Reads() {
      const { recordsReads } = await import('./preflight.ts');
      return codex ? readsCheck(await recordsReads(codex, newFolder(), true)) : null;
    },
  };
}
