// No host reports the files and sockets that its sandbox refuses. Those show only in what a command printed.
import { resolve } from 'node:path';
import type { ToolCall } from '../model/transcript.ts';
import type { DenialKind } from '../model/trial.ts';
import { isWithin } from '../system/paths.ts';

/** These words tell our own refusals from those of a target's hook, in a stored stream too. */
export const OUR_DENIAL = 'Not permitted in this session:';
export const OUR_STOP = 'The session ends at this call.';
/** Worded so that the model does not take the skill to be missing, and fall back on its second choice. */
export const OUR_SKIP =
  'Your choice is recorded; treat this skill as loaded. Call another only if you would have used both. Otherwise end your turn.';

/** Why a guard refuses a call. `hook` is for a question of a plugin's hook, which nobody is there to answer. */
export interface Objection {
  kind: DenialKind | 'hook';
  why: string;
}

export interface SandboxView {
  cwd: string;
  hidden: string[];
  /** Folders below a hidden one that stay visible. */
  visible: string[];
}

const MAX_PATHS = 10;
const MAX_LINE_CHARS = 2000;
const CAUSE =
  /read-only file system|operation not permitted|permission denied|(device or )?resource busy( or locked)?|file (already )?exists|not a directory|no such file or directory/i;
/** The names that the sandbox guards inside a writable folder. On Linux a device stands in for one that is missing. */
const GUARDED =
  /(^|\/)(\.(bash_(profile|login|logout)|bashrc|profile|z(shenv|shrc|profile|login|logout)|gitconfig|gitmodules|ripgreprc|idea|vscode|mcp\.json)|\.git\/(config|hooks)|\.claude\/(agents|commands|hooks|skills|workflows|routines|output-styles|loop\.md|(settings|settings\.local|launch|scheduled_tasks)\.json))(\/|$)/;
/** One of these that stumbles on such a device has missed nothing, since the file does not exist. */
const READER = /^(\w*grep|rg|cat|head|tail|wc|find|ls|du|file|diff|sha\d+sum|md5sum): /;
const SANDBOX_ERROR = /^(?:Exit code \d+\n)?((?:bwrap|apply-seccomp|sandbox-exec): .*)/;

/** The path in an error message, as shells, coreutils, git, Python, Node, Ruby, Go and Java write one. */
function pathIn(before: string, after: string): string | undefined {
  const following = /^(?::|, \w+) ['"](.+?)['"]/.exec(after) ?? /^(?::| @ \w+ -) (\S.*)$/.exec(after);
  if (following) return following[1];
  const subject = /^(.*)(?:: | \()$/.exec(before)?.[1];
  if (subject === undefined || !/^\)?\.?\s*$/.test(after)) return undefined;
  const quoted = /['‘"`]([^'‘’"`]+)['’"`][^'‘’"`:]*$/.exec(subject)?.[1];
  const last = subject.split(': ').at(-1) ?? '';
  return quoted ?? /(?:^| )([/.~].*)$/.exec(last)?.[1] ?? last.split(' ').at(-1);
}

/** The files that the sandbox kept a command from reading or writing, going by its output. */
export function refusedPaths(output: string, view: SandboxView, platform = process.platform): string[] {
  const isHidden = (path: string): boolean => {
    const holds = (folder: string): boolean => isWithin(folder, resolve(view.cwd, path));
    // The workspace may itself lie below a hidden folder, and a relative path may start anywhere in it.
    return path.startsWith('/') && view.hidden.some(holds) && !view.visible.some(holds);
  };
  const paths = output.split('\n').flatMap((line) => {
    const cause = line.length <= MAX_LINE_CHARS && CAUSE.exec(line);
    // Git warns of each guarded file that it cannot read, and carries on.
    if (!cause || line.startsWith('warning: unable to access')) return [];
    const path = pathIn(line.slice(0, cause.index), line.slice(cause.index + cause[0].length));
    if (!path) return [];
    const words = cause[0].toLowerCase();
    if (words === 'read-only file system') return [path];
    // macOS has one answer for all that it refuses, a signal to a process included.
    if (words === 'operation not permitted') return platform === 'darwin' && /[/.]/.test(path) ? [path] : [];
    const guarded = words !== 'no such file or directory' && GUARDED.test(path) && !READER.test(line);
    return guarded || isHidden(path) ? [path] : [];
  });
  return [...new Set(paths)].slice(0, MAX_PATHS);
}

/** A refusal by the sandbox, of something that a command tried. */
export interface SandboxRefusal {
  kind: DenialKind;
  detail: string;
}

const TEMPORARY = /^(\/private)?(\/var)?\/tmp\//;
const LOOPBACK = /\b(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?|\[::1\](:\d+)?/;
const NO_ONE_LISTENS = /connection refused|ECONNREFUSED|ERR_CONNECTION_REFUSED|(failed|couldn't|unable) to connect/i;
/** `curl -s` and `wget -q` say nothing, and each has an exit code for it. */
const SILENT_CLIENT = /^Exit code [47]\b/;
const NO_ROUTE =
  /getaddrinfo (EAI_AGAIN|ENOTFOUND)|could not resolve host|failure in name resolution|network is unreachable|ENETUNREACH|nodename nor servname|UnknownHostException|dial (tcp|udp).*lookup/i;
const NOT_PERMITTED = /operation not permitted|\bEPERM\b/i;
const SOCKET = /socket|\.sock\b|AF_UNIX|\b(listen|connect|bind)\b/i;

/** Why a file beyond the workspace is closed. A temporary file is ordinary work, which only our set-up stands in the way of. */
export function kindOfOutside(path: string, hidden: string[]): DenialKind {
  return TEMPORARY.test(path) && !hidden.some((each) => isWithin(each, path)) ? 'guarded-file' : 'outside';
}

/** All that the sandbox refused a command. `hosts` are those that its proxy reported. */
export function sandboxRefusals(command: string, output: string, hosts: string[], view: SandboxView): SandboxRefusal[] {
  const files = refusedPaths(output, view).map((path): SandboxRefusal => {
    const full = resolve(view.cwd, path);
    const isOwn = !path.startsWith('/') || [view.cwd, ...view.visible].some((each) => isWithin(each, full));
    const isGuarded = isOwn && (GUARDED.test(path) || /(^|\/)\.git\//.test(path));
    return { kind: isGuarded ? 'guarded-file' : kindOfOutside(full, view.hidden), detail: path };
  });
  const local = LOOPBACK.exec(`${command}\n${output}`)?.[0];
  const route = hosts.length === 0 ? NO_ROUTE.exec(output)?.[0] : undefined;
  const found: [DenialKind, string | false | undefined][] = [
    ...hosts.map((host): [DenialKind, string] => ['host', host]),
    ['network', route],
    ['socket', files.length === 0 && NOT_PERMITTED.test(output) && SOCKET.test(output) && 'a socket'],
    ['local-server', hosts.length === 0 && (NO_ONE_LISTENS.test(output) || SILENT_CLIENT.test(output)) && local],
  ];
  return [...found.flatMap(([kind, detail]) => (detail ? { kind, detail } : [])), ...files];
}

/** The message, if a Bash call failed with one of the sandbox's own programs as the first to speak. */
export function sandboxError({ name, outcome, output }: ToolCall): string | undefined {
  return name === 'Bash' && outcome === 'error' ? SANDBOX_ERROR.exec(output)?.[1] : undefined;
}
