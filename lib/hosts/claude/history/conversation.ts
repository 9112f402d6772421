import { basename, join, resolve } from 'node:path';
import type { Caller } from '../../../model/caller.ts';
import type { PastConversation, PastTurn } from '../../../model/past-conversation.ts';
import { refuse } from '../../../model/problem.ts';
import { homeOf } from '../../../system/caller.ts';
import { listIfReadable, walkFiles } from '../../../system/files.ts';
import { repositoryRoot } from '../../../system/git.ts';
import { ancestors, isFile, isWithin, realPath, statOf } from '../../../system/paths.ts';
import { excerpt } from '../../../system/text.ts';
import { readRecords } from './records.ts';
import { turnsOf } from './turns.ts';

/** Claude Code cuts the name of a folder's history here, and adds a hash. */
const NAME_LENGTH = 200;
const CAPTURE_SKILL = 'plugin-curator:capture';
const CAPTURE_COMMAND = /\bskill-lab["']? +capture\b/;

/** Reads a conversation from the user's own history: `latest`, an id or its beginning, or a file. */
export function readConversation(given: string, { cwd, env }: Caller): PastConversation {
  const config = env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude');
  const isLive = (file: string): boolean => idOf(file) === env.CLAUDE_CODE_SESSION_ID;
  const read = (file: string): PastConversation => conversationIn(file, isLive(file), config);
  if (given !== 'latest' && isFile(resolve(cwd, given))) return withTurns(read(resolve(cwd, given)));
  if (/[\\/]|\.jsonl$/.test(given))
    refuse('FILE_MISSING', { file: resolve(cwd, given) }, 'There is no such file.', 'Check the path.');

  // A shell may have moved below the folder in which its conversation began.
  const here = realPath(cwd);
  const top = repositoryRoot(here) ?? here;
  const files = ancestors(here)
    .flatMap((folder) => historiesOf(folder, config).filter((file) => isWithin(top, folder) || isLive(file)))
    .map((file) => ({ file, rank: isLive(file) ? Number.MAX_VALUE : (statOf(file)?.mtimeMs ?? 0) }))
    .sort((a, b) => b.rank - a.rank)
    .map(({ file }) => file);
  if (given !== 'latest') return withTurns(read(fileWithId(given, files)));
  for (const file of files) {
    const conversation = read(file);
    // Two folders can have one history, since its name keeps only letters and digits.
    if (conversation.turns.length > 0 && isWithin(realPath(conversation.cwd), here)) return conversation;
  }
  return refuse(
    'HISTORY_MISSING',
    null,
    `Claude Code has kept no conversation for this folder in ${join(config, 'projects')}.`,
    'Run this in the folder where the conversation took place, or give its .jsonl file.',
  );
}

function idOf(file: string): string {
  return basename(file, '.jsonl');
}

function historiesOf(folder: string, config: string): string[] {
  const projects = join(config, 'projects');
  const wanted = folder.replace(/[^a-zA-Z0-9]/g, '-').slice(0, NAME_LENGTH);
  return listIfReadable(projects)
    .filter(({ name }) => name.slice(0, NAME_LENGTH) === wanted)
    .flatMap(({ name }) => listIfReadable(join(projects, name)).map((entry) => join(projects, name, entry.name)))
    .filter((file) => file.endsWith('.jsonl'));
}

function fileWithId(given: string, files: string[]): string {
  const [match, ...others] = files.filter((file) => idOf(file).startsWith(given));
  if (match && others.length === 0) return match;
  const choices = (match ? [match, ...others] : files).slice(0, 5).map(idOf);
  return refuse(
    'HISTORY_MISSING',
    null,
    `${match ? 'More than one' : 'No'} conversation of this folder has an id that begins with "${excerpt(given, 60)}".`,
    choices.length > 0 ? `The latest are ${choices.join(', ')}.` : 'Run this in the folder where it took place.',
  );
}

function conversationIn(file: string, live: boolean, config: string): PastConversation {
  const history = readRecords(file, live);
  const subagents = walkFiles(join(file.replace(/\.jsonl$/, ''), 'subagents'))
    .filter(({ path }) => /^agent-.*\.jsonl$/.test(basename(path)))
    .map(({ path }) => readRecords(path, live).records);
  return {
    id: idOf(file),
    file,
    cwd: history.records[0]?.cwd ?? '',
    installedPlugins: join(config, 'plugins'),
    turns: turnsOf(history, subagents).filter((turn) => !asksForCapture(turn)),
  };
}

function asksForCapture({ skills, commands }: PastTurn): boolean {
  return (
    skills.some(({ name }) => name === CAPTURE_SKILL) || commands.some(({ command }) => CAPTURE_COMMAND.test(command))
  );
}

function withTurns(conversation: PastConversation): PastConversation {
  if (conversation.turns.length > 0) return conversation;
  const message = 'This history holds no request to make a case from.';
  return refuse('HISTORY_EMPTY', { file: conversation.file }, message, 'Choose another conversation.');
}
