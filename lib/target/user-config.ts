// A plugin's options: what its manifest declares under `userConfig`, and the values that `--plugin-option` gives them.
import { isAbsolute } from 'node:path';
import * as z from 'zod';
import type { Plugin } from '../model/plugin.ts';

const optionSchema = z.object({
  type: z.string(),
  required: z.boolean().catch(false),
  sensitive: z.boolean().catch(false),
  multiple: z.boolean().catch(false),
  default: z.unknown().optional(),
  options: z.array(z.string()).optional().catch(undefined),
  min: z.number().catch(-Infinity),
  max: z.number().catch(Infinity),
});
export type UserOption = z.infer<typeof optionSchema>;
const optionsSchema = z.record(z.string(), optionSchema).catch({});

/** By name. A malformed declaration is left to `validate`. */
export function declaredOptions({ manifest }: Plugin): Map<string, UserOption> {
  return new Map(Object.entries(optionsSchema.parse(manifest.userConfig ?? {})));
}

export function splitOption(entry: string): [name: string, value: string | undefined] {
  const [, name = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(entry) ?? [];
  return [name, value];
}

/** The variable in which Claude Code gives an option to a hook. */
export function optionVariable(name: string): string {
  return `CLAUDE_PLUGIN_OPTION_${name.replace(/\W/g, '_').toUpperCase()}`;
}

/** Those of the entries, each `NAME=VALUE`, that a plugin declares, with the types that it declares. */
export function optionValues(plugin: Plugin, entries: string[]): Record<string, unknown> {
  const values = [...declaredOptions(plugin)].flatMap(([name, { type, multiple }]) => {
    const given = entries.map(splitOption).flatMap(([each, text = '']) => {
      if (each !== name) return [];
      return type === 'number' ? Number(text) : type === 'boolean' ? text === 'true' : text;
    });
    return given.length > 0 ? [[name, multiple ? given : given.at(-1)]] : [];
  });
  return Object.fromEntries(values);
}

/** The files and folders that a plugin's options name, by a value or by default. */
export function optionPaths(plugin: Plugin, entries: string[]): string[] {
  const values = optionValues(plugin, entries);
  return [...declaredOptions(plugin)]
    .flatMap(([name, option]) => (/^(file|directory)$/.test(option.type) ? (values[name] ?? option.default) : []))
    .filter((path): path is string => typeof path === 'string' && isAbsolute(path));
}

/** Those values, as a hook gets them. */
export function optionVariables(plugin: Plugin, entries: string[]): Record<string, string> {
  const values = Object.entries(optionValues(plugin, entries));
  return Object.fromEntries(values.map(([name, value]) => [optionVariable(name), String(value)]));
}
