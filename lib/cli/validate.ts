import { Command, Option } from '@commander-js/extra-typings';
import { validateRequest } from '../commands/validate.ts';
import type { Validation } from '../model/finding.ts';
import { type HostId, hostIdOf } from '../model/host.ts';
import { toRunOptions } from '../model/request.ts';
import { summaryOf } from '../report/validation-summary.ts';
import { writeJson } from '../system/files.ts';
import { ownVersion } from '../system/install.ts';
import { resolveRequest } from '../target/project-file.ts';
import { CODE, printLine, runCommand } from './conventions.ts';
import { sharedFlag } from './flags.ts';
import { print, printJson, terminalOf } from './output.ts';

export function run(args: string[]): Promise<number> {
  const command = new Command('skill-lab validate')
    .description(
      'Checks files as Claude Code or Codex really loads them. It is free, and executes nothing. Exits 1 on an error.',
    )
    .argument('[path...]', 'a skill, agent, plugin or marketplace, or a folder above them (default: .)')
    .addOption(sharedFlag('host', 'the host to check for (default: claude)'))
    .addOption(sharedFlag('profile'))
    .option('--model <model>', 'the model to check for, which sets the room for skill descriptions (default: sonnet)')
    .option('--all', 'print every warning in full')
    .option('--json', 'print JSON')
    .addOption(new Option('--sarif [file]', 'SARIF for code scanning, on stdout or in a .sarif file'));
  return runCommand(command, args, async () => {
    const { host, profile, model, all = false, json, sarif } = command.opts();
    const paths = command.processedArgs[0];
    // In `--sarif skills/` the word is a path to validate.
    const sarifFile = typeof sarif === 'string' && /\.sarif(\.json)?$/.test(sarif) ? sarif : null;
    if (typeof sarif === 'string' && !sarifFile) paths.push(sarif);
    if (sarif && !sarifFile && json)
      command.error('--json and --sarif cannot both have stdout. Give --sarif a .sarif file.');
    const request = resolveRequest('validate', { paths, host, profile, model });
    const report = await validateRequest(request);
    if (sarifFile) writeJson(sarifFile, await sarifLog(report));
    if (sarif && !sarifFile) printJson(await sarifLog(report));
    else if (json) printLine(report);
    else await printText(report, hostIdOf(toRunOptions(request)), all);
    return report.passed ? CODE.ok : CODE.failed;
  });
}

async function sarifLog(report: Validation): Promise<unknown> {
  return (await import('../report/sarif.ts')).renderSarif(report, ownVersion());
}

async function printText(report: Validation, host: HostId, all: boolean): Promise<void> {
  if (report.findings.length > 0) {
    const { renderFindings } = await import('../report/findings.ts');
    print(`${renderFindings(report.findings, terminalOf('stdout'), all)}\n`);
  }
  print(summaryOf(report, host));
}
