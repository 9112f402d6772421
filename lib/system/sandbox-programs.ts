import { type Env, findProgram } from './process.ts';

/** The programs that a sandbox needs on Linux, and that are not installed. */
export function missingSandboxPrograms(env: Env): string[] {
  return process.platform === 'linux' ? ['bwrap', 'socat'].filter((name) => !findProgram(name, env)) : [];
}
