import { resolve } from 'node:path';
import type { Caller } from '../model/caller.ts';
import type { Plugin } from '../model/plugin.ts';
import { refuse } from '../model/problem.ts';
import { homeOf } from '../system/caller.ts';
import type { Secrets } from '../system/redactor.ts';
import { isSecret } from '../system/secrets.ts';
import { closest } from '../system/text.ts';
import { declaredOptions, optionVariable, splitOption, type UserOption } from '../target/user-config.ts';

export interface PluginOptions {
  /** Each is `NAME=VALUE`. */
  entries: string[];
  secrets: Secrets;
  /** The same with each secret's value left out. */
  storable: string[];
}

/** Reads `--plugin-option NAME=VALUE`, and `--plugin-option NAME`, whose value is in a variable. No error quotes a value. */
export function readPluginOptions(given: string[], plugins: Plugin[], { cwd, env }: Caller): PluginOptions {
  const read: PluginOptions = { entries: [], secrets: {}, storable: [] };
  const all = given.length > 0 ? [...new Set(plugins)].flatMap((plugin) => [...declaredOptions(plugin)]) : [];
  for (const [name, stated] of given.map(splitOption)) {
    const declared = all.flatMap(([each, option]) => (each === name ? option : []));
    if (declared.length === 0) refuseUnknown(name, [...new Set(all.map(([each]) => each))]);
    const variable = optionVariable(name);
    const fix = `Write --plugin-option ${name}=VALUE, or set ${variable}.`;
    const text = (stated ?? env[variable]) || refuse('OPTION_INVALID', null, `The option ${name} has no value.`, fix);
    const [wanted] = declared.flatMap((option) => wantedInstead(text, option) ?? []);
    if (wanted) refuse('OPTION_INVALID', null, `The option ${name} takes ${wanted}.`, 'Correct --plugin-option.');
    // A trial works in another folder, and has another home.
    const isPath = declared.some(({ type }) => type === 'file' || type === 'directory');
    const value = isPath
      ? resolve(
          cwd,
          text.replace(/^~(?=\/|$)/, () => homeOf(env)),
        )
      : text;
    const secret = declared.some(({ sensitive }) => sensitive) || (!isPath && isSecret(name, value));
    read.entries.push(`${name}=${value}`);
    read.storable.push(secret ? name : `${name}=${value}`);
    if (secret) read.secrets[variable in read.secrets ? `${variable}-${read.entries.length}` : variable] = value;
  }
  return read;
}

function refuseUnknown(name: string, known: string[]): never {
  const meant = closest(name, known);
  const others = known.length > 0 ? `Choose from: ${known.join(', ')}.` : 'Drop the flag: none has a `userConfig`.';
  const message = `No plugin of this run has the option "${name}".`;
  return refuse('OPTION_UNKNOWN', null, message, meant ? `Did you mean ${meant}?` : others);
}

/** What an option takes, if this text is not that. */
function wantedInstead(text: string, { type, options, min, max }: UserOption): string | null {
  if (type === 'boolean') return /^(true|false)$/.test(text) ? null : 'true or false';
  if (type !== 'number') return !options || options.includes(text) ? null : `one of: ${options.join(', ')}`;
  const number = text.trim() ? Number(text) : Number.NaN;
  if (!Number.isFinite(number)) return 'a number';
  return number < min ? `a number of at least ${min}` : number > max ? `a number of at most ${max}` : null;
}

/** Why a plugin cannot be measured with the options given; null if it can. */
export function unsetOptions(plugin: Plugin, given: string[]): string | null {
  const names = given.map((entry) => splitOption(entry)[0]);
  const unset = [...declaredOptions(plugin)].flatMap(([name, option]) =>
    option.required && option.default === undefined && !names.includes(name) ? name : [],
  );
  if (unset.length === 0) return null;
  const flags = unset.map((name) => `--plugin-option ${name}=VALUE`).join(' ');
  return `${plugin.name} requires a value for ${unset.join(' and ')}. Pass ${flags}.`;
}
