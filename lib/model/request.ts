import * as z from 'zod';
import { hostIdOf, unlessUsual } from './host.ts';
import { parseModelName } from './model-name.ts';
import { keyOf, type OptionName, type Options, ROWS, type Row, rowsOf } from './option-table.ts';
import { projectFileUseSchema, type RunOptions, runOptionsSchema } from './options.ts';

/** What the user asked. In a scorecard it holds no secret, and its paths are from the folder in which the run began. */
export const requestSchema = z.object({
  command: z.string(),
  // Not checked against the table, so that a run which another release stored still opens.
  options: z.record(z.string(), z.unknown()) as unknown as z.ZodType<Options>,
  project_file: projectFileUseSchema.optional(),
});
export type Request = z.infer<typeof requestSchema>;

/** What the engine needs of a request, and the manifest keeps. */
export function toRunOptions({ options, project_file }: Request): RunOptions {
  const named = parseModelName(options.model ?? '');
  const host = named.host ?? options.host;
  const [index, count] = options.shard?.split('/').map(Number) ?? [];
  return runOptionsSchema.parse({
    ...Object.fromEntries(ROWS.map(([name, { stored }]) => [stored ?? name, options[name]])),
    paths: options.paths,
    // A run that names the default host is the same run.
    host: unlessUsual(host),
    model: named.model || undefined,
    shard: index && { index, count },
    reuse: options.fresh ? 'fresh' : options.regrade ? 'regrade' : 'reuse',
    projectFile: project_file,
  });
}

/** The request that gives these options. A default is left out, unless it overrides the project file. */
export function fromRunOptions(command: string, run: RunOptions): Request {
  const flat = (each: RunOptions): Record<string, unknown> => ({
    ...each,
    host: hostIdOf(each),
    shard: each.shard && `${each.shard.index}/${each.shard.count}`,
    fresh: each.reuse === 'fresh',
    regrade: each.reuse === 'regrade',
  });
  const [values, defaults] = [flat(run), flat(runOptionsSchema.parse({}))];
  const entries = ROWS.flatMap(([name, { stored = name }]) => {
    const isSaid = !isSame(values[stored], defaults[stored]) || run.projectFile?.overridden.includes(name);
    return isSaid && values[stored] !== undefined ? [[name, values[stored]]] : [];
  });
  return { command, options: { paths: run.paths, ...Object.fromEntries(entries) }, project_file: run.projectFile };
}

export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** The options whose row passes a test. */
export function optionsWhere(options: Options, holds: (row: Row, name: OptionName) => unknown): Options {
  const kept = ROWS.filter(([name, row]) => options[name] !== undefined && holds(row, name));
  return Object.fromEntries(kept.map(([name]) => [name, options[name]]));
}

export function mapPaths(options: Options, change: (path: string) => string): Options {
  const mapped = ROWS.flatMap(([name, { path }]) => {
    const value = options[name] as string | string[] | undefined;
    const one = (each: string): string => (path === 'program' && !/[\\/]/.test(each) ? each : change(each));
    return path && value !== undefined ? [[name, Array.isArray(value) ? value.map(one) : one(value)]] : [];
  });
  return { ...options, ...Object.fromEntries(mapped) };
}

/** What the project file granted a run, as its lines. They need the trust that a target's own code needs. */
export function projectGrants(run: Partial<RunOptions>): ProjectGrants | undefined {
  const { options, project_file: file } = fromRunOptions('', runOptionsSchema.parse(run));
  const granted = optionsWhere(options, (row, name) => row.file === 'trust' && file?.used.includes(name));
  // One line for each, so that a shorter list is not asked about again.
  const lines = Object.entries(granted).flatMap(([name, value]) =>
    [value].flat().flatMap((each) => (each ? `${keyOf(name)}: ${each}` : [])),
  );
  return file && lines.length > 0 ? { file: file.path, lines } : undefined;
}

export interface ProjectGrants {
  file: string;
  lines: string[];
}

/** The request with other values, as if flags had given them. */
export function changed({ command, options, project_file }: Request, changes: Options): Request {
  return { command, options: { ...options, ...changes }, project_file: overriding(project_file, Object.keys(changes)) };
}

export function overriding(file: Request['project_file'], names: string[]): Request['project_file'] {
  if (!file) return undefined;
  const taken = file.used.filter((name) => names.includes(name));
  return {
    ...file,
    used: file.used.filter((name) => !taken.includes(name)),
    overridden: [...file.overridden, ...taken],
  };
}

/** These changes, with each list added to the one that the request has. A `NAME=VALUE` replaces those of its name. */
export function addedTo({ options }: Request, changes: Options): Options {
  const entries = Object.entries(changes).flatMap(([name, value]): [string, unknown][] => {
    if (!isWords(value)) return value === undefined ? [] : [[name, value]];
    const earlier = (options[name as OptionName] ?? []) as string[];
    const nameOf = (entry: string): string => /^[\w.:@-]+(?==)/.exec(entry)?.[0] ?? entry;
    const kept = earlier.flatMap((entry) => {
      const anew = value.filter((each) => each.includes('=') && nameOf(each) === nameOf(entry));
      return anew.length > 0 ? anew : entry;
    });
    return [[name, [...new Set([...kept, ...value.filter((each) => !earlier.map(nameOf).includes(each))])]]];
  });
  return Object.fromEntries(entries);
}

function isWords(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((each) => typeof each === 'string');
}

export function toFlags(options: Options): string[] {
  return ROWS.flatMap(([name, { split }]) => {
    const [flag, value] = [`--${keyOf(name)}`, options[name]];
    if (value === undefined) return [];
    if (typeof value === 'boolean') return value ? flag : `--no-${keyOf(name)}`;
    const values = [value].flat().map(String);
    return (split && values.length > 0 ? [values.join(',')] : values).flatMap((each) => [flag, each]);
  });
}

/** The words after `skill-lab`. What the project file says is left to it. */
export function toArgv({ command, options, project_file }: Request): string[] {
  const paths = (options.paths ?? []).map((path) => (path.startsWith('-') ? `./${path}` : path));
  const takes = new Set(rowsOf(command).flatMap(([name, { help }]) => (help ? name : [])));
  const { resume, ...rest } = optionsWhere(options, (_, name) => takes.has(name) && !project_file?.used.includes(name));
  const isHere = command === 'evaluate' && paths.join() === '.';
  return [command, ...(isHere ? [] : paths), ...toFlags({ resume }), ...toFlags(rest)];
}

/** Reads what `toFlags` writes, which is all that a scorecard of an earlier release says of its request. */
export function fromFlags(words: string[]): Options {
  const entries = ROWS.flatMap(([name, { value, arg }]): [string, unknown][] => {
    if (words.includes(`--no-${keyOf(name)}`)) return [[name, false]];
    const given = words.flatMap((word, index) => (word === `--${keyOf(name)}` ? (words[index + 1] ?? '') : []));
    const [last] = given.slice(-1);
    if (last === undefined) return [];
    return [[name, !arg || (value instanceof z.ZodArray ? given : value instanceof z.ZodNumber ? Number(last) : last)]];
  });
  return Object.fromEntries(entries);
}
