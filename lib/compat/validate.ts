import { Command } from '@commander-js/extra-typings';
import { CODE, printLine, runCommand } from '../cli/conventions.ts';
import { sharedFlag } from '../cli/flags.ts';
import { print } from '../cli/output.ts';
import type { Validation } from '../model/finding.ts';
import { inert } from '../report/terminal-text.ts';
import { validate } from '../validate/validate.ts';
import { skillFolder } from './skill-folder.ts';

export function run(args: string[]): Promise<number> {
  const command = new Command('skill-lab-validate')
    .description(
      'Checks one skill and its suites. `skill-lab validate` also takes plugins, and says how to fix each finding.',
    )
    .argument('<skill-dir...>', "a skill's folder; of several, the last")
    .option('--json', 'print JSON')
    .addOption(sharedFlag('profile'));
  return runCommand(command, args, async () => {
    const { json, profile } = command.opts();
    const report = await validate([skillFolder(command.processedArgs[0].at(-1) ?? '')], {
      profile,
      suites: 'shape',
      isCompat: true,
    });
    if (json) printLine(report);
    else print(linesOf(report).map(inert).join('\n'));
    return report.passed ? CODE.ok : CODE.failed;
  });
}

function linesOf({ skill_name, findings, passed, error_count }: Validation): string[] {
  const lines = findings.map(({ severity, code, message }) => `${severity.toUpperCase()} ${code}: ${message}`);
  return [
    `skill-lab-validate: ${skill_name}`,
    ...(lines.length > 0 ? lines : ['OK: no findings']),
    passed ? 'RESULT: PASS' : `RESULT: FAIL (${error_count} error(s))`,
  ];
}
