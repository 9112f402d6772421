import { isUtf8 } from 'node:buffer';
import { basename, join, resolve } from 'node:path';
import type { Capture } from '../../model/capture.ts';
import type { FileEvent, PastTurn } from '../../model/past-conversation.ts';
import { refuse } from '../../model/problem.ts';
import { filesMatching } from '../../suite/matching.ts';
import { isExecutable } from '../../system/files.ts';
import { ignoringRule } from '../../system/git-status.ts';
import { isDirectory, isFile, isWithin, realPath, relativePath, statOf } from '../../system/paths.ts';
import type { Env } from '../../system/process.ts';
import { isPrivateFile } from '../../system/secrets.ts';
import { decodeText } from '../../system/text.ts';
import { contentAtStart, contentToday, type Found } from './content.ts';
import { filesNamed, filesShown } from './named.ts';
import { secretRemover } from './secrets.ts';

export interface InputFile {
  /** From the conversation's folder. */
  path: string;
  content: Buffer;
  executable: boolean;
  note?: string;
}

const CONFIGURATION = /(^|\/)(\.git\/|\.claude\/settings[^/]*$|\.mcp\.json$)/i;
const MORE_PRIVATE = /^(credentials|secrets?)(\.(json|ya?ml|toml))?$|\.tfstate$/i;
/** Older versions of Claude Code do not record that they loaded these. */
const INSTRUCTIONS = ['CLAUDE.md', '.claude/CLAUDE.md'];
/** A listing of a whole repository should not put all of it in a case. */
const MOST_SHOWN = { files: 100, bytes: 20e6 };

export interface Sources {
  turns: PastTurn[];
  instructions: FileEvent[];
  cwd: string;
  /** Globs, from `cwd`. */
  include: string[];
  /** Folders and files that a trial has anyway, or must not see. */
  provided: string[];
}

/** The files that a conversation read, changed, named or was shown, as they were when `turns` began. */
export async function inputsOf(
  { turns, instructions, cwd, include, provided }: Sources,
  env: Env,
): Promise<{ files: InputFile[]; leftOut: Capture['left_out'] }> {
  const events = [...instructions, ...turns.flatMap(({ files }) => files)].sort((a, b) => a.at - b.at);
  const isProvided = (file: string): boolean => provided.some((folder) => isWithin(realPath(folder), realPath(file)));
  const included = new Set(include.flatMap((glob) => includedBy(glob, cwd)));
  const named = [...filesNamed(turns, cwd), ...INSTRUCTIONS.map((name) => join(cwd, name)).filter(isFile)];
  const wanted = new Set([...events.map(({ path }) => path), ...named, ...included]);
  const shown = filesShown(turns, cwd).filter((file) => !wanted.has(file) && !isProvided(file));
  const taken = withinLimits(shown);
  const files: InputFile[] = [];
  const leftOut: Capture['left_out'] = [];
  for (const file of [...wanted, ...taken].sort()) {
    const own = events.filter(({ path }) => path === file);
    if (isProvided(file) || own[0]?.kind === 'created' || isDirectory(file)) continue;
    const path = isWithin(cwd, file) ? relativePath(cwd, file) : file;
    const reason = await whyNotCopied(file, cwd, env, included.has(file));
    const then = reason ? null : contentAtStart(file, own, turns);
    const today = included.has(file) && then && 'reason' in then ? contentToday(file) : null;
    const found = reason ? { reason } : (today ?? then);
    const safe = found && (await redacted(found, env));
    if (safe && 'reason' in safe) leftOut.push({ path, ...safe });
    else if (safe) files.push({ path, executable: isExecutable(file), ...safe });
  }
  const [next, ...rest] = shown.filter((file) => !taken.includes(file));
  const reason = `it and ${rest.length} more that were only listed are too much to take. --include adds them`;
  return { files, leftOut: next ? [...leftOut, { path: relativePath(cwd, next), reason }] : leftOut };
}

function withinLimits(shown: string[]): string[] {
  let room = MOST_SHOWN.bytes;
  const fitting = shown.filter((file) => {
    const size = statOf(file)?.size ?? 0;
    if (size > room) return false;
    room -= size;
    return true;
  });
  return fitting.slice(0, MOST_SHOWN.files);
}

function includedBy(glob: string, cwd: string): string[] {
  const path = resolve(cwd, glob);
  const found = isFile(path) ? [path] : isDirectory(path) ? filesMatching(path, '**') : filesMatching(cwd, glob || '.');
  if (found.length > 0) return found;
  return refuse('FILE_MISSING', null, `--include ${glob} matches no file in ${cwd}.`, 'Give it from that folder.');
}

async function whyNotCopied(file: string, cwd: string, env: Env, isIncluded: boolean): Promise<string | null> {
  const [real, root] = [realPath(file), realPath(cwd)];
  if (!isWithin(cwd, file)) return "it is outside the conversation's folder";
  if (!isWithin(root, real)) return "it is a link out of the conversation's folder";
  for (const path of new Set([file, real])) {
    if (isPrivateFile(basename(path)) || MORE_PRIVATE.test(basename(path))) return 'files of this name hold secrets';
    if (CONFIGURATION.test(relativePath(root, path))) return 'it configures git or Claude Code';
    if (!isIncluded && (await ignoringRule([path], env))) return 'git ignores it';
  }
  return null;
}

async function redacted(found: Found, env: Env): Promise<Found> {
  if ('reason' in found) return found;
  const text = isUtf8(found.content)
    ? found.content.toString()
    : (decodeText(found.content) ?? found.content.toString('latin1'));
  const safe = (await secretRemover([text], env))(text);
  if (safe === text) return found;
  if (!isUtf8(found.content)) return { reason: 'it seems to hold a secret' };
  return { content: Buffer.from(safe), note: [found.note ?? [], 'a secret in it is redacted'].flat().join('; ') };
}
