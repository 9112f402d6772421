import { refuse } from '../model/problem.ts';
import type { Env } from '../system/process.ts';
import { hideSecrets, type Secrets } from '../system/redactor.ts';
import { isSecret } from '../system/secrets.ts';

export interface Variables {
  env: Record<string, string>;
  secrets: Secrets;
  /** The same `--env` values with each secret's value left out, which is what may be stored. */
  storable: string[];
}

/** Reads `--env NAME` and `--env NAME=VALUE`. From then on the command hides those that are secret. */
export function readVariables(given: string[], callerEnv: Env): Variables {
  const variables: Variables = { env: {}, secrets: {}, storable: [] };
  for (const entry of given) {
    const [, name, stated] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(entry) ?? [];
    if (!name)
      refuse(
        'ENV_INVALID',
        null,
        `--env "${entry.split('=')[0]}" does not begin with a variable's name.`,
        'Write NAME or NAME=VALUE.',
      );
    const value =
      stated ??
      callerEnv[name] ??
      refuse('ENV_INVALID', null, `--env ${name} names a variable that is not set.`, `Set it, or write ${name}=VALUE.`);
    // Passing a value by name alone is how people keep it off a command line.
    const secret = isSecret(name, value) || (stated === undefined && value.length >= 8 && !value.startsWith('/'));
    variables.env[name] = value;
    if (secret) variables.secrets[name] = value;
    variables.storable.push(secret ? name : entry);
  }
  hideSecrets(variables.secrets, variables.env);
  return variables;
}

/** Of a stored run's `--env` values, those that can be read again. A secret is stored by its name alone. */
export function stillKnown(stored: string[], callerEnv: Env): string[] {
  return stored.filter((entry) => entry.includes('=') || callerEnv[entry] !== undefined);
}
