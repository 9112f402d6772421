import { Command } from '@commander-js/extra-typings';
import { doctor } from '../commands/doctor.ts';
import { paint, wrap } from '../report/terminal-text.ts';
import { resolveRequest } from '../target/project-file.ts';
import { chosenHost } from './context.ts';
import { EXIT } from './exit-code.ts';
import { sharedFlag } from './flags.ts';
import { deliver } from './json-flag.ts';
import { terminalOf } from './output.ts';
import { parse } from './parse.ts';

export async function run(args: string[]): Promise<number> {
  const command = new Command('doctor')
    .addOption(sharedFlag('host'))
    .addOption(sharedFlag('claude'))
    .addOption(sharedFlag('codex'))
    .option('--json', 'print JSON');
  const description = 'Checks what a run needs, and says how to fix what is missing. It costs nothing.';
  const flags = parse(command, args, description).opts();
  const checks = await doctor(chosenHost({ ...flags, host: resolveRequest('doctor', flags).options.host }));
  const ok = checks.every((check) => check.ok);
  const terminal = terminalOf('stdout');
  const lines = checks.flatMap((check) => [
    `${check.ok ? paint(terminal, 'green', 'ok  ') : paint(terminal, 'red', 'FAIL')}  ${wrap(terminal, `${check.name}: ${check.found}`, 6).trimStart()}`,
    ...(check.fix ? [wrap(terminal, check.fix, 6)] : []),
  ]);
  deliver(flags.json, { ok, checks }, () => lines.join('\n'));
  return ok ? EXIT.pass : EXIT.unmeasured;
}
