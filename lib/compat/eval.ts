import { Command, Option } from '@commander-js/extra-typings';
import { CODE, printLine, runCommand, usage } from '../cli/conventions.ts';
import { checkShapes } from '../suite/skill-lab-shape.ts';
import { deliverAggregate } from './aggregate-command.ts';
import { skillFolder } from './skill-folder.ts';

export function run(args: string[]): Promise<number> {
  const command = new Command('skill-lab-eval')
    .description("Checks a skill's suites, or totals criteria. To run the cases, use `skill-lab evaluate`.")
    .addOption(
      new Option('--validate-only [skill-dir]', "check the shape of a skill's two suite files").conflicts('aggregate'),
    )
    .option('--aggregate [criteria.json]', 'total criteria, or a validate report, into a scorecard')
    .option('--out <file>', 'with --aggregate: write the scorecard to a file')
    .argument('[path]', 'the folder or file, if it does not follow its flag');
  return runCommand(command, args, () => {
    const { validateOnly, aggregate, out } = command.opts();
    const mode = validateOnly ?? aggregate;
    const path = mode === true ? command.processedArgs[0] : mode;
    if (!path) return usage(command);
    return aggregate ? deliverAggregate(path, out) : validateSuites(skillFolder(path));
  });
}

function validateSuites(dir: string): number {
  const checks = checkShapes(dir).map(({ path, kind, problems: [first] }) => ({
    path,
    kind,
    ok: !first,
    message: first?.message ?? 'ok',
  }));
  const failed = checks.filter(({ ok }) => !ok).length;
  printLine({ skill_dir: dir, passed: failed === 0, error_count: failed, checks });
  return failed === 0 ? CODE.ok : CODE.failed;
}
