import type { Case } from '../../model/case.ts';
import type { Validation } from '../../model/finding.ts';
import type { Problem } from '../../model/problem.ts';
import type { RunFolder } from '../../store/store.ts';

/** The static checks, in the forms that `validate --json` and `skill-lab-eval --validate-only` print. */
export function writeEvaluations(run: RunFolder, validation: Validation, unsharded: Case[], problems: Problem[]): void {
  const formats = new Map(unsharded.map(({ file, format }) => [file, format]));
  const faults = new Map(problems.toReversed().map(({ file, message }) => [file ?? '', message]));
  const checks = [...new Set([...formats.keys(), ...faults.keys()])].map((path) => ({
    path,
    kind: formats.get(path)?.replace(/-evals$/, '') ?? null,
    ok: !faults.has(path),
    message: faults.get(path) ?? 'ok',
  }));
  run.write('evaluations/package.json', validation);
  run.write('evaluations/eval-suite.json', {
    skill_dir: validation.skill_dir,
    passed: faults.size === 0,
    error_count: faults.size,
    checks,
  });
}
