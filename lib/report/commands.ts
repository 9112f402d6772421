// The commands that a report prints. Each runs as it stands, from the folder in which the run began.

import { OPTIONS, type Options } from '../model/option-table.ts';
import { changed, fromFlags, optionsWhere, type Request, toArgv, toFlags } from '../model/request.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { shellQuote } from '../system/paths.ts';

type Asked = Pick<Scorecard, 'flags' | 'scope' | 'request'>;

const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** What a terminal would obey is written as an escape, so a command is safe to print as it is. */
function quoted(word: string): string {
  const bytes = (text: string): string => Buffer.from(text).toString('hex').replace(/../g, '\\x$&');
  return shellQuote(word).replace(UNPRINTABLE, (character) => `'$'${bytes(character)}''`);
}

export function commandLine(...words: string[]): string {
  return ['skill-lab', ...words].map(quoted).join(' ');
}

export function printRequest(request: Request): string {
  return commandLine(...toArgv(request));
}

export function requestOf({ request, flags, scope }: Asked): Request {
  if (request) return request;
  const words = scope ? [...scope.filters, ...scope.comparison, ...scope.amount, ...flags] : flags;
  return { command: 'evaluate', options: { ...fromFlags(words), paths: scope?.paths } };
}

export function storeFlags(card: Asked): string[] {
  return toFlags({ store: requestOf(card).options.store });
}

export function reportCommand(card: Scorecard, ...flags: string[]): string {
  return commandLine('report', card.run_id, ...flags, ...storeFlags(card));
}

/** The same run again, with some changes. Null if the run did not keep its paths. */
export function evaluateCommand(card: Asked, changes: Options = {}): string | null {
  const { options, project_file } = requestOf(card);
  const again = { paths: options.paths, ...optionsWhere(options, ({ once }) => !once) };
  const request = changed({ command: 'evaluate', options: again, project_file }, changes);
  return request.options.paths ? printRequest(request) : null;
}

/** The command that finishes a run which stopped early. After a budget stop it has a limit that should suffice. */
export function resumeCommand(
  card: Asked & Pick<Scorecard, 'run_id' | 'stop'>,
  command = requestOf(card).command,
  grant: Options = {},
): string {
  const { store, maxCostUsd, regrade } = requestOf(card).options;
  const limit = { maxCostUsd: card.stop?.needed_usd || maxCostUsd };
  // Resumed, a run that only regrades would make none of the trials that it lacks.
  const isResumable = OPTIONS.resume.commands.some((each) => each === command) && !(regrade && !card.stop);
  const anew = isResumable ? null : evaluateCommand(card, limit);
  return anew ?? printRequest({ command, options: { resume: card.run_id, store, ...limit, ...grant } });
}

/** Null where that search would refuse to start. */
export function searchCommand(
  card: Scorecard,
  search: 'tune' | 'improve',
  target: string | null,
  skill: string,
): string | null {
  const words = card.scope?.searches.find((each) => each.target === target && each.skill === skill)?.[search];
  return words ? commandLine(search, ...words, ...storeFlags(card)) : null;
}
