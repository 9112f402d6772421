// A shell reads files with no trace of their content in the history, so the words around it are tried as paths.
import { resolve } from 'node:path';
import type { Listing, PastTurn } from '../../model/past-conversation.ts';
import { filesMatching } from '../../suite/matching.ts';
import { NEVER_SEARCHED } from '../../suite/passed-over.ts';
import { isDirectory, isFile, isWithin, relativePath } from '../../system/paths.ts';

const WORD = /"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`|[^\s"'`;|&<>()=,]+/g;
/** What stands before a match or its context in grep's output, after the time in that of `ls -l`, and in a diff's header. */
const PLACES = [/^\s*(.+?)(?::|-\d+-|$)/, / \w{3} +\d+ +[\d:]{4,5} (.+)$/, /^\+\+\+ b\/(.+?)\t?$/];

/** The files in the conversation's folder that the user or a command named. */
export function filesNamed(turns: PastTurn[], cwd: string): string[] {
  const texts = turns.flatMap(({ text, commands }) => [
    { command: text.replaceAll(`${cwd}/`, './'), cwd },
    ...commands,
  ]);
  const paths = texts.flatMap((each) => wordsIn(each.command).map((word) => resolve(each.cwd, word)));
  return [...new Set(paths)].filter((path) => isWithin(cwd, path) && isFile(path));
}

/** Those that a search or a command showed. The narrowest listing comes first, as it says most about the task. */
export function filesShown(turns: PastTurn[], cwd: string): string[] {
  const isProjects = (path: string): boolean =>
    isWithin(cwd, path) &&
    !relativePath(cwd, path)
      .split('/')
      .some((name) => NEVER_SEARCHED.has(name));
  const lists = turns.flatMap(({ listings }) => listings).map((each) => shownBy(each).filter(isProjects).sort());
  return [...new Set(lists.sort((a, b) => a.length - b.length).flat())];
}

function shownBy({ command, cwd, text }: Listing): string[] {
  const lines = text().split('\n');
  const names = lines.flatMap((line) => [
    line,
    ...wordsIn(line),
    ...PLACES.flatMap((place) => place.exec(line)?.[1] ?? []),
  ]);
  // `ls data` gives names from that folder, and `cat data/*.csv` gives none.
  const folders = [cwd, ...wordsIn(command).map((word) => resolve(cwd, word))].filter(isDirectory);
  const paths = [...new Set(folders)].flatMap((folder) => names.map((name) => resolve(folder, name)));
  const globs =
    command.match(WORD)?.filter((word) => /^[\w.*/-]*\*[\w.*/-]*$/.test(word) && /^\w|^[.*].*\w/.test(word)) ?? [];
  return [...[...new Set(paths)].filter(isFile), ...globs.flatMap((glob) => filesMatching(cwd, glob))];
}

function wordsIn(text: string): string[] {
  return [...text.matchAll(WORD)].flatMap(([whole, ...quoted]) => {
    const inner = quoted.find(Boolean);
    return inner ? [inner, ...inner.split(/[\s"'()]+/)] : [whole, whole.replace(/^@|[.:!?]+$/g, '')];
  });
}
