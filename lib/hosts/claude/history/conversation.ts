import { basename, dirname, join, resolve } from 'node:path';
import type { Caller } from '../../../model/caller.ts';
import type { History, PastConversation, PastTurn } from '../../../model/past-conversation.ts';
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

/** The user's own history. Nothing is read until `read` is called. */
export function historyOf({ env }: Caller): History {
  const config = env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude');
  const projects = join(config, 'projects');
  const isLive = (file: string): boolean => idOf(file) === env.CLAUDE_CODE_SESSION_ID;
  const files = listIfReadable(projects)
    .flatMap(({ name }) => listIfReadable(join(projects, name)).map((entry) => join(projects, name, entry.name)))
    .filter((file) => file.endsWith('.jsonl'))
    .map((file) => ({ file, rank: isLive(file) ? Number.MAX_VALUE : (statOf(file)?.mtimeMs ?? 0) }))
    .sort((a, b) => b.rank - a.rank)
    .map(({ file }) => file);
  return {
    folder: projects,
    files,
    isLive,
    read: (file, { brief = false } = {}) => conversationIn(file, isLive(file), config, brief),
  };
}

/** Reads a conversation from the user's own history: `latest`, an id or its beginning, or a file. */
export function readConversation(given: string, caller: Caller): PastConversation {
  const { cwd } = caller;
  const { folder: projects, files: all, isLive, read } = historyOf(caller);
  if (given !== 'latest' && isFile(resolve(cwd, given))) return withTurns(read(resolve(cwd, given)));
  if (/[\\/]|\.jsonl$/.test(given))
    refuse('FILE_MISSING', { file: resolve(cwd, given) }, 'There is no such file.', 'Check the path.');

  // A shell may have moved below the folder in which its conversation began.
  const here = realPath(cwd);
  const top = repositoryRoot(here) ?? here;
  const files = all.filter((file) =>
    ancestors(here).some((folder) => isHistoryOf(folder, file) && (isWithin(top, folder) || isLive(file))),
  );
  if (given !== 'latest') return withTurns(read(fileWithId(given, all, files)));
  // A hook or a script may have called `claude -p` here since the person's conversation.
  let scripted: PastConversation | undefined;
  for (const file of files) {
    const conversation = read(file);
    // Two folders can have one history, since its name keeps only letters and digits.
    if (conversation.turns.length === 0 || !isWithin(realPath(conversation.cwd), here)) continue;
    if (isLive(file) || conversation.turns.some((turn) => !turn.scripted)) return conversation;
    scripted ??= conversation;
  }
  if (scripted) return scripted;
  return refuse(
    'HISTORY_MISSING',
    null,
    `Claude Code has kept no conversation for this folder in ${projects}.`,
    'Run this in the folder where the conversation took place, or give its .jsonl file.',
  );
}

function idOf(file: string): string {
  return basename(file, '.jsonl');
}

function isHistoryOf(folder: string, file: string): boolean {
  return basename(dirname(file)).slice(0, NAME_LENGTH) === folder.replace(/[^a-zA-Z0-9]/g, '-').slice(0, NAME_LENGTH);
}

function fileWithId(given: string, all: string[], files: string[]): string {
  const withId = (among: string[]): string[] => among.filter((file) => idOf(file).startsWith(given));
  const [match, ...others] = withId(withId(files).length > 0 ? files : all);
  if (match && others.length === 0) return match;
  const choices = (match ? [match, ...others] : files).slice(0, 5).map(idOf);
  return refuse(
    'HISTORY_MISSING',
    null,
    `${match ? 'More than one' : 'No'} conversation has an id that begins with "${excerpt(given, 60)}".`,
    choices.length > 0 ? `The latest are ${choices.join(', ')}.` : 'Run this in the folder where it took place.',
  );
}

function conversationIn(file: string, live: boolean, config: string, brief: boolean): PastConversation {
  const subagents = walkFiles(join(file.replace(/\.jsonl$/, ''), 'subagents'))
    .filter(({ path }) => /^agent-.*\.jsonl$/.test(basename(path)))
    .map(({ path }) => readRecords(path, live));
  const { cwd, turns, allTurns } = turnsOf(readRecords(file, live), subagents, brief);
  return {
    id: idOf(file),
    file,
    cwd,
    installedPlugins: join(config, 'plugins'),
    personalSkills: join(config, 'skills'),
    turns: turns.filter((turn) => !asksForCapture(turn)),
    allTurns,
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
