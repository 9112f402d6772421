import { Command, InvalidArgumentError, Option, type OptionValues } from '@commander-js/extra-typings';
import { checkDrafts } from '../commands/check-drafts.ts';
import { ignoreWarnings, initSuite, pathsOf } from '../commands/init.ts';
import { MODEL_WRITTEN } from '../model/case.ts';
import { commandLine } from '../report/commands.ts';
import { inert, paragraphs, wrap } from '../report/terminal-text.ts';
import { type Drafts, readDrafts } from '../suite/drafts.ts';
import { currentCaller } from '../system/caller.ts';
import { displayPath } from '../system/paths.ts';
import { tellProblems } from './errors.ts';
import { EXIT } from './exit-code.ts';
import { deliver } from './json-flag.ts';
import { terminalOf } from './output.ts';
import { parse } from './parse.ts';

export function request(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('Give the words that a user would type.');
  return text;
}

/** Adds the flags that say what the first cases are. */
export function withStarterFlags<Args extends unknown[], Flags extends OptionValues>(command: Command<Args, Flags>) {
  const from = new Option('--from <file>', 'a JSON file of drafts to write in place of the starter cases');
  return command
    .option('--direct <prompt>', 'a request that asks for the work by name', request)
    .option('--symptom <prompt>', "a request that gives only the user's situation", request)
    .option('--control <prompt>', 'a request that the skill must stay out of', request)
    .addOption(from.conflicts(['direct', 'symptom', 'control']));
}

export function draftsIn(file: string | undefined): Drafts | undefined {
  return file === undefined ? undefined : readDrafts(file);
}

/** On stderr, so that JSON on stdout stays whole. */
export async function warnIfIgnored(paths: string[]): Promise<void> {
  tellProblems(await ignoreWarnings(paths, currentCaller().env), 'warning');
}

export function pathLines({ written, kept }: { written: string[]; kept: string[] }): string[] {
  const listed = (word: string, paths: string[]): string[] =>
    paths.map((path) => `${word} ${inert(displayPath(path))}`);
  return [...listed('Wrote', written), ...listed('Kept ', kept)];
}

export async function run(args: string[]): Promise<number> {
  const command = withStarterFlags(new Command('init'))
    .argument('<skill>', "a skill's folder, or its name in the plugin that you are in")
    .option('--json', 'print JSON');
  const description =
    'Writes three cases that both skill-lab and `claude plugin eval` can run. A prompt that you do not give is drafted from the description. Nothing is overwritten.';
  const { json, from, ...prompts } = parse(command, args, description).opts();
  const [skill] = command.processedArgs;
  const drafts = draftsIn(from);
  if (drafts) await checkDrafts(skill, drafts);
  const result = initSuite(skill, { ...prompts, drafts });
  const paths = pathsOf(result);
  await warnIfIgnored(paths.written);

  const drafted = result.cases.some(({ kind, written }) => written && kind !== 'control' && !prompts[kind]);
  const advice = (): string[] => {
    if (paths.written.length === 0) return ['These were already there, so nothing was changed. To run them:'];
    if (from) return [`They are tagged ${MODEL_WRITTEN} until you have read them and removed the tag. To run them:`];
    return [
      ...(drafted ? ['The prompts are drafts from the description: rewrite each prompt.md as a user would ask.'] : []),
      `Say in graders/helps.md what only a good reply does, and remove the tag ${MODEL_WRITTEN}. Then:`,
    ];
  };
  // Probes do not have their skill's name as a tag.
  const next = `  ${commandLine('evaluate', displayPath(result.root), result.probes ? '--skill' : '--tag', result.skill)}`;
  deliver(json, result, () => paragraphs([pathLines(paths), wrap(terminalOf('stdout'), advice().join(' ')), next]));
  return EXIT.pass;
}
