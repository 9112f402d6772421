import { Command } from '@commander-js/extra-typings';
import { refuse } from '../model/problem.ts';
import { inert } from '../report/terminal-text.ts';
import { displayPath } from '../system/paths.ts';
import { writeKeys } from '../target/project-file.ts';
import { EXIT } from './exit-code.ts';
import { print } from './output.ts';
import { parse } from './parse.ts';

export async function run(args: string[]): Promise<number> {
  const command = new Command('map-keys')
    .argument('<path>', "the project's skill-lab.yaml, or any file or folder of the project")
    .argument('<key=meaning...>', "a suite's own key, and what it means");
  const description = 'Writes lines under `keys:` in skill-lab.yaml, and sets nothing else.';
  const [path, pairs] = parse(command, args, description).processedArgs;
  const keys = pairs.map((pair) => {
    const [, key, meaning] = /^(.+)=(.+)$/.exec(pair) ?? [];
    return key ? [key, meaning] : refuse('USAGE', null, `${pair} has no meaning.`, 'Write it as KEY=MEANING.');
  });
  print(`Wrote ${inert(displayPath(writeKeys(path, Object.fromEntries(keys))))}`);
  return EXIT.pass;
}
