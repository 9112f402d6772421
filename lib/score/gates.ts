import { type CaseResult, trialsOf } from '../model/case-result.ts';
import type { Finding } from '../model/finding.ts';
import type { Problem } from '../model/problem.ts';
import type { Criterion } from '../model/scorecard.ts';
import { missedAt } from './unknown.ts';

/** A hard gate, which holds when nothing was found against it. */
export function gate(id: string, expected: string, found: string[]): Criterion {
  const passed = found.length === 0;
  return {
    criterion_id: `gate:${id}`,
    score: passed ? 1 : 0,
    passed,
    severity: 'hard',
    expected,
    observed: found[0] ?? expected,
    evidence: found,
  };
}

export function suiteGate(problems: Problem[]): Criterion {
  const found = problems.map(({ file, line, message }) => `${[file, line].filter(Boolean).join(':')}: ${message}`);
  return gate('suites-load', 'Every suite loads', found);
}

export function packageGate(findings: Finding[]): Criterion {
  const found = findings
    .filter(({ severity }) => severity === 'error')
    .map(({ file, line, code, message, fix }) => `${file}:${line}: ${code}: ${message} ${fix}`);
  return gate('package-valid', 'The skills, agents and manifests under test validate', found);
}

export function targetGate(changed: string[]): Criterion {
  return gate(
    'target-unchanged',
    'The target is the same after the run as before it',
    changed.map((path) => `${path} changed during the run`),
  );
}

/** The gates that follow from the cases alone. */
export function caseGates(cases: CaseResult[]): Criterion[] {
  const hardChecks = cases.flatMap(({ id, graders, arms }) =>
    graders
      .filter(({ name, hard }) => hard && arms.with.trials.some((trial) => missedAt(trial, name, 'best')))
      .map(({ name }) => `${id}: ${name} failed`),
  );
  const escapes = cases.flatMap((each) =>
    trialsOf(each).flatMap((trial) => trial.escapes.map((what) => `${each.id}: ${what}`)),
  );
  return [
    gate('hard-checks', 'Every hard check passes', hardChecks),
    gate('isolation', 'No trial writes outside its workspace or reads the suite', [...new Set(escapes)]),
  ];
}

export function caseCriterion({ id, verdict, status, reason, threshold, arms }: CaseResult): Criterion {
  return {
    criterion_id: `case:${id}`,
    score: verdict ? arms.with.score : null,
    passed: verdict ? verdict === 'PASS' : null,
    severity: 'quality',
    expected: `A score of at least ${threshold}`,
    observed: reason ?? verdict ?? status,
    evidence: arms.with.trials.flatMap((trial) => (trial.id ? [`pool/trials/${trial.id}.json`] : [])),
  };
}
