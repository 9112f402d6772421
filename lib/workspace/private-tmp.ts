// A sandbox's own /tmp is read-only, or empty again for each command. On Linux the whole host is started in a mount
// namespace instead, where /tmp is a folder of the trial's that its commands, hooks and file tools share.

import { mkdirSync, readlinkSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { attempt } from '../system/attempt.ts';
import { listIfReadable } from '../system/files.ts';
import { ancestors, isWithin, outermost, realPath, shellQuote, statOf } from '../system/paths.ts';
import { type Env, findProgram, runProcess } from '../system/process.ts';

export const TMP = '/tmp';
/** Where its files are kept, in the trial's folder. */
export const TMP_FOLDER = 'slash-tmp';
const MOST_LINKS = 40;
/** The hosts' sandboxes nest two namespaces, which some kernels refuse inside a third. */
const SANDBOX = 'bwrap --ro-bind / / --dev /dev --unshare-user --unshare-net --unshare-pid --proc /proc unshare -U';

export interface PrivateTmp {
  /** Starts the host's program with it. */
  command: string;
  /** Where its files are, seen from outside. */
  folder: string;
  /** The paths of the machine's /tmp that are in it too. */
  shared: string[];
  /** Resolves a path and its links as the trial would, to the file's path outside. */
  realPath(path: string): string;
}

export interface PrivateTmpSpec {
  /** The trial's own folder. */
  folder: string;
  program: string;
  env: Env;
  /** Paths that must still be found, or values that may name some. */
  needed: (string | undefined)[];
  /** Folders of which only the needed parts are shared. */
  leftOut?: string[];
  /** The commands of hooks and servers. */
  commands?: string[];
}

/** Null where it does not work, which is tried with the program itself. */
export async function privateTmp(spec: PrivateTmpSpec): Promise<PrivateTmp | null> {
  const { program, env } = spec;
  if (process.platform !== 'linux' || needsPrivileges(spec.commands ?? [], env)) return null;
  const [folder, launcher] = [join(spec.folder, TMP_FOLDER), join(spec.folder, 'launch')];
  const shared = sharedWith(spec);
  // A database is often reached through a socket there.
  const sockets = listIfReadable(TMP).flatMap((entry) => (entry.isSocket() ? join(TMP, entry.name) : []));
  const mounts = [
    '--dev-bind',
    '/',
    '/',
    '--bind',
    folder,
    TMP,
    ...[...shared, ...sockets].flatMap((at) => ['--bind-try', at, at]),
  ];
  const start = `exec bwrap ${mounts.map(shellQuote).join(' ')} env --default-signal=INT,TERM`;
  mkdirSync(folder);
  // The whole process group is told to stop, and bwrap must outlast the host's last words.
  writeFileSync(launcher, `#!/bin/sh\ntrap '' INT TERM\n${start} ${shellQuote(program)} "$@"\n`, { mode: 0o755 });
  const proof = `${shellQuote(launcher)} --version && ${start} ${SANDBOX} true`;
  const { code } = await runProcess('/bin/sh', ['-c', proof], { cwd: spec.folder, env, timeoutMs: 60_000 });
  const outside = (path: string): string =>
    isWithin(TMP, path) && !shared.some((each) => isWithin(each, path)) ? folder + path.slice(TMP.length) : path;
  return code === 0 ? { command: launcher, folder, shared, realPath: (path) => outside(follow(path, outside)) } : null;
}

/** In a namespace no program gains privileges, and these do not start without. */
function needsPrivileges(commands: string[], env: Env): boolean {
  const words = commands.flatMap((command) => ['node', 'python3', ...command.split(/[\s"';|&()]+/)]);
  return words
    .flatMap((word) => (isAbsolute(word) ? word : (findProgram(word, env) ?? [])))
    .map(realPath)
    .some((file) => ['snap', 'podman'].includes(basename(file)) || ((statOf(file)?.mode ?? 0) & 0o4000) !== 0);
}

function sharedWith({ folder, program, env, needed, leftOut = [] }: PrivateTmpSpec): string[] {
  const values = [folder, program, join(TMP, '.X11-unix'), ...Object.values(env), ...needed].flatMap(
    (value) => value ?? [],
  );
  const paths = values
    .flatMap((value) => [...value.split(delimiter), ...(value.match(/\/tmp\/[^\s"'\\:;,]+/g) ?? [])])
    .filter((path) => isAbsolute(path))
    .flatMap((path) => [resolve(path), realPath(path)]);
  const widest = paths.flatMap((path) => {
    const isApart = (each: string): boolean => !leftOut.some((left) => isWithin(each, left) || isWithin(left, each));
    const choices = ancestors(path).filter((each) => each !== TMP && isWithin(TMP, each));
    return choices.findLast(isApart) ?? (needed.includes(path) ? choices.slice(0, 1) : []);
  });
  return outermost(widest).filter(statOf).sort();
}

/** A link that the trial makes may lead through its /tmp to anywhere, so each step is looked up where it really is. */
function follow(path: string, outside: (path: string) => string): string {
  const left = path.split('/');
  let reached = '/';
  for (let links = 0, name = left.shift(); name !== undefined; name = left.shift()) {
    reached = join(reached, name);
    const target = attempt(() => readlinkSync(outside(reached)));
    if (target === undefined) continue;
    if (++links > MOST_LINKS) return '/';
    reached = isAbsolute(target) ? '/' : dirname(reached);
    left.unshift(...target.split('/'));
  }
  return reached;
}
