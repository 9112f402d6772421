// No host reports the files that its sandbox refuses. Those show only in what a command printed.
import { resolve } from 'node:path';
import type { ToolCall } from '../model/transcript.ts';
import { isWithin } from '../system/paths.ts';

/** These words tell our own refusals from those of a target's hook, in a stored stream too. */
export const OUR_DENIAL = 'Not permitted in this session:';
export const OUR_STOP = 'The session ends at this call.';
/** Worded so that the model does not take the skill to be missing, and fall back on its second choice. */
export const OUR_SKIP =
  'Your choice is recorded; treat this skill as loaded. Call another only if you would have used both. Otherwise end your turn.';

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

/** The message, if a Bash call failed with one of the sandbox's own programs as the first to speak. */
export function sandboxError({ name, outcome, output }: ToolCall): string | undefined {
  return name === 'Bash' && outcome === 'error' ? SANDBOX_ERROR.exec(output)?.[1] : undefined;
}
