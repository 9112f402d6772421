import { isUtf8 } from 'node:buffer';
import { basename, resolve } from 'node:path';
import type { Capture } from '../../model/capture.ts';
import type { PastTurn } from '../../model/past-conversation.ts';
import { isExecutable } from '../../system/files.ts';
import { ignoringRule } from '../../system/git-status.ts';
import { isDirectory, isFile, isWithin, realPath, relativePath } from '../../system/paths.ts';
import { isPrivateFile } from '../../system/private-files.ts';
import type { Env } from '../../system/process.ts';
import { decodeText } from '../../system/text.ts';
import { contentAtStart, type Found } from './content.ts';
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
const WORD = /"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`|[^\s"'`;|&<>()=,]+/g;

/**
 * The files that a conversation read, changed or named, as they were when `turns` began. Nothing is taken from
 * `provided`, whose files a trial has anyway or must not see.
 */
export async function inputsOf(
  turns: PastTurn[],
  cwd: string,
  provided: string[],
  env: Env,
): Promise<{ files: InputFile[]; leftOut: Capture['left_out'] }> {
  const events = turns.flatMap(({ files }) => files).sort((a, b) => a.at - b.at);
  const named = turns
    .flatMap(({ text, commands }) => [
      ...filesNamed(text.replaceAll(`${cwd}/`, './'), cwd),
      ...commands.flatMap((each) => filesNamed(each.command, each.cwd)),
    ])
    .filter((path) => isWithin(cwd, path));
  const files: InputFile[] = [];
  const leftOut: Capture['left_out'] = [];
  for (const file of [...new Set([...events.map(({ path }) => path), ...named])].sort()) {
    const own = events.filter(({ path }) => path === file);
    const isProvided = provided.some((folder) => isWithin(realPath(folder), realPath(file)));
    if (isProvided || own[0]?.kind === 'created' || isDirectory(file)) continue;
    const path = isWithin(cwd, file) ? relativePath(cwd, file) : file;
    const reason = await whyNotCopied(file, cwd, env);
    const found = reason ? { reason } : contentAtStart(file, own, turns);
    const safe = found && (await redacted(found, env));
    if (safe && 'reason' in safe) leftOut.push({ path, ...safe });
    else if (safe) files.push({ path, executable: isExecutable(file), ...safe });
  }
  return { files, leftOut };
}

/** A shell reads files with no trace of their content in the history, so its words are tried as paths. */
function filesNamed(text: string, cwd: string): string[] {
  const words = [...text.matchAll(WORD)].flatMap(([whole, ...quoted]) => {
    const inner = quoted.find(Boolean);
    return inner ? [inner, ...inner.split(/[\s"'()]+/)] : [whole, whole.replace(/^@|[.:!?]+$/g, '')];
  });
  return [...new Set(words)].map((word) => resolve(cwd, word)).filter(isFile);
}

async function whyNotCopied(file: string, cwd: string, env: Env): Promise<string | null> {
  const [real, root] = [realPath(file), realPath(cwd)];
  if (!isWithin(cwd, file)) return "it is outside the conversation's folder";
  if (!isWithin(root, real)) return "it is a link out of the conversation's folder";
  for (const path of new Set([file, real])) {
    if (isPrivateFile(basename(path)) || MORE_PRIVATE.test(basename(path))) return 'files of this name hold secrets';
    if (CONFIGURATION.test(relativePath(root, path))) return 'it configures git or Claude Code';
    if (await ignoringRule(path, env)) return 'git ignores it';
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
